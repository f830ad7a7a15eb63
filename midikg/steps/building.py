"""`build` and `add`: the steps in order, within one transaction."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from midikg.errors import InputError
from midikg.io.sources import fingerprint
from midikg.io.tables import Table, column_name
from midikg.io.workers import Cluster
from midikg.mappings.facts import digest
from midikg.mappings.labels import PATH, Occasion, read_labels
from midikg.mappings.paths import origin_of
from midikg.midi.notation import MIDI_SUFFIXES
from midikg.reports import AddReport, BuildReport, LabelReport
from midikg.steps.collection import Collection, Edit, unknown_column
from midikg.steps.labelling import import_tables
from midikg.steps.link_rows import LINKED_FIELDS
from midikg.steps.options import SUFFIXES, Options, Reader, Source, Where
from midikg.version import __version__


@dataclass(frozen=True)
class Request:
    """Everything that decides the result of a build."""

    sources: Sequence[Source]
    labels: Sequence[Where]
    reader: Reader
    catalogues: Sequence[Where] = ()
    targets: Sequence[str] = ()
    options: Options = Options()  # noqa: RUF009 (it is frozen)

    def stamp(self) -> str | None:
        """Return a name that changes with any input, or None if one has no place on disk.

        A file that is missing is reported here, before any work is done.
        """
        paths = [source for source in self.sources if isinstance(source, str | os.PathLike)]
        local = [c for c in self.catalogues if _looks_local(c)]
        files = fingerprint(paths, SUFFIXES), fingerprint([*self.labels, *local], ("",))
        # A field mapping points to other files, whose changes would go unseen.
        if len(paths) < len(self.sources) or any(Path(c).suffix == ".toml" for c in local):
            return None
        names = [*map(str, self.catalogues), *self.targets]
        return digest(__version__, files, names, self.reader, self.options)

    def tables(self, columns: Sequence[str]) -> list[tuple[Path, Table]]:
        """Read the tables, and refuse a target that neither they nor `columns` have."""
        tables = [(Path(path), read_labels(path)) for path in self.labels]
        have = {*columns, *(c for _, table in tables for c in table.columns)} - {PATH}
        have.update(LINKED_FIELDS if self.catalogues else ())
        for name in filter(None, (*self.targets, self.options.group)):
            if column_name(name) not in have:
                raise unknown_column(name, sorted(have))
        return tables


def _looks_local(catalogue: Where) -> bool:
    path = Path(catalogue)
    return "://" not in os.fspath(catalogue) and (path.exists() or bool(path.suffix))


def earlier_report(collection: Collection, stamp: str | None) -> BuildReport | None:
    """Return the last build's report if the same request made the present state."""
    built = collection.state.value("built")
    return BuildReport.from_row(built["report"]) if built and built["stamp"] == stamp else None


def build(
    edit: Edit,
    request: Request,
    tables: list[tuple[Path, Table]],
    stamp: str | None,
    cluster: Cluster,
) -> BuildReport:
    from midikg.steps.completion import complete
    from midikg.steps.embedding import embed
    from midikg.steps.linking import link

    added, labels, _ = _take_in(edit, request, tables, cluster, supersede=True)
    links = link(edit, request.catalogues, "default") if request.catalogues else None
    embed(edit, None, request.options.seed, cluster)
    # A catalogue that links nothing brings no column, which is no mistake of the user's.
    edit.state.put_value("columns", sorted({*edit.fields, *map(column_name, request.targets)}))
    completed = complete(edit, request.targets, request.options, cluster)
    report = BuildReport(len(edit.paths), added, labels, links, completed)
    if stamp:
        again = replace(
            report,
            added=replace(added, new_pieces=0, damaged=0, changed=()),
            labels=[replace(table, cleared=0) for table in labels],
        )
        edit.state.put_value("built", {"stamp": stamp, "report": asdict(again)})
    return report


def add(
    edit: Edit, request: Request, tables: list[tuple[Path, Table]], cluster: Cluster
) -> BuildReport:
    added, labels, new_pieces = _take_in(edit, request, tables, cluster, supersede=False)
    completed = None
    if new_pieces and edit.state.file("space"):
        from midikg.steps.completion import predict_new
        from midikg.steps.embedding import find_later_versions

        find_later_versions(edit)
        completed = predict_new(edit, new_pieces, cluster)
    return BuildReport(len(edit.paths), added, labels, None, completed)


def _take_in(
    edit: Edit,
    request: Request,
    tables: list[tuple[Path, Table]],
    cluster: Cluster,
    *,
    supersede: bool,
) -> tuple[AddReport, list[LabelReport], list[str]]:
    added, new_pieces = AddReport(), list[str]()
    if request.sources:
        from midikg.steps.adding import add_files

        added, new_pieces = add_files(
            edit, request.sources, request.reader, cluster, supersede=supersede
        )
        if not added.files:
            causes = "; ".join(f"{path}: {why}" for path, why in list(added.skipped.items())[:3])
            causes = causes or f"looked for {', '.join(MIDI_SUFFIXES)}"
            raise InputError(f"found no readable MIDI file ({causes})")
    origins = {origin_of(Path(s)) for s in request.sources if isinstance(s, str | os.PathLike)}
    return added, import_tables(edit, tables, Occasion(origins, added.skipped.keys())), new_pieces
