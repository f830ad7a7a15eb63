"""What a classifier sees of each piece: its vector and its weighted edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from midikg.io.arrays import Array
from midikg.mappings.content import ContentGraph
from midikg.mappings.motifs.families import CODE_COUNT, FAMILY_SHIFT

BATCH = 256


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """One row for each of `pieces`. The columns of `edges` are the nodes of `vocabulary`."""

    pieces: tuple[str, ...]
    vectors: Array
    edges: sparse.csr_array
    vocabulary: Array
    space_id: str
    graph: ContentGraph

    @cached_property
    def rows(self) -> dict[str, int]:
        return {piece: row for row, piece in enumerate(self.pieces)}

    def take(self, pieces: Sequence[str]) -> "Features":
        rows = np.array([self.rows[piece] for piece in pieces], np.intp)
        shared = self.vocabulary, self.space_id, self.graph
        return Features(tuple(pieces), self.vectors[rows], self.edges[rows], *shared)

    @cached_property
    def family_bounds(self) -> Array:
        """The first column of each family, by code, and then the number of columns."""
        return np.searchsorted(self.vocabulary, np.arange(CODE_COUNT + 1) << FAMILY_SHIFT)


def look_up(table: Array, keys: Array) -> tuple[Array, Array]:
    """Return where each key is in an ascending table, and whether it is there."""
    if not len(table):
        return np.zeros(len(keys), np.intp), np.zeros(len(keys), np.bool_)
    places = np.minimum(np.searchsorted(table, keys), len(table) - 1)
    return places, table[places] == keys


def shared_nodes(graph: ContentGraph) -> tuple[Array, Array]:
    """Return the nodes that two or more pieces have, and how many pieces have each."""
    bounds = np.arange(CODE_COUNT + 1) << FAMILY_SHIFT
    rows = [graph.piece(piece)[1] for piece in graph.pieces]
    cuts = [np.searchsorted(row, bounds).tolist() for row in rows]
    found = []
    # One family at a time, so that no second copy of the whole graph is made.
    for code in range(CODE_COUNT):
        members = (row[cut[code] : cut[code + 1]] for row, cut in zip(rows, cuts, strict=True))
        nodes, counts = np.unique_counts(np.concatenate([graph.nodes[:0], *members]))
        found.append((nodes[counts > 1], counts[counts > 1]))
    nodes, counts = (np.concatenate(column) for column in zip(*found, strict=True))
    return nodes, counts


def rarity(holders: Array | int, pieces: int) -> Array:
    """Return the inverse document frequency of nodes that so many pieces have."""
    return np.asarray(1 + np.log((1 + pieces) / (1 + holders)), np.float32)


def weigh_edges(
    graph: ContentGraph, vocabulary: Array, rarities: Array, unknown_rarity: float
) -> sparse.csr_array:
    """Return sublinear TF-IDF weights, of length 1 within each family of each piece.

    Nodes outside the vocabulary count towards that length and are then dropped, so a piece is
    weighed alike whether or not it helped to make the vocabulary.
    """
    columns, weights = np.empty(len(graph.nodes), np.int32), np.empty(len(graph.nodes), np.float32)
    offsets = [0]
    for piece in graph.pieces:
        _, nodes, counts, _ = graph.piece(piece)
        places, known = look_up(vocabulary, nodes)
        places = places[known]
        weight = np.full(len(nodes), unknown_rarity, np.float32)
        weight[known] = rarities[places]
        weight *= 1 + np.log(counts, dtype=np.float32)
        codes = nodes >> FAMILY_SHIFT
        weight /= np.sqrt(np.bincount(codes, weight * weight))[codes]
        row = slice(offsets[-1], offsets[-1] + len(places))
        columns[row], weights[row] = places, weight[known]
        offsets.append(row.stop)
    index = np.int32 if offsets[-1] < 2**31 else np.int64
    arrays = weights[: offsets[-1]], columns[: offsets[-1]], np.array(offsets, index)
    return sparse.csr_array(arrays, shape=(len(graph), len(vocabulary)))
