"""Querying a project's graph, and handing it over."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING

from midikg.kg.layers import (
    BIG_LAYERS,
    STANDARD,
    chosen_layers,
    layer_named,
    loaded_layers,
    read_layer,
)
from midikg.project.base import ProjectBase, Where, several
from midikg.reports import Rows

if TYPE_CHECKING:
    import mido
    import rdflib

    from midikg.kg.answers import QueryAnswer
    from midikg.kg.publish import Published
    from midikg.kg.sparql import Results
    from midikg.storage.collection import Collection


class Querying(ProjectBase):
    def layers(self) -> list[str]:
        """Return the layers that queries cover. Exports do too by default, except for `lyrics`."""
        with self._workspace.read() as state:
            return loaded_layers(state)

    def load(self, *layers: str) -> None:
        """Put big layers into the store, so that queries can use them.

        "standard" puts in the Music Ontology and schema.org triples, which an export always has.
        """
        names = {layer_named(name, [*BIG_LAYERS, STANDARD]) for name in layers}
        with self._editing() as edit:
            edit.manifest.loaded = sorted(names.union(edit.manifest.loaded) - {STANDARD})
            edit.manifest.standard |= STANDARD in names

    def unload(self, *layers: str) -> None:
        """Take big layers out of the store. They can still be exported, and loaded again."""
        names = {layer_named(name, [*BIG_LAYERS, STANDARD]) for name in layers}
        with self._editing() as edit:
            edit.manifest.loaded = sorted(set(edit.manifest.loaded) - names)
            edit.manifest.standard &= STANDARD not in names

    def query(self, sparql: str) -> QueryAnswer:
        """Run a SPARQL 1.1 query. The common prefixes need no declaration.

        The answer is an rdflib result that also has `to_frame()`.

        Raises `InputError` if the query is malformed, or needs a layer that is not loaded. A term
        that the graph lacks is logged as a warning, with the nearest that it has.
        """
        from midikg.kg.answers import as_rdflib

        with self.stream_query(sparql) as results:
            return as_rdflib(results)

    @contextmanager
    def stream_query(self, sparql: str) -> Iterator[Results]:
        """Like `query`, but yield pyoxigraph's lazy results, for answers too large to hold."""
        from midikg.kg.sparql import query_hints, run_query
        from midikg.kg.store import open_store

        with self._workspace.read() as state:
            is_behind = state.manifest.index.behind
            store = open_store(self.collection(indexed=True).state if is_behind else state)
            results = run_query(store, sparql, loaded_layers(state), project=self.folder)
            for hint in query_hints(store, sparql):
                logging.getLogger("midikg").warning("%s", hint)
            yield results

    def to_rdflib(self, *layers: str) -> rdflib.Graph:
        """Return these layers, or the loaded ones but `lyrics`, as one graph."""
        from midikg.kg.syntax import to_rdflib

        state = self._with_layers(layers).state
        chunks = (read_layer(state, layer) for layer in chosen_layers(state, layers))
        return to_rdflib(chain.from_iterable(chunks))

    def to_mido(self, file: Where) -> mido.MidiFile:
        """Return a piece's file, as it was added."""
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
        doremus: bool = False,
    ) -> dict[str, int]:
        """Write RDF, and return the number of triples of each layer.

        The facts are also stated in Music Ontology and schema.org, and the dataset is described.

        Parameters
        ----------
        path
            Its extension chooses the syntax: .ttl, .trig, .nt, .nq, .jsonld or .rdf, perhaps .gz.
        layers
            Which layers, loaded or not, or "all". By default, the loaded ones but `lyrics`.
        base
            Where the IRIs that midikg mints begin. By default, the dataset's base.
        shards
            Write many files, made in parallel, to the folder `<path>-shards`.
        doremus
            Also state the works and their composers in the DOREMUS model.
        """
        from midikg.steps import exporting

        selection = exporting.ExportChoice(several(layers), base, doremus)
        collection = self._with_layers(selection.layers)
        if shards:
            return exporting.export_shards(collection, path, selection, self._cluster)
        return exporting.export(collection, path, selection)

    def publish(
        self,
        endpoint: str,
        *,
        layers: str | Sequence[str] = (),
        base: str | None = None,
        force: bool = False,
        doremus: bool = False,
    ) -> Rows[Published]:
        """Send layers to a triple store, as named graphs, by the Graph Store Protocol.

        `layers`, `base` and `doremus` are as for `export`. What has arrived before is not sent
        again, unless `force` is set. Raises `ServiceError` if the store refuses; the same call then
        resumes.
        """
        from midikg.kg.publish import Published
        from midikg.steps.exporting import ExportChoice, publish

        selection = ExportChoice(several(layers), base, doremus)
        collection = self._with_layers(selection.layers)
        return Rows(Published, publish(collection, endpoint, selection, force=force))

    def _with_layers(self, names: Sequence[str]) -> Collection:
        chosen = chosen_layers(self.collection().state, names)
        return self.collection(
            analysed=any(BIG_LAYERS[n].analyser for n in chosen if n in BIG_LAYERS), indexed=True
        )
