"""Whether two sets of vectors differ in accuracy, by the corrected 10×10-fold t-test."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from midikg import progress
from midikg.io.arrays import Array
from midikg.predict.paper.network import fold_accuracies
from midikg.predict.targets import TooFewLabelsError, deal_folds

REPEATS = FOLDS = 10


@dataclass(frozen=True, slots=True)
class TTest:
    """Mean accuracies over all the folds; `p_value` is two-sided."""

    first: float
    second: float
    t: float
    p_value: float


def corrected_t_test(differences: Array, folds: int) -> tuple[float, float]:
    """Return t and p for the differences on each fold of repeated cross-validation.

    Training sets overlap, so the plain test is far too eager. The correction (Bouckaert and
    Frank, 2004) adds the ratio of test to training size to the variance's factor.
    """
    count, mean = len(differences), float(np.mean(differences))
    error = float(np.sqrt((1 / count + 1 / (folds - 1)) * np.var(differences, ddof=1)))
    if not mean:
        return 0.0, 1.0
    t = mean / error if error else mean * np.inf
    return t, float(2 * stats.t.sf(abs(t), count - 1))


def check_groups(groups: Array) -> None:
    if (count := len(np.unique(groups))) < FOLDS:
        raise TooFewLabelsError(
            f"{FOLDS} folds need {FOLDS} groups of labelled pieces, and there are {count}"
        )


def compare_vectors(
    first: Array, second: Array, truth: Array, groups: Array, *, seed: int = 0
) -> TTest:
    """Train the paper's network on each, over the same folds, which keep each group whole."""
    check_groups(groups)
    rounds = []
    with progress.step("Comparing", REPEATS) as advance:
        for shuffle in range(seed, seed + REPEATS):
            folds = deal_folds(groups, truth.argmax(axis=1), FOLDS, shuffle)
            rounds.append([fold_accuracies(v, truth, folds, seed=shuffle) for v in (first, second)])
            advance(1)
    ones, others = np.concatenate(rounds, axis=1)
    return TTest(float(ones.mean()), float(others.mean()), *corrected_t_test(ones - others, FOLDS))
