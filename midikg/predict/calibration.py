"""From any classifier's scores to confidences, and to a threshold above which they are asserted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from midikg.io.arrays import Array

NEVER = 2.0
# No one asserted value may be wrong more than this many times as often as is allowed on average.
_WORST_RISK = 5


def ranked(scores: Array, width: int) -> tuple[Array, Array]:
    """Return the columns of each row's best scores, and those. Missing ones have the column -1."""
    best = np.argsort(-scores, axis=1, kind="stable")[:, :width]
    highest, lack = np.take_along_axis(scores, best, axis=1), ((0, 0), (0, width - best.shape[1]))
    return np.pad(best, lack, constant_values=-1), np.pad(highest, lack)


@dataclass(frozen=True)
class Calibration:
    """A softmax with one temperature, and then a logistic curve, both fitted on held-out scores.

    It reads the scores of so many `ranks`. A piece's `best` value and the `others` have a curve
    each: two slopes and an intercept.
    """

    sharpness: float
    best: Sequence[float]
    others: Sequence[float]
    ranks: int
    multi_valued: bool
    threshold: float = NEVER

    @classmethod
    def fit(cls, scores: Array, right: Array, *, multi_valued: bool = False) -> "Calibration":
        """`scores` are ranked, and from models that did not see these pieces."""
        sharpness = _sharpness(scores, right)
        # Two imagined pieces with no evidence, both missed, keep the curve from being flat and
        # sure of anything when every real piece was right.
        scores = np.vstack([scores, np.full((2, scores.shape[1]), scores.mean())])
        right, evidence = np.pad(right, ((0, 2), (0, 0))), _evidence(scores, scores, sharpness)
        best = _logistic(evidence[:, 0], right[:, 0])
        others = _logistic(evidence[:, 1:].reshape(-1, 2), right[:, 1:].ravel())
        return cls(sharpness, best, others, scores.shape[1], multi_valued)

    def confidences(self, scores: Array) -> Array:
        """Return the chance that each ranked value is right, if the piece is of a known class."""
        evidence = _evidence(scores, scores, self.sharpness)
        best, others = _curve(evidence[:, :1], self.best), _curve(evidence[:, 1:], self.others)
        if not self.multi_valued:
            others *= np.minimum((1 - best) / others.sum(axis=1, keepdims=True), 1)
        return np.minimum.accumulate(np.hstack([best, others]), axis=1).round(4)

    def outsiders(self, scores: Array, rivals: Array) -> Array:
        """Return the confidence of one lesser score for each row of ranked `rivals`."""
        return _curve(_evidence(scores[:, None], rivals, self.sharpness), self.others)[:, 0]


def _curve(evidence: Array, curve: Sequence[float]) -> Array:
    return special.expit(np.clip(evidence @ curve[:-1] + curve[-1], -9, 9))


def _logistic(evidence: Array, right: Array) -> list[float]:
    """Fit Platt's scaling, whose softened targets keep a few lucky pieces from giving certainty."""
    hits = right.sum()
    chance = np.where(right, (hits + 1) / (hits + 2), 1 / (len(right) - hits + 2))
    centre, spread = evidence.mean(axis=0), np.maximum(evidence.std(axis=0), 1e-3)
    inputs = np.column_stack([(evidence - centre) / spread, np.ones(len(right))])
    penalty = np.append(np.full(len(centre), 1 / 3), 0)

    def cost(curve: Array) -> tuple[float, Array]:
        logits = inputs @ curve
        softened = np.logaddexp(0, logits)
        value = softened.sum() - chance @ logits + penalty @ curve**2 / 2
        return value, (np.exp(logits - softened) - chance) @ inputs + penalty * curve

    # A higher score never lowers the confidence, whatever a few pieces suggest.
    bounds = [(0, None)] * len(centre) + [(None, None)]
    curve = optimize.minimize(cost, np.zeros(len(penalty)), jac=True, bounds=bounds).x
    slopes = curve[:-1] / spread
    return [*slopes.tolist(), float(curve[-1] - slopes @ centre)]


def _sharpness(scores: Array, right: Array) -> float:
    shares = right / np.maximum(right.sum(axis=1, keepdims=True), 1)
    unit = max(float(np.ptp(scores, axis=1).mean()), 1e-6)

    def loss(log: float) -> float:
        logs = special.log_softmax(scores * (math.exp(log) / unit), axis=1)
        return -float((shares * logs).sum(dtype=float))

    found = optimize.minimize_scalar(loss, bounds=(-2, 3), options={"xatol": 0.02})
    return math.exp(found.x) / unit


def _evidence(scores: Array, rivals: Array, sharpness: float) -> Array:
    total = special.logsumexp(rivals.astype(float) * sharpness, axis=1, keepdims=True)
    logs = scores.astype(float) * sharpness - total
    return np.stack([logs - np.log(np.maximum(-np.expm1(logs), 1e-12)), scores], axis=2)


def precision_threshold(confidences: Array, right: Array, precision: float) -> float:
    """Return the lowest confidence above which the held-out predictions reach `precision`.

    Either the share that was right does so with a standard error to spare, or the mean of that
    share and their confidence does, which one unlucky piece cannot upset. It takes enough of them
    to expect an error.
    """
    order = np.argsort(-confidences, kind="stable")
    confidences, counts = confidences[order], np.arange(1, len(order) + 1)
    share = right[order].cumsum() / counts
    margin = np.sqrt(share * (1 - share) / counts + 1 / (4 * counts**2))
    wilsons_bound = (share + 1 / (2 * counts) - margin) / (1 + 1 / counts)
    reached = np.maximum(wilsons_bound, (share + confidences.cumsum() / counts) / 2)
    enough = (reached >= precision - 1e-9) & (counts >= precision / (1 - precision) - 1e-6)
    enough &= np.diff(confidences, append=-1) < 0
    enough &= confidences >= max(1 - _WORST_RISK * (1 - precision), min(precision, 0.5))
    return float(confidences[enough][-1]) if enough.any() else NEVER


def calibration_error(confidences: Array, right: Array, bins: int = 10) -> float:
    """Return the expected calibration error over equal-width bins."""
    gaps = np.bincount(confidence_bins(confidences, bins), confidences - right)
    return float(np.abs(gaps).sum() / len(confidences))


def confidence_bins(confidences: Array, bins: int = 10) -> Array:
    return np.minimum(confidences * bins, bins - 1).astype(np.intp)
