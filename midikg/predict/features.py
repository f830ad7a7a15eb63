"""What a classifier sees of each piece: its vector and its weighted edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from midikg.io.arrays import Array
from midikg.mappings.content import ContentGraph
from midikg.mappings.motifs.families import CODE_COUNT, FAMILY_SHIFT

# Weights are whole multiples of this, so that a model can keep them exactly in 16 bits.
WEIGHT_STEP = np.float32(2**-15)
_FAMILY_STARTS = np.arange(CODE_COUNT + 1) << FAMILY_SHIFT


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """One row for each of `pieces`. The columns of `edges` are the nodes of `vocabulary`.

    `variety` says how many different nodes of each family a piece has and how often it repeats
    them, which `edges` cannot, being scaled to length 1.
    """

    pieces: tuple[str, ...]
    vectors: Array
    edges: sparse.csr_array
    variety: Array
    vocabulary: Array
    space_id: str
    graph: ContentGraph

    @cached_property
    def rows(self) -> dict[str, int]:
        return {piece: row for row, piece in enumerate(self.pieces)}

    def take(self, pieces: Sequence[str]) -> "Features":
        if tuple(pieces) == self.pieces:
            return self
        rows = np.array([self.rows[piece] for piece in pieces], np.intp)
        own = self.vectors[rows], self.edges[rows], self.variety[rows]
        return Features(tuple(pieces), *own, self.vocabulary, self.space_id, self.graph)

    def batches(self, pieces: Sequence[str], size: int = 4096) -> Iterator["Features"]:
        return (self.take(pieces[start : start + size]) for start in range(0, len(pieces), size))

    @cached_property
    def family_bounds(self) -> Array:
        """The first column of each family, by code, and then the number of columns."""
        return np.searchsorted(self.vocabulary, _FAMILY_STARTS)


def look_up(table: Array, keys: Array) -> tuple[Array, Array]:
    """Return where each key is in an ascending table, and whether it is there."""
    if not len(table):
        return np.zeros(len(keys), np.intp), np.zeros(len(keys), np.bool_)
    places = np.minimum(np.searchsorted(table, keys), len(table) - 1)
    return places, table[places] == keys


def shared_nodes(graph: ContentGraph, fewest: int) -> tuple[Array, Array]:
    """Return the nodes that at least `fewest` pieces have, and how many pieces have each."""
    rows = [edges.nodes for edges in graph.edges.values()]
    cuts = [np.searchsorted(row, _FAMILY_STARTS).tolist() for row in rows]
    found = []
    # One family at a time, so that no copy of the whole graph is made.
    for code in range(CODE_COUNT):
        members = (row[cut[code] : cut[code + 1]] for row, cut in zip(rows, cuts, strict=True))
        nodes, counts = np.unique_counts(np.concatenate([np.empty(0, np.int64), *members]))
        found.append((nodes[counts >= fewest], counts[counts >= fewest]))
    nodes, counts = (np.concatenate(column) for column in zip(*found, strict=True))
    return nodes, counts


def weigh_edges(graph: ContentGraph, vocabulary: Array) -> tuple[sparse.csr_array, Array]:
    """Return the edges' weights, and each family's entropy and repetition in each piece.

    A weight is 1 + ln(repeats), scaled to length 1 within the piece's family. Nodes outside the
    vocabulary count towards that length and are then dropped, so a piece is weighed alike
    whether or not it helped to make the vocabulary.
    """
    columns, weights = np.empty(graph.edge_count, np.int32), np.empty(graph.edge_count, np.float32)
    variety = np.zeros((len(graph), 2, CODE_COUNT), np.float32)
    offsets = [0]
    for piece, (nodes, repeats, _) in enumerate(graph.edges.values()):
        bounds = np.searchsorted(nodes, _FAMILY_STARTS)
        codes = np.flatnonzero(np.diff(bounds))
        starts, sizes = bounds[codes], np.diff(bounds)[codes]
        logs = np.log(repeats, dtype=np.float32)
        totals = np.add.reduceat(repeats, starts, dtype=np.float32)
        variety[piece, 0, codes] = np.log(totals) - np.add.reduceat(repeats * logs, starts) / totals
        variety[piece, 1, codes] = np.log((totals + 1) / (sizes + 1))
        logs += 1
        logs /= np.repeat(np.sqrt(np.add.reduceat(logs * logs, starts)), sizes)
        places, known = look_up(vocabulary, nodes)
        row = slice(offsets[-1], offsets[-1] + int(np.count_nonzero(known)))
        columns[row], weights[row] = places[known], np.ceil(logs[known] / WEIGHT_STEP) * WEIGHT_STEP
        offsets.append(row.stop)
    index = np.int32 if offsets[-1] < 2**31 else np.int64
    arrays = weights[: offsets[-1]], columns[: offsets[-1]], np.array(offsets, index)
    edges = sparse.csr_array(arrays, shape=(len(graph), len(vocabulary)))
    return edges, variety.reshape(len(graph), 2 * CODE_COUNT)
