"""The shipped role model as an analyser of a project's files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from midikg.midi.score import Score
from midikg.model.pieces import Roles
from midikg.predict.roles.model import model_name, model_parameters, predict_roles


def roles_of(score: Score) -> Roles:
    return Roles([replace(p, confidence=round(p.confidence, 4)) for p in predict_roles(score)])


def provenance() -> tuple[str, Mapping[str, Any]]:
    return model_name(), model_parameters()
