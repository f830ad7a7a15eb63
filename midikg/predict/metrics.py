"""The result of a cross-validation, and the figures drawn from it. Shares run from 0 to 1."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

import numpy as np

from midikg.io.arrays import Array
from midikg.predict.calibration import calibration_error, confidence_bins
from midikg.predict.opinions import Guess
from midikg.reports import data_frame

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, slots=True)
class FoldOutcome:
    """One piece's out-of-fold predictions, best first. `majority` is the other folds' commonest."""

    piece: str
    fold: str
    truth: tuple[str, ...]
    predictions: tuple[Guess, ...]
    majority: str

    @property
    def best(self) -> Guess:
        return self.predictions[0]

    @property
    def right(self) -> bool:
        return self.best.value in self.truth


def _per_class(outcomes: Sequence[FoldOutcome]) -> dict[str, dict[str, float]]:
    stated = Counter(value for outcome in outcomes for value in outcome.truth)
    given = Counter(p.value for outcome in outcomes for p in outcome.predictions)
    hits = Counter(p.value for o in outcomes for p in o.predictions if p.value in o.truth)
    return {
        value: {
            "pieces": stated[value],
            "precision": hits[value] / max(given[value], 1),
            "recall": hits[value] / max(stated[value], 1),
            "f1": 2 * hits[value] / (stated[value] + given[value]),
        }
        for value in sorted(stated | given)
    }


def _macro_f1(outcomes: Sequence[FoldOutcome]) -> float:
    return fmean(scores["f1"] for scores in _per_class(outcomes).values())


@dataclass(frozen=True, repr=False)
class CrossValidation:
    """Accuracy and macro-F1 are over all pieces; their spread is between folds.

    A piece counts as right if its best value is one of its true values.
    """

    outcomes: tuple[FoldOutcome, ...]
    unseen: bool
    multi_valued: bool
    # Filtered MRR and Hits@k, from a method that ranks triples.
    ranks: dict[str, float] | None = None

    def __repr__(self) -> str:
        return f"<CrossValidation: accuracy {self.accuracy:.3f} on {len(self.outcomes)} pieces>"

    @cached_property
    def _best(self) -> tuple[Array, Array]:
        confidences = np.array([outcome.best.confidence for outcome in self.outcomes])
        return confidences, np.array([outcome.right for outcome in self.outcomes])

    @property
    def accuracy(self) -> float:
        return float(self._best[1].mean())

    @property
    def macro_f1(self) -> float:
        return _macro_f1(self.outcomes)

    @property
    def majority_baseline(self) -> float:
        return fmean(outcome.majority in outcome.truth for outcome in self.outcomes)

    @property
    def calibration_error(self) -> float:
        return calibration_error(*self._best)

    @property
    def coverage(self) -> float:
        """The share of pieces that get an asserted value."""
        return fmean(outcome.best.asserted for outcome in self.outcomes)

    @property
    def asserted_precision(self) -> float | None:
        right = [p.value in o.truth for o in self.outcomes for p in o.predictions if p.asserted]
        return fmean(right) if right else None

    def folds(self) -> list[dict[str, Any]]:
        members = defaultdict(list)
        for outcome in self.outcomes:
            members[outcome.fold].append(outcome)
        return [
            {
                "fold": name,
                "pieces": len(outcomes),
                "accuracy": fmean(outcome.right for outcome in outcomes),
                "macro_f1": _macro_f1(outcomes),
            }
            for name, outcomes in members.items()
        ]

    def precision_coverage(self) -> list[dict[str, float]]:
        """Return the precision of the most confident 5%, 10% and so on of the pieces."""
        confidences, right = self._best
        cuts = np.quantile(confidences, np.linspace(0.95, 0, 20), method="lower")
        return [
            {
                "threshold": cut,
                "coverage": float(np.mean(confidences >= cut)),
                "precision": float(right[confidences >= cut].mean()),
            }
            for cut in dict.fromkeys(cuts.tolist())
        ]

    def reliability(self) -> list[dict[str, float]]:
        confidences, right = self._best
        bins = confidence_bins(confidences)
        return [
            {
                "confidence": float(confidences[bins == number].mean()),
                "accuracy": float(right[bins == number].mean()),
                "pieces": int(np.sum(bins == number)),
            }
            for number in np.unique(bins)
        ]

    def confusion(self) -> list[dict[str, Any]]:
        """Return the cells in use, largest first. A miss counts under the first true value."""
        cells = Counter(
            (o.best.value if o.right else o.truth[0], o.best.value) for o in self.outcomes
        )
        return [
            {"true": true, "predicted": predicted, "pieces": count}
            for (true, predicted), count in cells.most_common()
        ]

    def to_frame(self) -> "pandas.DataFrame":
        """Return a pandas DataFrame with each piece's fold, its truth and its best prediction."""
        columns = "piece", "fold", "truth", "value", "confidence", "asserted", "right"
        rows = [
            (o.piece, o.fold, o.truth, o.best.value, o.best.confidence, o.best.asserted, o.right)
            for o in self.outcomes
        ]
        return data_frame(rows, columns=columns)

    def to_dict(self) -> dict[str, Any]:
        folds = self.folds()
        return {
            "accuracy": self.accuracy,
            "accuracy_std": stdev(fold["accuracy"] for fold in folds),
            "macro_f1": self.macro_f1,
            "macro_f1_std": stdev(fold["macro_f1"] for fold in folds),
            "majority_baseline": self.majority_baseline,
            "calibration_error": self.calibration_error,
            "coverage": self.coverage,
            "asserted_precision": self.asserted_precision,
            "ranks": self.ranks,
            "pieces": len(self.outcomes),
            "unseen": self.unseen,
            "multi_valued": self.multi_valued,
            "folds": folds,
            "classes": _per_class(self.outcomes),
            "precision_coverage": self.precision_coverage(),
            "reliability": self.reliability(),
            "confusion": self.confusion(),
        }
