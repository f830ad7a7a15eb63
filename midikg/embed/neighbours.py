"""Nearest vectors by cosine, exactly, and in little memory."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Neighbours = tuple[NDArray[np.int64], NDArray[np.float32]]

_CELLS_AT_ONCE = 1 << 22


def nearest(vectors: ArrayLike, queries: ArrayLike, k: int) -> Neighbours:
    """Return the indices and cosines of each query's `k` nearest vectors, exactly, best first.

    Examples
    --------
    >>> nearest([[1, 0], [0, 1], [1, 1]], [[3, 1]], 2)[0].tolist()
    [[0, 2]]
    """
    return _exact(_unit(vectors), _unit(queries), k)


def all_nearest(vectors: ArrayLike, k: int) -> Neighbours:
    """Return each vector's `k` nearest others, best first; fewer if there are not so many."""
    unit = _unit(vectors)
    return _exact(unit, unit, min(k, len(unit) - 1), skip_self=True)


def _unit(vectors: ArrayLike) -> NDArray[np.float32]:
    rows = np.atleast_2d(np.asarray(vectors, np.float32))
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.divide(rows, lengths, out=np.zeros_like(rows), where=lengths > 0)


def _exact(
    unit: NDArray[np.float32], queries: NDArray[np.float32], k: int, *, skip_self: bool = False
) -> Neighbours:
    k = max(0, min(k, len(unit)))
    indices = np.empty((len(queries), k), np.int64)
    cosines = np.empty((len(queries), k), np.float32)
    step = max(1, _CELLS_AT_ONCE // max(1, len(unit)))
    for begin in range(0, len(queries) if k else 0, step):
        rows = slice(begin, begin + step)
        scores = queries[rows] @ unit.T
        if skip_self:
            np.fill_diagonal(scores[:, rows], -np.inf)
        best = np.sort(np.argpartition(scores, -k, axis=1)[:, -k:], axis=1)
        order = np.argsort(-np.take_along_axis(scores, best, 1), axis=1, kind="stable")
        indices[rows] = np.take_along_axis(best, order, 1)
        cosines[rows] = np.take_along_axis(scores, indices[rows], 1)
    return indices, cosines
