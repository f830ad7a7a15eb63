"""Predict the role of every part of a file."""

import hashlib
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from midikg.errors import InputError, ProjectError
from midikg.io.arrays import load_arrays, save_arrays
from midikg.midi.score import Score
from midikg.model.pieces import PartRole
from midikg.predict.roles import ROLES
from midikg.predict.roles.chords import part_places
from midikg.predict.roles.paper import PaperModel
from midikg.predict.roles.stages import RoleModel
from midikg.reports import Rows

SHIPPED_WEIGHTS = Path(__file__).with_name("shipped.model")
# Raise the version whenever the features change, so that older models are refused.
FILE_KIND = "role model, version 1"
THRESHOLD = 0.6


class Classifier(Protocol):
    """The default model, or one of the paper's."""

    @property
    def parameters(self) -> Mapping[str, Any]:
        """How it was trained, as JSON."""

    @property
    def arrays(self) -> Mapping[str, np.ndarray]:
        """What it learned."""

    def confidences(self, score: Score) -> np.ndarray:
        """Return `[part, role]` for a score that has notes."""


def predict_roles(
    score: Score, model: Classifier | None = None, *, threshold: float = THRESHOLD
) -> Rows[PartRole]:
    """Return the best role of each of `score.parts`, asserted from `threshold` up.

    Names and text are never read. Without a `model`, the shipped one is used.
    """
    if not len(score.notes):
        return Rows(PartRole)
    confidences = (model or shipped_model()).confidences(score)
    best = (round(value, 4) for value in confidences.max(axis=1).tolist())
    parts = [
        PartRole(track, channel, ROLES[role], confidence, confidence >= threshold)
        for (track, channel), role, confidence in zip(
            part_places(score), confidences.argmax(axis=1), best, strict=True
        )
    ]
    return Rows(PartRole, parts)


@cache
def shipped_model() -> Classifier:
    """Return the model that comes with the package."""
    return load_model(SHIPPED_WEIGHTS)


def model_name(model: Classifier | None = None) -> str:
    """Return a name for provenance that changes whenever the weights do."""
    model = model or shipped_model()
    digest = hashlib.sha256()
    for array in model.arrays.values():
        digest.update(array.tobytes())
    return f"roles-{model.parameters['method']}-{digest.hexdigest()[:12]}"


def model_parameters(model: Classifier | None = None) -> dict[str, Any]:
    """Return how a model was trained, and the default threshold, for provenance."""
    return {**(model or shipped_model()).parameters, "threshold": THRESHOLD}


def save_model(model: Classifier, path: str | os.PathLike[str]) -> None:
    save_arrays(path, FILE_KIND, model.parameters, model.arrays)


def load_model(path: str | os.PathLike[str]) -> Classifier:
    """Read what `save_model` wrote. The file holds only numbers and JSON, and runs no code."""
    try:
        parameters, arrays = load_arrays(path, FILE_KIND)
        kind = RoleModel if parameters["method"] == "default" else PaperModel
        return kind.from_arrays(arrays, parameters)
    except ProjectError as error:
        raise InputError(str(error)) from error
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} is not a whole role model; train it again") from error
