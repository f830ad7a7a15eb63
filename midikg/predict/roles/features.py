"""The inputs of the default model: a part alone, then among the others."""

from dataclasses import dataclass

import numpy as np

from midikg.midi.score import Score
from midikg.predict.roles import BASS, DRUMS, HARMONY, MELODY, MELODY_SOLO, ROLES, SOLO
from midikg.predict.roles.chords import Arrangement, group_chords
from midikg.predict.roles.profile import profile_parts
from midikg.predict.roles.relations import relate_parts

# The first program of each General MIDI family. Guitars and strings are split, since an
# overdriven guitar or a choir is used quite unlike the rest of its family.
_FAMILY_STARTS = (
    0,
    1,
    8,
    16,
    20,
    24,
    29,
    32,
    40,
    44,
    52,
    55,
    61,
    64,
    72,
    80,
    88,
    96,
    104,
    112,
    120,
)
_FAMILY = np.searchsorted(_FAMILY_STARTS, np.arange(128), side="right") - 1
DRUM_KIT = len(_FAMILY_STARTS)
SOUND_EFFECTS = DRUM_KIT - 1
# What a file that sets no program and uses no drum channel gives every part.
UNSET = 0

# A part is compared with the likely leads, harmony and pitched parts in every respect, and
# with the likely solos, basses and drums in timing alone.
_KINDS = (
    (MELODY, MELODY_SOLO),
    (MELODY, SOLO, MELODY_SOLO, HARMONY, BASS),
    (HARMONY,),
    (SOLO,),
    (BASS,),
    (DRUMS,),
)
_KIND_OF_ROLE = np.array([[role in kind for kind in _KINDS] for role in range(len(ROLES))], "f4")


@dataclass(frozen=True, slots=True)
class PartFeatures:
    """What the notes say about each part of one file."""

    own: np.ndarray
    partners: np.ndarray
    relations: np.ndarray
    """`[part, partner, relation]`, each a share of the part's chords."""
    contrasts: np.ndarray
    """`[part, partner, measure]`, the part's value less the partner's."""


def describe(notes: Arrangement) -> PartFeatures:
    """Measure every part, alone and against the others."""
    chords = group_chords(notes)
    own, headline = profile_parts(notes, chords)
    partners, relations = relate_parts(chords)
    return PartFeatures(own, partners, relations, headline[:, None] - headline[partners])


def instrument_families(score: Score) -> np.ndarray:
    """Return the family that plays most of each part's notes, or `DRUM_KIT`."""
    notes, width = score.notes, DRUM_KIT + 1
    family = _FAMILY.take(notes.program)
    family[notes.is_drum] = DRUM_KIT
    counts = np.bincount(notes.part * width + family, minlength=(notes.part.max() + 1) * width)
    return counts.reshape(-1, width).argmax(axis=1)


def alone(features: PartFeatures, families: np.ndarray | None) -> np.ndarray:
    """Return each part's own row, with its instrument family if families are given."""
    if families is None:
        return features.own
    return np.hstack([features.own, np.eye(DRUM_KIT + 1, dtype=np.float32)[families]])


def among_others(features: PartFeatures, guesses: np.ndarray) -> np.ndarray:
    """Compare each part with the other parts of each kind, given a guess at every role."""
    count = len(guesses)
    is_other = np.arange(count)[:, None] != features.partners
    weights = (guesses[features.partners] @ _KIND_OF_ROLE).T * is_other[:, None, :]
    totals = weights.sum(axis=2)
    shares = weights / (totals[:, :, None] + 0.1)
    related = shares @ features.relations
    closest = (weights[:, :2, None] * features.relations.transpose(0, 2, 1)[:, None]).max(axis=3)
    blocks = (
        np.log1p(totals),
        weights.max(axis=2),
        related[:, :3],
        related[:, 3:, :5],
        shares[:, :3] @ features.contrasts,
        closest,
    )
    return np.hstack([block.reshape(count, -1) for block in blocks])
