"""The graph as a sparse matrix with its labels, for other people's models."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from midikg import progress
from midikg.analysis.motifs.families import family_of
from midikg.analysis.packed_edges import are_learned
from midikg.errors import InputError
from midikg.io.arrays import Array
from midikg.io.atomic import writing
from midikg.mappings.content_triples import node_iri
from midikg.ontology.namespaces import PIECE
from midikg.storage.analysing import lift_sources
from midikg.storage.collection import Collection
from midikg.storage.shards import MidiSource


@dataclass(frozen=True, eq=False, repr=False)
class NodeMatrix:
    """How often each piece has each node.

    Attributes
    ----------
    counts
        A SciPy `csr_array` with a row for each piece and a column for each node.
    pieces, paths
        Each row's IRI and first path.
    nodes, node_labels, families
        Each column's IRI, its meaning in words, and its family.
    labels
        For each field, each row's stated or linked values, joined by `|`; empty if unknown.
    """

    counts: sparse.csr_array
    pieces: Sequence[str]
    paths: Sequence[str]
    nodes: Sequence[str]
    node_labels: Sequence[str]
    families: Sequence[str]
    labels: Mapping[str, Sequence[str]]

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `scipy.sparse.load_npz`, in which `numpy.load` also finds the names."""
        check_matrix_name(path)
        names = ("pieces", "paths", "nodes", "node_labels", "families")
        arrays: dict[str, Any] = {name: getattr(self, name) for name in names}
        arrays |= {f"label:{field}": values for field, values in self.labels.items()}
        arrays |= {name: getattr(self.counts, name) for name in ("data", "indices", "indptr")}
        with writing(path) as stream:
            np.savez_compressed(stream, format=b"csr", shape=self.counts.shape, **arrays)


def check_matrix_name(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() != ".npz":
        raise InputError(f"the matrix is written in NumPy's format; end the name {path} in .npz")


def node_matrix(collection: Collection) -> NodeMatrix:
    """Lift the pieces again, and keep the nodes that two share, and one more for each 2,000."""
    pieces, rows = sorted(collection.edges), list[tuple[Array, Array]]()
    sources = (MidiSource(piece, collection.source(piece), None) for piece in pieces)
    with progress.step("Lifting the graph", len(pieces)) as advance:
        for graph in lift_sources(sources, motifs=True):
            rows += ((edges.nodes, edges.repeats) for edges in graph.edges.values())
            advance(len(graph))
    offsets = np.cumsum([0, *(len(nodes) for nodes, _ in rows)])
    nodes, repeats = map(np.concatenate, zip(*rows, strict=True))
    del rows
    distinct, holders = np.unique_counts(nodes)
    arrays = repeats.astype(np.float32), np.searchsorted(distinct, nodes), offsets
    shared = np.flatnonzero((holders >= 2 + len(pieces) // 2000) & are_learned(distinct))
    counts, kept = sparse.csr_array(arrays)[:, shared], distinct[shared].tolist()
    # scikit-learn takes no wider indices.
    if counts.nnz < 2**31:
        counts.indices, counts.indptr = (
            x.astype(np.int32) for x in (counts.indices, counts.indptr)
        )
    return NodeMatrix(
        counts,
        [PIECE + piece for piece in pieces],
        [collection.paths[piece][0] for piece in pieces],
        list(map(node_iri, kept)),
        [family_of(node).label(node) for node in kept],
        [family_of(node).name for node in kept],
        {
            field: ["|".join(values.get(piece, ())) for piece in pieces]
            for field, values in collection.facts.known.items()
        },
    )
