"""Boosted trees: grown by scikit-learn, then kept and run as plain arrays."""

from typing import NamedTuple

import numba
import numpy as np

from midikg.predict.roles.network import softmax

_ROUNDS = 100
_DEPTH = 4
_FORKS = 2**_DEPTH - 1
_NEVER_SEEN_SCORE = -20.0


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
    """Grow trees for labels below `classes`, of which at least two must occur."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    booster = HistGradientBoostingClassifier(
        max_iter=_ROUNDS,
        max_depth=_DEPTH,
        max_features=0.1,
        max_bins=32,
        l2_regularization=3,
        early_stopping=False,
        random_state=seed,
    )
    return flatten(booster.fit(rows, labels), classes)


def flatten(booster: object, classes: int) -> Trees:
    """Copy a fitted booster. scikit-learn exposes its trees only as private attributes."""
    fitted = vars(booster)
    shape = (len(fitted["_predictors"]), classes)
    trees = Trees(
        np.zeros((*shape, _FORKS), np.uint16),
        np.zeros((*shape, _FORKS), np.float32),
        np.zeros((*shape, _FORKS + 1), np.float32),
        np.full(classes, _NEVER_SEEN_SCORE, np.float32),
    )
    # With two classes there is one tree a round, which scores the second against the first.
    scored = fitted["classes_"][-fitted["n_trees_per_iteration_"] :]
    trees.bias[fitted["classes_"]] = 0
    trees.bias[scored] = fitted["_baseline_prediction"].ravel()
    for step, predictors in enumerate(fitted["_predictors"]):
        for label, predictor in zip(scored, predictors, strict=True):
            level = predictor.nodes[:1]
            for _ in range(_DEPTH):
                forks = step, label, slice(len(level) - 1, 2 * len(level) - 1)
                trees.columns[forks] = level["feature_idx"]
                trees.thresholds[forks] = _round_down(level["num_threshold"])
                children = predictor.nodes[np.column_stack([level["left"], level["right"]]).ravel()]
                # A leaf above the last level is copied down both branches.
                level = np.where(level["is_leaf"].repeat(2), level.repeat(2), children)
            trees.leaves[step, label] = level["value"]
    return trees


def _round_down(thresholds: np.ndarray) -> np.ndarray:
    """Narrow to float32 without moving any float32 value to the other side."""
    narrow = thresholds.astype(np.float32)
    return np.where(narrow > thresholds, np.nextafter(narrow, np.float32(-np.inf)), narrow)
