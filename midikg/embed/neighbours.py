"""Nearest vectors by cosine, without ever comparing every pair of a large set."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

Neighbours = tuple[NDArray[np.int64], NDArray[np.float32]]

_CELLS_AT_ONCE = 1 << 22
_EXACT_UP_TO = 10_000
_LEAF_SIZE = 512
_TREES = 12
_REFINEMENTS = 2
_FEWEST_TRACKED = 12


def nearest(vectors: ArrayLike, queries: ArrayLike, k: int) -> Neighbours:
    """Return the indices and cosines of each query's `k` nearest vectors, exactly, best first.

    Examples
    --------
    >>> nearest([[1, 0], [0, 1], [1, 1]], [[3, 1]], 2)[0].tolist()
    [[0, 2]]
    """
    return _exact(_unit(vectors), _unit(queries), k)


def all_nearest(vectors: ArrayLike, k: int, *, seed: int = 0) -> Neighbours:
    """Return each vector's `k` nearest others, best first; fewer if there are not so many.

    Up to 10,000 vectors the answer is exact. Past that, vectors are compared only within the
    leaves of random-projection trees, and then with their neighbours' neighbours.
    """
    unit = _unit(vectors)
    if len(unit) <= _EXACT_UP_TO or k >= _LEAF_SIZE // 2:
        return _among(unit, k)
    tracked, random = max(k, _FEWEST_TRACKED), np.random.default_rng(seed)
    indices = np.empty((len(unit), 0), np.int64)
    cosines = np.empty((len(unit), 0), np.float32)
    for _ in range(_TREES):
        found = np.empty((len(unit), tracked), np.int64)
        scores = np.empty((len(unit), tracked), np.float32)
        for leaf in _leaves(unit, np.arange(len(unit)), random):
            places, scores[leaf] = _among(unit[leaf], tracked)
            found[leaf] = leaf[places]
        indices, cosines = _best_distinct(
            np.hstack([indices, found]), np.hstack([cosines, scores]), tracked
        )
    for _ in range(_REFINEMENTS):
        _refine(unit, indices, cosines)
    return indices[:, :k], cosines[:, :k]


def _unit(vectors: ArrayLike) -> NDArray[np.float32]:
    rows = np.atleast_2d(np.asarray(vectors, np.float32))
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.divide(rows, lengths, out=np.zeros_like(rows), where=lengths > 0)


def _among(unit: NDArray[np.float32], k: int) -> Neighbours:
    return _exact(unit, unit, min(k, len(unit) - 1), skip_self=True)


def _exact(
    unit: NDArray[np.float32], queries: NDArray[np.float32], k: int, *, skip_self: bool = False
) -> Neighbours:
    k = max(0, min(k, len(unit)))
    indices = np.empty((len(queries), k), np.int64)
    cosines = np.empty((len(queries), k), np.float32)
    for rows in _slices(len(queries) if k else 0, len(unit)):
        scores = queries[rows] @ unit.T
        if skip_self:
            np.fill_diagonal(scores[:, rows], -np.inf)
        best = np.argpartition(scores, -k, axis=1)[:, -k:]
        indices[rows], cosines[rows] = _best_distinct(best, np.take_along_axis(scores, best, 1), k)
    return indices, cosines


def _slices(count: int, cells_per_row: int) -> Iterator[slice]:
    size = max(1, _CELLS_AT_ONCE // max(1, cells_per_row))
    return (slice(begin, begin + size) for begin in range(0, count, size))


def _best_distinct(indices: NDArray[np.int64], cosines: NDArray[np.float32], k: int) -> Neighbours:
    order = np.argsort(indices, axis=1)
    indices, cosines = np.take_along_axis(indices, order, 1), np.take_along_axis(cosines, order, 1)
    cosines[:, 1:][indices[:, 1:] == indices[:, :-1]] = -np.inf
    order = np.argsort(-cosines, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(indices, order, 1), np.take_along_axis(cosines, order, 1)


def _leaves(
    unit: NDArray[np.float32], members: NDArray[np.int64], random: np.random.Generator
) -> Iterator[NDArray[np.int64]]:
    """Halve the members along the line through two of them, until the halves are small."""
    if len(members) <= _LEAF_SIZE:
        yield members
        return
    one, other = unit[random.choice(members, 2, replace=False)]
    middle = len(members) // 2
    ordered = members[np.argpartition(unit[members] @ (one - other), middle)]
    yield from _leaves(unit, ordered[:middle], random)
    yield from _leaves(unit, ordered[middle:], random)


def _refine(
    unit: NDArray[np.float32], indices: NDArray[np.int64], cosines: NDArray[np.float32]
) -> None:
    """Try the neighbours of each vector's closest neighbours."""
    count, tracked = indices.shape
    for rows in _slices(count, _FEWEST_TRACKED * tracked * unit.shape[1]):
        own = np.arange(*rows.indices(count))
        tried = indices[indices[rows, :_FEWEST_TRACKED]].reshape(len(own), -1)
        scores = (unit[tried] @ unit[rows, :, None])[:, :, 0]
        scores[tried == own[:, None]] = -np.inf
        indices[rows], cosines[rows] = _best_distinct(
            np.hstack([indices[rows], tried]), np.hstack([cosines[rows], scores]), tracked
        )
