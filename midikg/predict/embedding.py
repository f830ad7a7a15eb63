"""A vector for each node and so for each piece, learned from the graph without any labels.

By default the nodes' vectors factorise the weighted piece-by-node matrix, which is what random
walks only approximate. A piece's vector is the weighted sum of its nodes' vectors, whether it was
there for the training or is added later.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial

import numpy as np
from scipy import linalg, sparse

from midikg.analysis.analysers import EDGES
from midikg.analysis.packed_edges import FAMILY_COUNT, PackedEdges, PackedGraph
from midikg.embed.settings import FactorSettings, Settings
from midikg.errors import InputError
from midikg.io.arrays import Array, load_arrays, save_arrays
from midikg.io.threads import in_threads, own_threads
from midikg.predict.edge_matrix import EdgeMatrix
from midikg.predict.features import Features
from midikg.predict.kernel import Kernel

_KIND = f"embedding of edges {EDGES.stamp}"
# What `embed` starts from when a project's vectors are to come from node2vec.
WALK_SETTINGS = Settings(dimensions=96, walk_length=20, walks=60, window=2, learning_rate=0.08)
# Only the nodes that the most pieces share get a vector: a rare one's would echo its pieces'.
MAX_NODES = 32_768
# A sample of this many pieces places those nodes about as well as a larger collection would.
MAX_SAMPLE = 4096
_BATCH, _ITERATIONS, _SPARE_DIMENSIONS = 256, 4, 64
_COLUMNS_AT_ONCE, _LONGEST = 8192, 1.5


@dataclass(frozen=True, eq=False, repr=False)
class PieceEmbedding:
    """The node in each of `columns` has a row of bytes in `node_vectors`, to be `scaled`.

    `lengths` weigh the families, and `means` are the columns' mean weights. `vectors` belong to
    `pieces`, those that it was fitted on.
    """

    lengths: Array
    columns: Array
    node_vectors: Array
    scales: Array
    means: Array
    pieces: Array
    vectors: Array

    @classmethod
    @own_threads()
    def fit(
        cls,
        graph: PackedGraph,
        settings: FactorSettings | Settings | None = None,
        *,
        seed: int = 0,
        workers: int | None = None,
    ) -> "PieceEmbedding":
        """Learn from the pieces in order of hash, so that their given order changes nothing."""
        if not graph:
            raise InputError("there are no pieces to embed; add some MIDI files first")
        pieces, settings = sorted(graph), settings or FactorSettings()
        lengths = np.sqrt(Kernel.first().weights[:FAMILY_COUNT])
        sample = EdgeMatrix.unpack([graph[piece] for piece in pieces[:MAX_SAMPLE]], lengths)
        holders = sample.holders()
        reaching = np.bincount(holders, minlength=3)[::-1].cumsum()[::-1]
        fewest = max(int(np.sum(reaching > MAX_NODES)), min(len(graph), 2))
        columns = np.flatnonzero(holders >= fewest).astype(np.int32)
        if isinstance(settings, FactorSettings):
            found = _factorise(sample, columns, fewest, settings.dimensions, seed)
        else:
            found = _walk(sample, columns, holders, settings, seed, workers)
        scales = np.maximum(abs(found).max(axis=1, keepdims=True), 1e-12) / 127
        node_vectors = np.rint(found / scales).astype(np.int8)
        means = sample.column_means()[columns]
        del sample, found
        nobody = np.empty(0, "S32"), np.empty((0, settings.dimensions), np.float16)
        made = cls(lengths, columns, node_vectors, scales, means, *nobody)
        some = made._project([graph[piece] for piece in pieces[:_BATCH]], node_vectors * scales)
        made = replace(made, scales=scales / max(np.linalg.norm(some, axis=1).mean(), 1e-3))
        vectors = made.embed([graph[piece] for piece in pieces])
        return replace(made, pieces=np.array(pieces, "S32"), vectors=vectors)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {piece: row for row, piece in enumerate(self.pieces.astype(str).tolist())}

    def embed(self, pieces: Sequence[PackedEdges]) -> Array:
        """Return the vectors of any pieces, in half precision. A usual one has length 1."""
        vectors = np.empty((len(pieces), self.vectors.shape[1]), np.float16)
        node_vectors = self.node_vectors * self.scales

        def fill(start: int) -> None:
            sums = self._project(pieces[start : start + _BATCH], node_vectors)
            excess = np.linalg.norm(sums, axis=1, keepdims=True) / _LONGEST
            vectors[start : start + _BATCH] = sums / np.maximum(excess, 1)

        in_threads(fill, range(0, len(pieces), _BATCH))
        return vectors

    def _project(self, pieces: Sequence[PackedEdges], node_vectors: Array) -> Array:
        """Divide by the distance of all of a piece's edges from the mean, and not by the length of
        the result: a later piece, which the axes fit less well, must not look the more typical.
        """
        edges = EdgeMatrix.unpack(pieces, self.lengths)
        dense, whole = edges.dense(self.columns), (np.diff(edges.bounds) > 0) @ self.lengths**2
        distances = whole - 2 * (dense @ self.means) + self.means @ self.means
        dense -= self.means
        return dense @ node_vectors / np.sqrt(np.maximum(distances, 1e-3))[:, None]

    def features(self, graph: PackedGraph) -> Features:
        """Describe the pieces of any graph. Those that are new get their vectors once."""
        return Features(graph, partial(self._vectors_of, graph, {}))

    def _vectors_of(
        self, graph: PackedGraph, later: dict[str, Array], pieces: Sequence[str]
    ) -> Array:
        rows = np.array([self.rows.get(piece, -1) for piece in pieces], np.intp)
        vectors = np.empty((len(pieces), self.vectors.shape[1]), np.float32)
        vectors[rows >= 0] = self.vectors[rows[rows >= 0]]
        if new := [pieces[at] for at in np.flatnonzero(rows < 0).tolist()]:
            if unmet := [piece for piece in new if piece not in later]:
                later.update(zip(unmet, self.embed([graph[it] for it in unmet]), strict=True))
            vectors[rows < 0] = [later[piece] for piece in new]
        return vectors

    def without_pieces(self) -> "PieceEmbedding":
        return replace(self, pieces=self.pieces[:0], vectors=self.vectors[:0])

    def save(self, path: str | os.PathLike[str]) -> None:
        save_arrays(path, _KIND, {}, {it.name: getattr(self, it.name) for it in fields(self)})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "PieceEmbedding":
        return cls(**load_arrays(path, _KIND)[1])


def _factorise(edges: EdgeMatrix, columns: Array, fewest: int, dimensions: int, seed: int) -> Array:
    """Return the columns' principal axes, found among the rows by subspace iteration."""
    products = edges.products(fewest_holders=fewest)
    means = products.mean(axis=0)
    products -= means
    products -= (means - means.mean())[:, None]
    width = min(dimensions + _SPARE_DIMENSIONS, len(products))
    basis = np.random.default_rng(seed).standard_normal((len(products), width), np.float32)
    for _ in range(_ITERATIONS):
        basis = linalg.qr(products @ basis, mode="economic", check_finite=False)[0]
    strengths, turns = np.linalg.eigh(basis.T @ (products @ basis))
    # A collection of few pieces has fewer axes, and the other dimensions stay 0.
    kept = np.flatnonzero(strengths > 1e-5 * max(strengths[-1], 1))[::-1][:dimensions]
    shares = basis @ (turns[:, kept] / np.sqrt(strengths[kept]))
    shares -= shares.mean(axis=0)
    axes = np.zeros((len(columns), dimensions), np.float32)

    def fill(start: int) -> None:
        some = slice(start, start + _COLUMNS_AT_ONCE)
        axes[some, : len(kept)] = edges.dense(columns[some]).T @ shares

    in_threads(fill, range(0, len(columns), _COLUMNS_AT_ONCE))
    return axes


def _walk(
    edges: EdgeMatrix,
    columns: Array,
    holders: Array,
    settings: Settings,
    seed: int,
    workers: int | None,
) -> Array:
    """Return each node's node2vec vector, scaled by its rarity. Walks too prefer rarer nodes."""
    from midikg.embed.graph import Graph
    from midikg.embed.node2vec import node2vec

    count = len(edges.bounds)
    rarities = (0.1 + np.log(count / holders[columns])).astype(np.float32)
    links = sparse.csr_array(edges.sparse()[:, columns] * rarities)
    graph = Graph.from_bipartite(links)
    vectors = node2vec(graph, settings, starts=np.arange(count), seed=seed, workers=workers)
    return vectors[count:] * rarities[:, None]
