"""Packed edges as a sparse matrix of weights, and the inner products of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import sparse

from midikg.analysis.packed_edges import (
    COLUMN_COUNT,
    FAMILY_COUNT,
    HASH_BITS,
    LEVEL_BITS,
    LEVEL_WEIGHTS,
    PackedEdges,
)
from midikg.io.arrays import Array, release
from midikg.io.threads import in_threads

# Columns that this share of the rows hold are quicker to multiply as a dense matrix.
_DENSE_SHARE = 0.17
_ROWS_AT_ONCE, _SPARSE_ROWS_AT_ONCE = 512, 128


@dataclass(frozen=True, eq=False, repr=False)
class EdgeMatrix:
    """A row for each piece. Its edges of family f are those from `bounds[row, f]` to the next."""

    bounds: Array
    columns: Array
    weights: Array

    @classmethod
    def unpack(cls, pieces: Sequence[PackedEdges], lengths: Array) -> "EdgeMatrix":
        """Scale each piece's edges of each family to the given length."""
        words = np.concatenate([piece.words for piece in pieces])
        release(piece.words for piece in pieces)
        stops = np.cumsum([len(piece.words) for piece in pieces])
        bounds = np.empty((len(pieces), FAMILY_COUNT + 1), np.int64)
        columns, weights = np.empty(len(words), np.uint32), np.empty(len(words), np.float32)
        _unpack(words, stops, lengths.astype(np.float32), LEVEL_WEIGHTS, bounds, columns, weights)
        return cls(bounds, columns[: bounds[-1, -1]], weights[: bounds[-1, -1]])

    def holders(self) -> Array:
        """Return the number of pieces that have each column."""
        return self._count(0, FAMILY_COUNT)

    def _count(self, first: int, stop: int) -> Array:
        counts = np.zeros(stop - first << HASH_BITS, np.int32)
        _count(self.bounds, self.columns, first, stop, counts)
        return counts

    def column_means(self) -> Array:
        return self.sparse().T @ np.full(len(self.bounds), 1 / len(self.bounds), np.float32)

    def sparse(self) -> sparse.csr_array:
        """Return a view of the whole matrix."""
        offsets = np.append(self.bounds[:, 0], self.bounds[-1, -1]).astype(np.int32)
        arrays = self.weights, self.columns.view(np.int32), offsets
        return sparse.csr_array(arrays, (len(self.bounds), COLUMN_COUNT))

    def dense(self, columns: Array) -> Array:
        """Return a copy of these columns."""
        return self._split(0, FAMILY_COUNT, columns, np.zeros(COLUMN_COUNT, np.int32))[0]

    def _split(
        self, first: int, stop: int, common: Array, counts: Array
    ) -> tuple[Array, Array, Array, Array]:
        """Return the `common` columns as a matrix, and the holders of those with `counts`."""
        dense = np.zeros((len(self.bounds), len(common)), np.float32)
        listed = np.flatnonzero(counts)
        ends = np.append(0, counts[listed].cumsum())
        # One table says where a column's next entry goes: from -2 down, into the lists.
        places = np.full(len(counts), -1, np.int32)
        places[common], places[listed] = np.arange(len(common)), -2 - ends[:-1]
        holders, strengths = np.empty(ends[-1], np.uint16), np.empty(ends[-1], np.float32)
        _split(
            self.bounds, self.columns, self.weights, first, stop, places, dense, holders, strengths
        )
        return dense, ends.astype(np.uint32), holders, strengths

    def products(self, family: int | None = None, *, fewest_holders: int = 1) -> Array:
        """Return the inner product of every two rows, over all families or one."""
        first, stop = (0, FAMILY_COUNT) if family is None else (family, family + 1)
        size, counts = len(self.bounds), self._count(first, stop)
        counts[counts < fewest_holders] = 0
        common = np.flatnonzero(counts > _DENSE_SHARE * size)
        counts[common] = 0
        dense, *lists = self._split(first, stop, common, counts)
        products = np.empty((size, size), np.float32)

        def multiply(start: int) -> None:
            rows = slice(start, end := min(start + _ROWS_AT_ONCE, size))
            np.matmul(dense[rows], dense[:start].T, out=products[rows, :start])
            products[rows, rows] = dense[rows] @ dense[rows].T
            for row in range(start, end, _SPARSE_ROWS_AT_ONCE):
                _add_lists(*lists, row, min(row + _SPARSE_ROWS_AT_ONCE, end), end, products)
            products[:start, rows] = products[rows, :start].T

        # The longest tasks go first, so that the threads finish together.
        in_threads(multiply, range(0, size, _ROWS_AT_ONCE)[::-1])
        return products


@njit(cache=True, nogil=True)
def _unpack(
    words: Array,
    stops: Array,
    lengths: Array,
    levels: Array,
    bounds: Array,
    columns: Array,
    weights: Array,
) -> None:
    word = edge = 0
    for row in range(len(stops)):
        column = 0
        for family in range(len(lengths)):
            bounds[row, family], squares = edge, 0.0
            while word < stops[row] and column + (words[word] >> LEVEL_BITS) >> HASH_BITS == family:
                column += words[word] >> LEVEL_BITS
                weight = levels[words[word] & len(levels) - 1]
                columns[edge], weights[edge] = column, weight
                squares += weight * weight
                edge += weight > 0
                word += 1
            scale = np.float32(lengths[family] / max(squares, 1.0) ** 0.5)
            for entry in range(bounds[row, family], edge):
                weights[entry] *= scale
        bounds[row, len(lengths)], word = edge, stops[row]


@njit(cache=True, nogil=True)
def _count(bounds: Array, columns: Array, first: int, stop: int, counts: Array) -> None:
    # Family by family, so that the counts in use stay in the processor's cache.
    for family in range(first, stop):
        for row in range(len(bounds)):
            for edge in range(bounds[row, family], bounds[row, family + 1]):
                counts[columns[edge] - (first << HASH_BITS)] += 1


@njit(cache=True, nogil=True)
def _split(
    bounds: Array,
    columns: Array,
    weights: Array,
    first: int,
    stop: int,
    places: Array,
    dense: Array,
    holders: Array,
    strengths: Array,
) -> None:
    for family in range(first, stop):
        for row in range(len(bounds)):
            for edge in range(bounds[row, family], bounds[row, family + 1]):
                column = columns[edge] - (first << HASH_BITS)
                place = places[column]
                if place >= 0:
                    dense[row, place] = weights[edge]
                elif place < -1:
                    holders[-2 - place], strengths[-2 - place] = row, weights[edge]
                    places[column] = place - 1


@njit(cache=True, nogil=True)
def _add_lists(
    ends: Array,
    holders: Array,
    strengths: Array,
    first: int,
    stop: int,
    reach: int,
    products: Array,
) -> None:
    """Add each listed column's products to these rows, as far as `reach`. Holders ascend."""
    for column in range(len(ends) - 1):
        begin = own = end = np.uint64(ends[column])
        while end < ends[column + 1] and holders[end] < reach:
            own += np.uint64(holders[end] < first)
            end += np.uint64(1)
        while own < end and holders[own] < stop:
            sums, weight = products[holders[own]], strengths[own]
            for entry in range(begin, end):
                sums[holders[entry]] += weight * strengths[entry]
            own += np.uint64(1)
