"""Training examples: a labelled file as it is, and reworked to teach what the labels lack."""

from dataclasses import dataclass, replace

import numpy as np

from midikg.predict.roles import MELODY, MELODY_SOLO, SOLO
from midikg.predict.roles.chords import Arrangement
from midikg.predict.roles.features import (
    SOUND_EFFECTS,
    UNSET,
    Features,
    describe,
    instrument_families,
)
from midikg.predict.roles.labels import UNLABELLED, LabelledFile

_FEWEST_NOTES = 10
_REDUCTIONS = 2
_REDUCTION_WEIGHT = 0.2


@dataclass(frozen=True, slots=True)
class Example:
    """One file. Each array has an entry for each part."""

    features: Features
    families: np.ndarray
    roles: np.ndarray
    weights: np.ndarray
    is_scrap: np.ndarray
    """A sound effect or only a few notes, which is too little to have a role."""
    is_rival: np.ndarray
    """Unlabelled, while another part is labelled as the melody."""


def make_examples(file: LabelledFile, seed: int) -> list[Example]:
    """Return the file itself, then its reworkings, which are for training only."""
    notes = Arrangement.from_score(file.score)
    families, roles = instrument_families(file.score), file.roles
    unlabelled = roles == UNLABELLED
    whole = Example(
        describe(notes),
        families,
        roles,
        np.ones(len(roles)),
        unlabelled & ((np.bincount(notes.part) < _FEWEST_NOTES) | (families == SOUND_EFFECTS)),
        unlabelled & (roles == MELODY).any(),
    )
    chance = np.random.default_rng([seed, int(file.score.md5, 16)])
    reworked = [_reduce(notes, whole, chance) for _ in range(_REDUCTIONS)]
    return [whole, *filter(None, [*reworked, _splice(notes, whole)])]


def _rework(notes: Arrangement, kept: np.ndarray, source: Example) -> Example:
    parts = np.unique(notes.part[kept])
    columns = (source.families, source.roles, source.weights, source.is_scrap, source.is_rival)
    return Example(describe(notes.select(kept)), *(column[parts] for column in columns))


def _splice(notes: Arrangement, whole: Example) -> Example | None:
    """Hand the solos to the busiest melody, which makes it a melody+solo."""
    is_melody, is_solo = whole.roles == MELODY, whole.roles == SOLO
    if not (is_melody.any() and is_solo.any()):
        return None
    lead = np.arange(notes.part_count) == np.argmax(np.bincount(notes.part) * is_melody)
    part = np.where(is_solo[notes.part], np.argmax(lead), notes.part)
    source = replace(whole, roles=np.where(lead, MELODY_SOLO, whole.roles), weights=lead * 1.0)
    return _rework(replace(notes, part=part), np.ones(len(part), bool), source)


def _reduce(notes: Arrangement, whole: Example, chance: np.random.Generator) -> Example | None:
    """Imitate a plainer file: fewer parts, and perhaps shorter, flat or without instruments."""
    kept = (chance.random(notes.part_count) < chance.uniform(0.3, 1))[notes.part]
    weights = np.full(notes.part_count, _REDUCTION_WEIGHT)
    is_scrap = whole.is_scrap
    if chance.random() < 0.4:
        length = notes.onset[-1] * chance.uniform(0.05, 0.6)
        start = chance.uniform(0, notes.onset[-1] - length) // 4 * 4
        kept &= (start <= notes.onset) & (notes.onset < start + length)
        notes = replace(notes, onset=notes.onset - start)
        # Only the whole piece tells a solo from a theme.
        weights[np.isin(whole.roles, (SOLO, MELODY_SOLO))] = 0
        is_scrap = is_scrap | (
            np.bincount(notes.part[kept], minlength=len(weights)) < _FEWEST_NOTES
        )
    if chance.random() < 0.3:
        notes = replace(notes, velocity=np.full_like(notes.velocity, chance.integers(60, 128)))
    families = np.full_like(whole.families, UNSET) if chance.random() < 0.5 else whole.families
    melody_stays = (whole.roles[notes.part[kept]] == MELODY).any()
    source = replace(
        whole,
        families=families,
        weights=weights,
        is_scrap=is_scrap,
        is_rival=whole.is_rival & melody_stays,
    )
    return _rework(notes, kept, source) if kept.any() else None
