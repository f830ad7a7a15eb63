"""What a classifier sees of each piece: its vector and its weighted edges."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from midikg.analysis.content import ContentGraph, Edges
from midikg.analysis.motifs.families import CODE_COUNT, FAMILY_SHIFT
from midikg.io.arrays import Array
from midikg.io.threads import in_threads

# Weights are whole multiples of this, so that a model can keep them exactly in 16 bits.
WEIGHT_STEP = np.float32(2**-15)
_FAMILY_STARTS = np.arange(CODE_COUNT + 1) << FAMILY_SHIFT
# A piece's features take about 70 kB. Those of more pieces than this are not kept, but made anew
# for each batch that is asked for.
MAX_KEPT = 8192
BATCH = 4096
_PIECES_PER_THREAD = 64


class Description(NamedTuple):
    """`variety` says how many different nodes of each family a piece has and how often it repeats
    them, which `edges` cannot, being scaled to length 1.
    """

    vectors: Array
    edges: sparse.csr_array
    variety: Array


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """One row for each piece of `graph`. The columns of `edges` are the nodes of `vocabulary`."""

    graph: ContentGraph
    vocabulary: Array
    space_id: str
    describe: Callable[[ContentGraph], Description]

    @cached_property
    def _description(self) -> Description:
        return self.describe(self.graph)

    @property
    def pieces(self) -> tuple[str, ...]:
        return self.graph.pieces

    @property
    def vectors(self) -> Array:
        return self._description.vectors

    @property
    def edges(self) -> sparse.csr_array:
        return self._description.edges

    @property
    def variety(self) -> Array:
        return self._description.variety

    @cached_property
    def rows(self) -> dict[str, int]:
        return {piece: row for row, piece in enumerate(self.pieces)}

    def take(self, pieces: Sequence[str]) -> "Features":
        if tuple(pieces) == self.pieces:
            return self
        describe = self.describe if len(self.pieces) > MAX_KEPT else self._copy_rows
        return replace(self, graph=self.graph.take(pieces), describe=describe)

    def _copy_rows(self, graph: ContentGraph) -> Description:
        rows = np.array([self.rows[piece] for piece in graph.pieces], np.intp)
        return Description(self.vectors[rows], self.edges[rows], self.variety[rows])

    def batches(self) -> Iterator["Features"]:
        starts = range(0, len(self.pieces), BATCH)
        return (self.take(self.pieces[start : start + BATCH]) for start in starts)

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
    pieces = list(graph.edges.values())
    offsets = np.cumsum([0, *(len(edges.nodes) for edges in pieces)])
    columns, weights = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
    variety = np.zeros((len(graph), 2, CODE_COUNT), np.float32)

    def weigh(first: int) -> None:
        for piece, edges in enumerate(pieces[first : first + _PIECES_PER_THREAD], first):
            row = slice(offsets[piece], offsets[piece + 1])
            columns[row], known = look_up(vocabulary, edges.nodes)
            weights[row] = _weigh_piece(edges, variety[piece]) * known

    in_threads(weigh, range(0, len(pieces), _PIECES_PER_THREAD))
    index = np.int32 if offsets[-1] < 2**31 else np.int64
    edges = sparse.csr_array(
        (weights, columns, offsets.astype(index)), (len(graph), len(vocabulary))
    )
    edges.eliminate_zeros()
    return edges, variety.reshape(len(graph), 2 * CODE_COUNT)


def _weigh_piece(edges: Edges, variety: Array) -> Array:
    nodes, repeats, _ = edges
    bounds = np.searchsorted(nodes, _FAMILY_STARTS)
    codes = np.flatnonzero(np.diff(bounds))
    starts, sizes = bounds[codes], np.diff(bounds)[codes]
    logs = np.log(repeats, dtype=np.float32)
    totals = np.add.reduceat(repeats, starts, dtype=np.float32)
    variety[0, codes] = np.log(totals) - np.add.reduceat(repeats * logs, starts) / totals
    variety[1, codes] = np.log((totals + 1) / (sizes + 1))
    logs += 1
    logs /= np.repeat(np.sqrt(np.add.reduceat(logs * logs, starts)), sizes)
    return np.ceil(logs / WEIGHT_STEP) * WEIGHT_STEP
