"""How well predicted roles agree with labelled ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from midikg.predict.roles import MELODY, MELODY_SOLO, ROLES
from midikg.predict.roles.labels import UNLABELLED, LabelledFile
from midikg.predict.roles.learning import Settings, assign_folds, cross_validate
from midikg.predict.roles.model import THRESHOLD, Classifier, shipped_model


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Shares run from 0 to 1, and are None where there is nothing to count."""

    files: int
    parts: int
    accuracy: float
    macro_f1: float
    """Over the roles that occur among the labels."""
    melody_first: float | None
    """The files where a labelled melody is likelier than any other part, labelled or not, to be
    the melody or melody+solo."""
    coverage: float
    """The labelled parts that get an asserted role."""
    asserted_accuracy: float | None
    f1: dict[str, float]
    confusion: dict[str, dict[str, int]]
    """Counts by labelled role, then by predicted role."""


def evaluate(
    files: Sequence[LabelledFile],
    settings: Settings | None = None,
    *,
    folds: int = 5,
    threshold: float = THRESHOLD,
) -> Evaluation:
    """Cross-validate a method, keeping each group of files in one fold."""
    fold_of = assign_folds(files, folds, settings.seed if settings else 0)
    return compare(files, cross_validate(files, fold_of, settings), threshold=threshold)


def evaluate_model(
    files: Sequence[LabelledFile], model: Classifier | None = None, *, threshold: float = THRESHOLD
) -> Evaluation:
    """Test a trained model, or the shipped one, on files that it was not trained on."""
    model = model or shipped_model()
    return compare(files, [model.confidences(file.score) for file in files], threshold=threshold)


def compare(
    files: Sequence[LabelledFile],
    confidences: Sequence[np.ndarray],
    *,
    threshold: float = THRESHOLD,
) -> Evaluation:
    """Score each file's `[part, role]` confidences against its labels."""
    roles = np.concatenate([file.roles for file in files])
    truth, guesses = roles[roles != UNLABELLED], np.vstack(confidences)[roles != UNLABELLED]
    predicted, asserted = guesses.argmax(axis=1), guesses.max(axis=1) >= threshold
    confusion = np.zeros((len(ROLES), len(ROLES)), int)
    np.add.at(confusion, (truth, predicted), 1)
    f1 = {
        ROLES[role]: float(2 * confusion[role, role] / (confusion[role] + confusion[:, role]).sum())
        for role in np.unique(truth)
    }
    melody_first = [
        file.roles[each[:, [MELODY, MELODY_SOLO]].sum(axis=1).argmax()] in (MELODY, MELODY_SOLO)
        for file, each in zip(files, confidences, strict=True)
        if MELODY in file.roles or MELODY_SOLO in file.roles
    ]
    return Evaluation(
        files=len(files),
        parts=len(truth),
        accuracy=float(np.mean(predicted == truth)),
        macro_f1=sum(f1.values()) / len(f1),
        melody_first=float(np.mean(melody_first)) if melody_first else None,
        coverage=float(asserted.mean()),
        asserted_accuracy=float(np.mean((predicted == truth)[asserted])) if any(asserted) else None,
        f1=f1,
        confusion={
            role: dict(zip(ROLES, row, strict=True))
            for role, row in zip(ROLES, confusion.tolist(), strict=True)
        },
    )
