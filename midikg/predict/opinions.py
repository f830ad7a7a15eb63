"""What a model makes of each piece, and which of that is asserted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from midikg.io.arrays import Array
from midikg.predict.calibration import Calibration, calibration_error, precision_threshold
from midikg.predict.targets import Targets


@dataclass(frozen=True, slots=True)
class Candidate:
    """`confidence` is the chance that `value` is right, if the piece is of a class with labels.

    `score` is the classifier's own: near 1 for yes, and near 0 for no.
    """

    value: str
    confidence: float
    score: float


class Guess(NamedTuple):
    """`confidence` is the chance that `value` is right for `piece`, stranger or not."""

    piece: str
    value: str
    confidence: float
    asserted: bool


@dataclass(frozen=True, slots=True)
class Opinion:
    """What the music says of a piece. A labelled one is judged without its group's labels.

    `candidates` are its best few values, and `stated` its own, if it has any. `familiarity` is the
    chance that it is of a class that the labels name, and `familiar` says that it passed that test.
    """

    piece: str
    candidates: tuple[Candidate, ...]
    stated: tuple[Candidate, ...]
    familiarity: float
    familiar: bool

    def guesses(self, calibration: Calibration, rejected: Collection[str] = ()) -> Iterator[Guess]:
        """Yield the best value, and any others that are more likely right than wrong.

        The model was wrong once about a piece with `rejected` values, so it only suggests more.
        """
        left = [it for it in self.candidates if it.value not in rejected]
        lost = sum(it.confidence for it in self.candidates if it.value in rejected)
        # A rejection is also a sign that the piece has none of the values, so little is passed on.
        scale = self.familiarity / (1 if calibration.multi_valued else max(1 - lost, 0.25))
        for rank, candidate in enumerate(left):
            value, confidence = candidate.value, candidate.confidence
            is_sure = confidence >= calibration.threshold and self.familiar and not rejected
            if not rank or (calibration.multi_valued and (is_sure or confidence >= 0.5)):
                yield Guess(self.piece, value, round(min(confidence * scale, 1), 4), is_sure)


class OpinionTable(NamedTuple):
    """A row for each of `pieces`. `columns` number the target's values, with -1 for none."""

    pieces: Array
    columns: Array
    scores: Array
    confidences: Array
    familiarity: Array
    familiar: Array

    def take(self, rows: Array) -> "OpinionTable":
        return OpinionTable(*(column[rows] for column in self))

    def opinion(self, row: int, values: Sequence[str]) -> Opinion:
        ranks = zip(
            *(it[row].tolist() for it in (self.columns, self.confidences, self.scores)), strict=True
        )
        candidates = tuple(
            Candidate(values[column], round(confidence, 4), round(score, 4))
            for column, confidence, score in ranks
            if column >= 0
        )
        familiarity, familiar = round(self.familiarity[row].item(), 4), self.familiar[row].item()
        return Opinion(self.pieces[row].decode(), candidates, (), familiarity, familiar)


@dataclass(frozen=True)
class Reliability:
    """How a model did on its labelled pieces, held out. `note` says why it asserts nothing."""

    labelled: int
    accuracy: float
    majority_baseline: float
    calibration_error: float
    coverage: float
    note: str

    @property
    def beats_baseline(self) -> bool:
        """Whether it is right more often than the commonest value, by a standard error."""
        share = self.majority_baseline
        return self.accuracy > share + (share * (1 - share) / self.labelled) ** 0.5


def ranks_considered(targets: Targets) -> int:
    """Return how many of a piece's best values take part in its confidences."""
    return min(len(targets.values), 30 if targets.multi_valued else 12)


def calibrate(
    targets: Targets, columns: Array, scores: Array, familiar: Array, precision: float
) -> tuple[Calibration, Reliability]:
    """Fit confidences and a threshold to the labelled pieces' ranked, held-out scores."""
    right, multi_valued = targets.holds(columns), targets.multi_valued
    calibration = Calibration.fit(scores, right, multi_valued=multi_valued)
    confidences, offered = calibration.confidences(scores), slice(None if multi_valued else 1)
    threshold = precision_threshold(
        confidences[:, offered].ravel(), right[:, offered].ravel(), precision
    )
    accuracy, baseline = float(right[:, 0].mean()), float(targets.truth.mean(axis=0).max())
    coverage = float(np.mean((confidences[:, 0] >= threshold) & familiar))
    obstacle = _obstacle(len(right), accuracy > baseline, precision)
    error = calibration_error(confidences[:, 0], right[:, 0])
    note = "" if coverage else f"{obstacle}, so nothing is asserted"
    record = Reliability(len(right), round(accuracy, 4), baseline, error, coverage, note)
    return replace(calibration, threshold=threshold), record


def _obstacle(pieces: int, learned: bool, precision: float) -> str:
    needed, promise = precision / (1 - precision), f"{100 * precision:g}% precision"
    if pieces >= needed and not learned:
        return "with each group held out, it does no better than naming the commonest value"
    if pieces < 5 * needed:
        return f"{pieces} labelled pieces are too few to show {promise}"
    return f"no confidence is high enough for {promise}"
