"""From any classifier's scores to confidences, and to a threshold above which they are asserted."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from midikg.io.arrays import Array

# Of the pieces of a class that the labels never name, at most this share is given a value.
STRANGER_RATE = 0.08
# Of a multi-valued target, a piece's so many best values are considered.
MAX_VALUES_PER_PIECE = 30
NEVER = 2.0


@dataclass(frozen=True, slots=True)
class Prediction:
    """`confidence` estimates the chance that `value` is right for `piece`."""

    piece: str
    value: str
    confidence: float
    asserted: bool


@dataclass(frozen=True)
class Calibration:
    """A softmax with one temperature, and then a logistic curve, both fitted out of fold.

    `gate` is a second curve, which tells pieces of known classes from strangers. It also weighs
    the `typical` score of the class, since members of a close-knit class score far above
    look-alikes. Both curves are slopes followed by an intercept.
    """

    multi_valued: bool
    sharpness: float
    curve: Sequence[float]
    threshold: float = NEVER
    typical: Sequence[float] = ()
    gate: Sequence[float] = ()

    @classmethod
    def fit(cls, scores: Array, truth: Array, *, multi_valued: bool = False) -> "Calibration":
        """`scores` must come from models that did not see these pieces; `truth` is 0 or 1."""
        sharpness = _sharpness(scores, truth)
        # Two imagined pieces with no evidence, both missed, keep the curve from being flat and
        # sure of anything when every real piece was right.
        scores = np.vstack([scores, np.tile(truth.mean(axis=0), (2, 1))])
        truth = np.pad(truth, ((0, 2), (0, 0)))
        best, evidence = _evidence(scores, sharpness, multi_valued)
        right = np.take_along_axis(truth, best, axis=1).ravel() > 0
        return cls(multi_valued, sharpness, _logistic(evidence.reshape(len(right), -1), right))

    def doubting(self, scores: Array, truth: Array, strangers: Array) -> "Calibration":
        """Add the gate, given also scores from models that never met the pieces' own class."""
        totals, sizes = (scores * truth).sum(axis=0, dtype=float), truth.sum(axis=0)
        # A small class leans on the mean of all.
        typical = (totals + 3 * totals.sum() / sizes.sum()) / (sizes + 3)
        known, unknown = (self._signs(rows, typical) for rows in (scores, strangers))
        right = truth[np.arange(len(truth)), scores.argmax(axis=1)] > 0
        *slopes, _ = _logistic(np.vstack([known, unknown]), np.pad(right, (0, len(unknown))))
        bar = np.quantile(unknown @ slopes, 1 - STRANGER_RATE, method="higher") + 1e-6
        return replace(self, typical=typical.tolist(), gate=[*slopes, -float(bar)])

    def _signs(self, scores: Array, typical: Array) -> Array:
        best, evidence = _evidence(scores, self.sharpness, multi_valued=False)
        return np.hstack([evidence[:, 0], typical[best]])

    def familiar(self, scores: Array) -> Array:
        """Return whether each piece seems to belong to a class that the labels name."""
        if not self.gate:
            return np.ones(len(scores), np.bool_)
        return self._signs(scores, np.array(self.typical)) @ self.gate[:-1] + self.gate[-1] > 0

    def confidences(self, scores: Array) -> tuple[Array, Array]:
        """Return each piece's candidate columns, best first, and their confidences."""
        best, evidence = _evidence(scores, self.sharpness, self.multi_valued)
        logits = np.clip(evidence @ self.curve[:-1] + self.curve[-1], -9, 9)
        confidences = (1 / (1 + np.exp(-logits))).round(4)
        return best, np.minimum.accumulate(confidences, axis=1)

    def predictions(
        self, pieces: Sequence[str], values: Sequence[str], scores: Array
    ) -> Iterator[Prediction]:
        """Yield each piece's best value, and any others that are more likely right than wrong."""
        best, confidences = self.confidences(scores)
        shown = confidences >= min(0.5, self.threshold)
        shown[:, 0] = True
        asserted = (confidences >= self.threshold) & self.familiar(scores)[:, None]
        for row, rank in np.argwhere(shown).tolist():
            confidence = float(confidences[row, rank])
            value = values[best[row, rank]]
            yield Prediction(pieces[row], value, confidence, bool(asserted[row, rank]))


def _logistic(evidence: Array, right: Array) -> list[float]:
    """Fit Platt's scaling, whose softened targets keep a few lucky pieces from giving certainty."""
    from scipy.optimize import minimize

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

    curve = minimize(cost, np.zeros(len(penalty)), jac=True, method="L-BFGS-B").x
    slopes = curve[:-1] / spread
    return [*slopes.tolist(), float(curve[-1] - slopes @ centre)]


def _log_softmax(scores: Array) -> Array:
    scores = scores - scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def _sharpness(scores: Array, truth: Array) -> float:
    from scipy.optimize import minimize_scalar

    shares = truth / np.maximum(truth.sum(axis=1, keepdims=True), 1)
    unit = max(float(np.ptp(scores, axis=1).mean()), 1e-6)

    def loss(log: float) -> float:
        return -float((shares * _log_softmax(scores * (math.exp(log) / unit))).sum(dtype=float))

    return math.exp(minimize_scalar(loss, bounds=(-2, 3), options={"xatol": 0.02}).x) / unit


def _evidence(scores: Array, sharpness: float, multi_valued: bool) -> tuple[Array, Array]:
    best = np.argsort(-scores, axis=1, kind="stable")[
        :, : MAX_VALUES_PER_PIECE if multi_valued else 1
    ]
    logs = np.take_along_axis(_log_softmax(scores.astype(float) * sharpness), best, axis=1)
    odds = logs - np.log(np.maximum(-np.expm1(logs), 1e-12))
    return best, np.stack([odds, np.take_along_axis(scores, best, axis=1)], axis=2)


def precision_threshold(confidences: Array, right: Array, precision: float) -> float:
    """Return the lowest confidence above which `precision` holds with a standard error to spare."""
    order = np.argsort(-confidences, kind="stable")
    confidences, counts = confidences[order], np.arange(1, len(order) + 1)
    share = right[order].cumsum() / counts
    # Wilson's lower bound, at one standard error.
    margin = np.sqrt(share * (1 - share) / counts + 1 / (4 * counts**2))
    lower = (share + 1 / (2 * counts) - margin) / (1 + 1 / counts)
    last_of_ties = np.diff(confidences, append=-1) < 0
    enough = (lower >= precision - 1e-9) & last_of_ties & (confidences >= min(precision, 0.5))
    return float(confidences[enough][-1]) if enough.any() else NEVER


def calibration_error(confidences: Array, right: Array, bins: int = 10) -> float:
    """Return the expected calibration error over equal-width bins."""
    gaps = np.bincount(confidence_bins(confidences, bins), confidences - right)
    return float(np.abs(gaps).sum() / len(confidences))


def confidence_bins(confidences: Array, bins: int = 10) -> Array:
    return np.minimum(confidences * bins, bins - 1).astype(np.intp)
