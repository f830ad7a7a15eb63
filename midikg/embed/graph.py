"""A weighted, undirected graph on integer nodes, in the layout that walks read."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from midikg.errors import InputError


@dataclass(frozen=True, slots=True, eq=False)
class Graph:
    """Compressed sparse rows, with each edge stored from both of its ends.

    The neighbours of node `i` are `neighbours[offsets[i]:offsets[i + 1]]`, in rising order,
    so the order in which edges were given leaves no trace. `weights` is None if all are equal.
    """

    offsets: NDArray[np.int64]
    neighbours: NDArray[np.int32]
    weights: NDArray[np.float32] | None = None

    @classmethod
    def from_edges(
        cls,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        node_count: int,
    ) -> Self:
        """Join each source to its target. An edge given twice counts once, at its larger weight.

        Examples
        --------
        >>> Graph.from_edges([0, 1, 1], [1, 0, 2], node_count=3).degrees.tolist()
        [1, 2, 1]
        """
        low = np.minimum(sources, targets).astype(np.int32, copy=False)
        high = np.maximum(sources, targets).astype(np.int32, copy=False)
        if weights is None:
            values = np.ones(len(low), bool)
        else:
            values = _checked(np.asarray(weights, np.float32))
            order = np.argsort(-values)
            _, first = np.unique((low.astype(np.int64) << 32 | high)[order], return_index=True)
            low, high, values = (column[order[first]] for column in (low, high, values))
        upper = sparse.csr_array((values, (low, high)), shape=(node_count, node_count))
        both = upper.maximum(upper.T)
        both.sort_indices()
        return cls(
            both.indptr.astype(np.int64),
            both.indices.astype(np.int32, copy=False),
            None if weights is None else both.data,
        )

    @classmethod
    def from_bipartite(cls, matrix: sparse.csr_array) -> Self:
        """Join rows to columns by the matrix's entries. Column `j` becomes node `rows + j`."""
        by_row = sparse.csr_array(matrix, dtype=np.float32)
        if not (by_row.has_canonical_format and by_row.data.all()):
            by_row = by_row.copy()
            by_row.sum_duplicates()
            by_row.eliminate_zeros()
        _checked(by_row.data)
        by_column = by_row.tocsc()
        neighbours = np.concatenate([by_row.indices, by_column.indices], dtype=np.int32)
        neighbours[: by_row.nnz] += by_row.shape[0]
        return cls(
            np.concatenate([by_row.indptr, by_column.indptr[1:].astype(np.int64) + by_row.nnz]),
            neighbours,
            np.concatenate([by_row.data, by_column.data]),
        )

    @property
    def node_count(self) -> int:
        return len(self.offsets) - 1

    @property
    def degrees(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def edges(self) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32] | None]:
        """Return sources, targets and weights, with each edge once, from its lower node."""
        sources = np.repeat(np.arange(self.node_count, dtype=np.int32), self.degrees)
        once = sources <= self.neighbours
        weights = None if self.weights is None else self.weights[once]
        return sources[once], self.neighbours[once], weights


def _checked(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    if len(weights) and not 0 < weights.min() <= weights.max() < np.inf:
        raise InputError("edge weights must be positive and finite")
    return weights
