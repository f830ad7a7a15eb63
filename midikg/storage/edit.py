"""Writing the tables of a project's next state."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from midikg.model.claims import Claim, Run
from midikg.model.decisions import Decision
from midikg.model.files import File
from midikg.model.links import Link
from midikg.model.people import Musician
from midikg.model.versions import Versions
from midikg.storage.collection import Collection, file_of, model_origin
from midikg.storage.manifest import Derived


class Edit(Collection):
    """A collection that is being changed."""

    def set_files(self, files: Iterable[File]) -> None:
        self.manifest.files = self.state.write_rows(files, self.manifest.files)

    def set_labels(self, labels: Iterable[Claim]) -> None:
        rows = list(labels)
        self.manifest.labels = self.state.write_rows(rows, self.manifest.labels)
        self.remember("labels", self.manifest.labels, lambda: rows)

    def set_decisions(self, log: Iterable[Decision]) -> None:
        # Why a link was open no longer matters, and may quote a path that is later removed.
        rows = (replace(it, link=replace(it.link, reason="")) if it.link else it for it in log)
        self.manifest.decisions = self.state.write_rows(rows, self.manifest.decisions)

    def set_links(self, catalogue: str, links: Iterable[Link]) -> None:
        entry = self.manifest.catalogues[catalogue]
        file = self.state.write_rows(links, entry.links)
        self.manifest.catalogues[catalogue] = replace(entry, links=file)

    def set_people(self, catalogue: str, people: Iterable[Musician]) -> None:
        entry = self.manifest.catalogues[catalogue]
        file = self.state.write_rows(people, entry.people)
        self.manifest.catalogues[catalogue] = replace(entry, people=file)

    def set_claims(self, origin: str, claims: Iterable[Claim], run: Run, inputs: str = "") -> None:
        """Replace all that one source has inferred."""
        made = self.manifest.claims.get(origin)
        rows = [claim if claim.origin else replace(claim, origin=origin) for claim in claims]
        file = self.state.write_rows(rows, file_of(made))
        self.remember(f"claims/{origin}", file, lambda: rows)
        self.manifest.claims[origin] = Derived(file, run, inputs)

    def keep_claims(self, origin: str, keep: Callable[[Claim], bool]) -> None:
        made, claims = self.manifest.claims[origin], self.claims_of(origin)
        if len(kept := list(filter(keep, claims))) < len(claims):
            self.set_claims(origin, kept, made.run, made.inputs)

    def drop_model(self, field: str) -> None:
        """Drop a field's model and its predictions."""
        del self.manifest.models[field], self.manifest.claims[model_origin(field)]

    def set_versions(self, versions: Versions, run: Run, inputs: str = "") -> None:
        made = self.manifest.versions
        file = self.state.write_rows([versions], file_of(made))
        self.manifest.versions = Derived(file, run, inputs)
