"""Predict the role of every part of a file."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from midikg.io.arrays import load_arrays, save_arrays
from midikg.midi.score import Score
from midikg.predict.roles import MELODY, MELODY_SOLO, ROLES, SOLO
from midikg.predict.roles.chords import Arrangement, part_places
from midikg.predict.roles.features import (
    Features,
    alone,
    among_others,
    describe,
    instrument_families,
)
from midikg.predict.roles.network import Network
from midikg.predict.roles.relations import DOUBLED

SHIPPED_WEIGHTS = Path(__file__).with_name("shipped.model")
FILE_KIND = "role model, version 1"
THRESHOLD = 0.7
# A lead this much of which a likelier lead plays too is a doubling of it.
_DOUBLING_SHARE = 0.9


@dataclass(frozen=True, slots=True)
class PartRole:
    """The likeliest role of one channel of one track, both counted from 0.

    `confidence` also allows that the part has none of the six roles.
    """

    track: int
    channel: int
    role: str
    confidence: float
    asserted: bool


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


class Stage(NamedTuple):
    """One network for which role a part has, and one for whether it has any."""

    role: Network
    has_role: Network

    def judge(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the confidences, and the guesses that the next stage compares parts by."""
        roles = self.role.probabilities(rows)
        confidences = roles * self.has_role.probabilities(rows)[:, 1:]
        # A second voice is no rival to the melody, but any accompaniment is accompaniment.
        roles[:, _LEADS] = confidences[:, _LEADS]
        return confidences, roles


_LEADS = [MELODY, SOLO, MELODY_SOLO]


@dataclass(frozen=True, slots=True)
class RoleModel:
    """The first stage judges each part alone; each later one, among the others."""

    stages: tuple[Stage, ...]
    parameters: Mapping[str, Any]

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {
            f"{depth}.{question}.{name}": array
            for depth, stage in enumerate(self.stages)
            for question, network in stage._asdict().items()
            for name, array in network._asdict().items()
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], parameters: Mapping[str, Any]
    ) -> "RoleModel":
        def network(depth: int, question: str) -> Network:
            return Network(*(arrays[f"{depth}.{question}.{name}"] for name in Network._fields))

        stages = (
            Stage(*(network(depth, question) for question in Stage._fields))
            for depth in range(parameters["stages"])
        )
        return cls(tuple(stages), parameters)

    def confidences(self, score: Score) -> np.ndarray:
        return self.judge(describe(Arrangement.from_score(score)), instrument_families(score))

    def judge(self, features: Features, families: np.ndarray) -> np.ndarray:
        """Return `[part, role]` for a file that is already measured."""
        own = alone(features, None if self.parameters["notes_only"] else families)
        confidences, guesses = self.stages[0].judge(own)
        for stage in self.stages[1:]:
            confidences, guesses = stage.judge(np.hstack([own, among_others(features, guesses)]))
        confidences[_doublings(features, confidences)] /= 2
        return confidences


def _doublings(features: Features, confidences: np.ndarray) -> np.ndarray:
    is_lead = np.isin(confidences.argmax(axis=1), _LEADS)
    rank = np.argsort(np.argsort(-confidences.max(axis=1).round(4), kind="stable"))
    outranked = is_lead[features.partners] & (rank[features.partners] < rank[:, None])
    copies = features.relations[:, :, DOUBLED] >= _DOUBLING_SHARE
    return is_lead & (outranked & copies).any(axis=1)


def predict_roles(
    score: Score, model: Classifier | None = None, *, threshold: float = THRESHOLD
) -> list[PartRole]:
    """Return the best role of each of `score.parts`, asserted from `threshold` up.

    Names and text are never read. Without a `model`, the shipped one is used.
    """
    if not len(score.notes):
        return []
    confidences = (model or shipped_model()).confidences(score)
    best = (round(value, 4) for value in confidences.max(axis=1).tolist())
    return [
        PartRole(track, channel, ROLES[role], confidence, confidence >= threshold)
        for (track, channel), role, confidence in zip(
            part_places(score), confidences.argmax(axis=1), best, strict=True
        )
    ]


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
    parameters, arrays = load_arrays(path, FILE_KIND)
    return RoleModel.from_arrays(arrays, parameters)
