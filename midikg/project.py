"""The Python API of a project, which the command line and the server both call.

Each method imports what it needs, so that a small query does not wait for numba.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain
from typing import TYPE_CHECKING, Literal

from midikg.errors import InputError
from midikg.io.workers import Cluster, at_most
from midikg.kg import layers as layer_names
from midikg.steps.access import Access
from midikg.steps.options import Options, Reader, Source, Where
from midikg.storage.workspace import Workspace

if TYPE_CHECKING:
    import mido
    import rdflib
    import rdflib.query

    from midikg import reports
    from midikg.embed.settings import LinkSettings, Settings
    from midikg.embed.sources import Embedding
    from midikg.embed.vectors import Vectors
    from midikg.kg.publish import Published
    from midikg.kg.sparql import Results
    from midikg.linking.formats.reference import Scores
    from midikg.linking.records import Link, Method
    from midikg.mappings.facts import Decision, Verdict
    from midikg.predict.metrics import Evaluation
    from midikg.predict.paper.significance import Comparison
    from midikg.steps.collection import Collection
    from midikg.steps.evaluation import Explanation


class Project:
    """A project folder. `build` and `add` create it if need be.

    Every method that writes does so wholly or not at all. Per-file work uses `workers` cores
    (by default all), or the Dask cluster at `scheduler`. A *file* argument is a path within the
    project, a file on disk, an MD5 or a piece IRI.
    """

    def __init__(
        self, folder: Where, *, workers: int | None = None, scheduler: str | None = None
    ) -> None:
        self.folder = os.fspath(folder)
        self._workspace, self._cluster = Workspace(folder), Cluster(workers, scheduler)
        self._access = Access(self._workspace, self._cluster)

    def __repr__(self) -> str:
        return f"Project({self.folder!r})"

    def collection(self, *, edges: bool = False) -> Collection:
        """Return the current state as tables. It stays as it is while others write.

        Ask for `edges` to use its content, vectors or models, which an upgrade may have to renew.
        """
        return self._access.collection(edges=edges)

    def build(
        self,
        *sources: Source,
        labels: Where | Sequence[Where] = (),
        catalogues: Where | Sequence[Where] = (),
        targets: str | Sequence[str] = (),
        group: str | None = None,
        precision: float = 0.95,
        closed: bool = False,
        seed: int = 0,
        strict: bool = False,
        encoding: str | None = None,
    ) -> reports.BuildReport:
        """Add, label, link, embed and complete. An edited file replaces its earlier self."""
        from midikg.steps import building

        request = building.Request(
            sources,
            _several(labels),
            Reader(strict, encoding),
            _several(catalogues),
            _several(targets),
            Options(group, "default", precision, closed, seed),
        )
        stamp, exists = request.stamp(), self._workspace.exists()
        if exists and (report := building.earlier_report(self.collection(), stamp)):
            return report
        tables = request.tables(self.collection().fields if exists else ())
        with self._workspace.creating(), self._access.editing(lifted=True, purge=True) as edit:
            return building.build(edit, request, tables, stamp, self._cluster)

    def add(
        self,
        *sources: Source,
        labels: Where | Sequence[Where] = (),
        strict: bool = False,
        encoding: str | None = None,
    ) -> reports.BuildReport:
        """Add files or labels. New pieces get predictions from the stored models."""
        from midikg.steps import building

        request = building.Request(sources, _several(labels), Reader(strict, encoding))
        if not sources and not request.labels:
            raise InputError("name some MIDI files, or a table of labels")
        request.stamp()
        tables = request.tables(())
        creating = self._workspace.creating() if sources else nullcontext()
        with creating, self._access.editing(lifted=bool(sources)) as edit:
            return building.add(edit, request, tables, self._cluster)

    def remove(self, *files: Where) -> list[str]:
        """Remove files and folders, and return the paths that went.

        A piece goes with its last path, and so do its labels and all that was derived.
        """
        from midikg.steps.adding import remove_files

        with self._access.editing() as edit:
            return remove_files(edit, _several(files))

    def link(
        self, *catalogues: Where, method: Method = "default", refresh: bool = False
    ) -> reports.LinkReport:
        """Link the pieces to catalogues, replacing the earlier links to them.

        With `refresh`, services are asked again rather than answered from the cache.
        """
        from midikg.steps.linking import link

        with self._access.editing() as edit:
            return link(edit, catalogues, method, refresh=refresh)

    def unlink(self, *catalogues: Where) -> reports.LinkReport:
        """Drop the links to catalogues, and their facts. Links accepted in review stand."""
        from midikg.steps.linking import unlink

        with self._access.editing() as edit:
            return unlink(edit, _several(catalogues))

    def links(self) -> list[Link]:
        """Return the accepted links and the candidates to review, with their evidence."""
        from midikg.steps.linking import as_links

        return as_links(self.collection(), self.collection().facts.links)

    def link_counts(self) -> reports.LinkReport:
        from midikg.steps.linking import link_report

        return link_report(self.collection())

    def score_links(self, reference: Where) -> Scores:
        """Compare the accepted links with a reference, which names pieces by path or IRI."""
        from midikg.steps.linking import score

        return score(self.collection(), reference)

    def write_review_table(self, path: Where) -> None:
        """Write the links as a table, in which to accept or reject them."""
        from midikg.steps.linking import write_review_table

        write_review_table(self.collection(), path)

    def import_review_table(self, path: Where) -> int:
        """Record the decisions of a review table that are new, and return their number."""
        from midikg.steps.linking import import_review_table

        with self._access.editing() as edit:
            return import_review_table(edit, path)

    def embed(self, settings: Settings | None = None, *, seed: int = 0) -> None:
        """Train the node2vec vectors, and find versions of one song."""
        from midikg.steps.embedding import embed

        with self._access.editing(lifted=True, purge=True) as edit:
            embed(edit, settings, seed, self._cluster)

    def vectors(self) -> Vectors:
        """Return each piece's vector, named by its IRI."""
        from midikg.steps.embedding import vectors

        return vectors(self.collection(edges=True))

    def embed_with(
        self,
        method: str | Settings | LinkSettings = "paper",
        *,
        variant: str | None = None,
        seed: int = 0,
    ) -> Embedding:
        """Return vectors made as in the paper, or by a PyKEEN model; they are not stored.

        `method` is "paper", a model's name such as "TransE", or the settings of either.
        """
        from midikg.embed.settings import LinkSettings
        from midikg.predict.paper.embedding import PAPER_SETTINGS
        from midikg.steps.methods import other_vectors

        if method == "default":
            raise InputError("the default vectors are stored by `embed`, and read by `vectors`")
        if isinstance(method, str):
            method = PAPER_SETTINGS if method == "paper" else LinkSettings(method)
        if variant and isinstance(method, LinkSettings):
            raise InputError("variants are ablations of the paper's method, not of PyKEEN's")
        with at_most(self._cluster.workers):
            collection = self.collection(edges=True)
            return other_vectors(
                collection, method, variant=variant, seed=seed, cluster=self._cluster
            )

    def write_edge_list(self, path: Where, *, variant: str | None = None) -> int:
        """Write the paper's graph, and return its number of edges."""
        from midikg.steps.methods import paper_edge_list

        collection = self.collection(edges=True)
        return paper_edge_list(collection, path, variant=variant, cluster=self._cluster)

    def complete(
        self,
        *targets: str,
        group: str | None = None,
        method: str = "default",
        precision: float = 0.95,
        closed: bool = False,
        seed: int = 0,
    ) -> reports.CompleteReport:
        """Predict targets for the pieces that lack them; with none, all that can be learned."""
        from midikg.steps.completion import complete
        from midikg.steps.embedding import embed

        options = Options(group, method, precision, closed, seed)
        with self._access.editing(lifted=True) as edit:
            if method == "default" and edit.state.file("space") is None:
                embed(edit, None, seed, self._cluster)
            return complete(edit, targets, options, self._cluster)

    def save_model(self, path: Where) -> list[str]:
        """Write the stored models to one file, and return their targets."""
        from midikg.steps.model_files import save_models

        return save_models(self.collection(edges=True), path)

    def apply_model(self, path: Where) -> reports.CompleteReport:
        """Predict with models saved from another project."""
        from midikg.steps.model_files import apply_file

        with self._access.editing(lifted=True) as edit:
            return apply_file(edit, path, self._cluster)

    def evaluate(
        self,
        target: str,
        *,
        group: str | None = None,
        folds: int | str = 5,
        method: str = "default",
        variant: str | None = None,
        inputs: Literal["both", "vector", "edges"] = "both",
        unseen: bool = False,
        precision: float = 0.95,
        closed: bool = False,
        seed: int = 0,
        report: Where | None = None,
    ) -> Evaluation:
        """Cross-validate a target, over a number of `folds` or the column that gives them.

        `report` names an HTML page to write.
        """
        from midikg.steps.evaluation import evaluate

        with at_most(self._cluster.workers):
            return evaluate(
                self.collection(edges=True),
                target,
                Options(group, method, precision, closed, seed),
                folds=folds,
                unseen=unseen,
                inputs=inputs,
                variant=variant,
                cluster=self._cluster,
                report=report,
            )

    def compare(
        self, first: str, second: str, *, target: str, group: str | None = None, seed: int = 0
    ) -> Comparison:
        """Test whether two variants of the paper's method differ in accuracy on a target."""
        from midikg.steps.methods import compare

        with at_most(self._cluster.workers):
            collection = self.collection(edges=True)
            return compare(
                collection, target, first, second, group=group, seed=seed, cluster=self._cluster
            )

    def explain(self, file: Where, target: str | None = None) -> list[Explanation]:
        """Say why a piece gets its value, for one target or for each that has a model."""
        from midikg.steps.evaluation import explain

        return explain(self.collection(edges=True), file, target)

    def similar(self, file: Where, count: int = 10) -> list[reports.Neighbour]:
        """Return the pieces most like a file, which need not be in the project."""
        from midikg.steps.embedding import similar

        return similar(self.collection(edges=True), file, count)

    def info(self) -> reports.Info:
        from midikg.steps.summary import info

        return info(self.collection())

    def stale(self) -> list[str]:
        """Return which results are out of date, each with the command that renews it."""
        with self._workspace.read() as state:
            return list(state.value("stale", []))

    def predictions(self, target: str | None = None) -> list[reports.Prediction]:
        """Return the best value for every file that lacks a predicted target."""
        from midikg.steps.summary import predictions

        return predictions(self.collection(), target)

    def review_queue(self) -> list[reports.ReviewItem]:
        """Return the uncertain links and predictions, the most useful first."""
        from midikg.steps.review import review_queue

        return review_queue(self.collection())

    def decide(self, file: Where, field: str, value: str, verdict: Verdict) -> Decision:
        """Accept or reject a value of a field; with an empty field, the link to the IRI `value`."""
        from midikg.steps import review

        with self._access.editing() as edit:
            decision = review.decision_on(edit, os.fspath(file), field, value, verdict)
            review.record(edit, [decision])
            return decision

    def undo(self, decision_id: str) -> None:
        from midikg.steps.review import undo

        with self._access.editing() as edit:
            undo(edit, decision_id)

    def load(self, *layers: str) -> None:
        """Put big layers into the store, so that queries can use them."""
        self._set_loaded(layers, wanted=True)

    def unload(self, *layers: str) -> None:
        self._set_loaded(layers, wanted=False)

    def _set_loaded(self, layers: Sequence[str], *, wanted: bool) -> None:
        names = {layer_names.layer_named(name, layer_names.BIG_LAYERS) for name in layers}
        with self._access.editing(lifted=wanted) as edit:
            loaded = set(edit.state.value("loaded", []))
            edit.state.put_value("loaded", sorted(loaded | names if wanted else loaded - names))

    def layers(self) -> list[str]:
        """Return the layers that queries and exports cover by default."""
        with self._workspace.read() as state:
            return layer_names.loaded_layers(state)

    def query(self, sparql: str) -> rdflib.query.Result:
        """Run a SPARQL 1.1 query. The common prefixes need no declaration."""
        from midikg.kg.results import as_rdflib

        with self.stream_query(sparql) as results:
            return as_rdflib(results)

    @contextmanager
    def stream_query(self, sparql: str) -> Iterator[Results]:
        """Yield pyoxigraph's lazy results, for answers too large to hold."""
        from midikg.kg.sparql import run_query
        from midikg.kg.store import open_store

        with self._workspace.read() as state:
            loaded = layer_names.loaded_layers(state)
            yield run_query(open_store(state), sparql, loaded, project=self.folder)

    def to_rdflib(self, *layers: str) -> rdflib.Graph:
        """Return these layers, or the loaded ones, as one graph."""
        from midikg.kg.syntax import to_rdflib
        from midikg.steps.exporting import chosen_layers, layer_chunks

        state = self._access.with_layers(layers).state
        chunks = (layer_chunks(state, layer) for layer in chosen_layers(state, layers))
        return to_rdflib(chain.from_iterable(chunks))

    def to_mido(self, file: Where) -> mido.MidiFile:
        from midikg.convert import as_mido

        collection = self.collection()
        return as_mido(collection.source(collection.piece_named(os.fspath(file))))

    def export(
        self,
        path: Where,
        *,
        layers: str | Sequence[str] = (),
        base: str | None = None,
        shards: bool = False,
    ) -> dict[str, int]:
        """Write layers in the syntax of the file's extension; return their numbers of triples.

        With `shards`, the folder `<path>-shards` gets many files, made in parallel.
        """
        from midikg.steps import exporting

        names = _several(layers)
        if shards:
            return exporting.export_shards(
                self._access.with_layers(names), path, names, base, self._cluster
            )
        return exporting.export(self._access.with_layers(names), path, names, base)

    def publish(
        self,
        endpoint: str,
        *,
        layers: str | Sequence[str] = (),
        base: str | None = None,
        force: bool = False,
    ) -> list[Published]:
        """Send layers to a triple store, as named graphs, by the Graph Store Protocol.

        What has arrived before is not sent again, unless `force` is set.
        """
        from midikg.steps.exporting import publish

        names = _several(layers)
        return publish(self._access.with_layers(names).state, endpoint, names, base, force=force)


def _several(given: Where | Sequence[Where]) -> list[str]:
    return [os.fspath(x) for x in ([given] if isinstance(given, str | os.PathLike) else given)]
