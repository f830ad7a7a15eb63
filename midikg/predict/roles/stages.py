"""The default model: each part is judged alone, and then again among the others."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

import numpy as np

from midikg.midi.score import Score
from midikg.predict.roles import DRUMS, HARMONY, MELODY, MELODY_SOLO, ROLES, SOLO
from midikg.predict.roles.chords import MAX_PARTS, Arrangement
from midikg.predict.roles.features import (
    PartFeatures,
    alone,
    among_others,
    describe,
    instrument_families,
)
from midikg.predict.roles.network import Network
from midikg.predict.roles.profile import MEAN_SIZE, TOP
from midikg.predict.roles.relations import DOUBLED, DOUBLING_SHARE
from midikg.predict.roles.trees import Trees

_IS_LEAD = np.isin(np.arange(len(ROLES)), (MELODY, SOLO, MELODY_SOLO))
_TREE_SAY = 0.35
# The mean number of notes that a part strikes together, if it is a single voice.
_ONE_VOICE = 1.1


def first_guesses(role: Network, has_role: Network, own: np.ndarray) -> np.ndarray:
    """Return the roles that the second stage takes a part's neighbours to have.

    A second voice is no rival to the melody, but any accompaniment is accompaniment.
    """
    return role.probabilities(own) * np.where(_IS_LEAD, has_role.probabilities(own)[:, 1:], 1)


@dataclass(frozen=True, slots=True)
class RoleModel:
    """Each stage asks which role a part has, and whether it has any of the six."""

    first_role: Network
    first_has_role: Network
    role: Network
    role_trees: Trees
    has_role: Network
    parameters: Mapping[str, Any]

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {
            f"{learner}.{name}": array
            for learner in _LEARNERS
            for name, array in getattr(self, learner)._asdict().items()
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], parameters: Mapping[str, Any]
    ) -> "RoleModel":
        learners = {
            learner: kind(*(arrays[f"{learner}.{name}"] for name in kind._fields))
            for learner, kind in _LEARNERS.items()
        }
        return cls(**learners, parameters=parameters)

    def confidences(self, score: Score) -> np.ndarray:
        notes, families = Arrangement.from_score(score), instrument_families(score)
        if notes.part_count <= MAX_PARTS:
            return self.judge(describe(notes), families)
        # Only the busiest parts are judged; the rest get the commonest role, with no confidence.
        judged = np.sort(np.argsort(-np.bincount(notes.part), kind="stable")[:MAX_PARTS])
        busiest = describe(notes.select(np.isin(notes.part, judged)))
        confidences = np.zeros((notes.part_count, len(ROLES)))
        confidences[:, HARMONY] = 1e-9
        confidences[judged] = self.judge(busiest, families[judged])
        return confidences

    def judge(self, features: PartFeatures, families: np.ndarray) -> np.ndarray:
        """Return `[part, role]` for a file that is already measured."""
        own = alone(features, None if self.parameters["notes_only"] else families)
        guesses = first_guesses(self.first_role, self.first_has_role, own)
        rows = np.hstack([own, among_others(features, guesses)])
        odds = self.role.probabilities(rows) ** (1 - _TREE_SAY)
        odds *= self.role_trees.probabilities(rows) ** _TREE_SAY
        confidences = odds / odds.sum(axis=1, keepdims=True)
        confidences *= self.has_role.probabilities(rows)[:, 1:]
        confidences[_doublings(features, confidences)] /= 2
        if self.parameters.get("learned_from_bands", True):
            confidences[_unlike_a_band(features, confidences)] /= 2
        return confidences


_LEARNERS = {name: kind for name, kind in get_type_hints(RoleModel).items() if name != "parameters"}


def _unlike_a_band(features: PartFeatures, confidences: np.ndarray) -> np.ndarray:
    """Find the guesses that do not carry over to music without drums, such as a piano piece.

    Its runs are no solos, and where nothing else leads, its highest part accompanies nothing.
    Among single voices, as in a chorale, any looks like a melody, and the highest mostly is.
    """
    roles, is_likely = confidences.argmax(axis=1), confidences.max(axis=1) > 0.5
    if (is_likely & (roles == DRUMS)).any():
        return np.zeros(len(roles), bool)
    is_highest = (features.contrasts[:, :, TOP] >= 0).all(axis=1)
    lacks_melody = not (is_likely & (roles == MELODY)).any()
    is_inner_voice = ~is_highest & (features.own[:, MEAN_SIZE] < _ONE_VOICE).all()
    return (
        np.isin(roles, (SOLO, MELODY_SOLO))
        | (is_highest & lacks_melody & (roles == HARMONY))
        | (is_inner_voice & (roles == MELODY))
    )


def _doublings(features: PartFeatures, confidences: np.ndarray) -> np.ndarray:
    """Find the leads that play what a likelier lead plays. Of equals, the first is the likelier."""
    is_lead = _IS_LEAD[confidences.argmax(axis=1)]
    rank = (-confidences.max(axis=1).round(4)).argsort(kind="stable").argsort()
    outranked = is_lead[features.partners] & (rank[features.partners] < rank[:, None])
    copies = features.relations[:, :, DOUBLED] >= DOUBLING_SHARE
    return is_lead & (outranked & copies).any(axis=1)
