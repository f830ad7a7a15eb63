"""Boosted trees, grown and run as plain arrays.

scikit-learn's fast booster gives no public access to its trees, which a model file must hold.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from midikg.predict.roles.network import softmax

_ROUNDS = 100
_DEPTH = 4
_FORKS = 2**_DEPTH - 1
_BINS, _LEAST_LEAF, _L2, _LEARNING_RATE = 32, 20, 3.0, 0.1
_OFFERED = 0.1  # the share of the columns from which each fork chooses
_NEVER_SEEN_SHARE = 1e-9


class Trees(NamedTuple):
    """Complete binary trees, `[round, class, node]`; node `n` forks to `2n + 1` and `2n + 2`."""

    columns: np.ndarray
    thresholds: np.ndarray
    leaves: np.ndarray
    bias: np.ndarray

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        scores = np.tile(self.bias, (len(rows), 1))
        _add_leaves(rows, self.columns, self.thresholds, self.leaves, scores)
        return softmax(scores)


# Bounds are checked because the indices come from a model file.
@numba.njit(cache=True, nogil=True, boundscheck=True)
def _add_leaves(
    rows: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
    scores: np.ndarray,
) -> None:
    for step in range(len(columns)):
        for label in range(columns.shape[1]):
            for row in range(len(rows)):
                node = 0
                for _ in range(_DEPTH):
                    value = rows[row, columns[step, label, node]]
                    node = 2 * node + 1 + (value > thresholds[step, label, node])
                scores[row, label] += leaves[step, label, node - _FORKS]


def fit_trees(rows: np.ndarray, labels: np.ndarray, *, classes: int, seed: int) -> Trees:
    """Grow trees for labels below `classes`, by Newton steps on the cross-entropy."""
    chance, truth, width = np.random.default_rng(seed), np.eye(classes)[labels], rows.shape[1]
    cuts = np.quantile(rows, np.arange(1, _BINS) / _BINS, axis=0, method="lower").T
    cuts = np.pad(cuts, ((0, 0), (0, 1)), constant_values=np.finfo(np.float32).max)
    bins = np.array([it.searchsorted(rows[:, at]) for at, it in enumerate(cuts)], np.uint8)
    shape = _ROUNDS, classes
    trees = Trees(
        np.zeros((*shape, _FORKS), np.uint16),
        np.zeros((*shape, _FORKS), np.float32),
        np.zeros((*shape, _FORKS + 1), np.float32),
        np.log(np.maximum(truth.mean(axis=0), _NEVER_SEEN_SHARE)).astype(np.float32),
    )
    scores = np.tile(trees.bias.astype(float), (len(rows), 1))
    for step in range(_ROUNDS):
        shares = softmax(scores)
        for label in np.unique(labels):
            offered = chance.random((_FORKS, width)).argsort()[:, : math.ceil(width * _OFFERED)]
            share, at = shares[:, label], (step, label)
            slopes = np.stack([truth[:, label] - share, share * (1 - share)])
            columns, places, leaves, reached = _grow(bins, slopes, offered.copy())
            trees.columns[at], trees.thresholds[at] = columns, cuts[columns, places]
            trees.leaves[at] = leaves
            scores[:, label] += leaves[reached]
    return trees


@numba.njit(cache=True, nogil=True)
def _grow(
    bins: np.ndarray, slopes: np.ndarray, offered: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each fork's column and last bin to the left, the leaves, and each row's leaf."""
    columns, places = np.zeros(_FORKS, np.intp), np.full(_FORKS, _BINS - 1)
    nodes = np.zeros(bins.shape[1], np.intp)
    for fork in range(_FORKS):
        members, best = np.flatnonzero(nodes == fork), 0.0
        for column in offered[fork]:
            sums = np.zeros((3, _BINS))
            for row in members:
                sums[0, bins[column, row]] += slopes[0, row]
                sums[1, bins[column, row]] += slopes[1, row]
                sums[2, bins[column, row]] += 1
            pull, weight, count = sums[0].cumsum(), sums[1].cumsum(), sums[2].cumsum()
            gains = pull**2 / (weight + _L2) + (pull[-1] - pull) ** 2 / (weight[-1] - weight + _L2)
            gains = (gains - gains[-1]) * (np.minimum(count, count[-1] - count) >= _LEAST_LEAF)
            if gains.max() > best:
                best, columns[fork], places[fork] = gains.max(), column, gains.argmax()
        nodes[members] = 2 * fork + 1 + (bins[columns[fork]][members] > places[fork])
    nodes -= _FORKS
    pull = np.bincount(nodes, slopes[0], _FORKS + 1)
    weight = np.bincount(nodes, slopes[1], _FORKS + 1)
    return columns, places, _LEARNING_RATE * pull / (weight + _L2), nodes
