"""Training examples: a labelled file as it is, and reworked to teach what the labels lack."""

from dataclasses import dataclass, replace

import numpy as np

from midikg.predict.roles import BASS, DRUMS, HARMONY, MELODY, MELODY_SOLO, SOLO
from midikg.predict.roles.chords import Arrangement
from midikg.predict.roles.features import (
    SOUND_EFFECTS,
    UNSET,
    PartFeatures,
    describe,
    instrument_families,
)
from midikg.predict.roles.labels import UNLABELLED, LabelledFile

_FEWEST_NOTES = 10
_IMITATION_WEIGHT = 0.2


@dataclass(frozen=True, slots=True)
class Example:
    """One file. Each array has an entry for each part."""

    features: PartFeatures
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
    reworked = [imitate(notes, whole, chance) for imitate in (_reduce, _reduce, _notate, _notate)]
    return [whole, *filter(None, reworked), *_splice(notes, whole, chance)]


def _rework(notes: Arrangement, kept: np.ndarray, source: Example) -> Example:
    parts = np.unique(notes.part[kept])
    columns = (source.families, source.roles, source.weights, source.is_scrap, source.is_rival)
    return Example(describe(notes.select(kept)), *(column[parts] for column in columns))


def _splice(notes: Arrangement, whole: Example, chance: np.random.Generator) -> list[Example]:
    """Hand the solos to the busiest melody, which makes it a melody+solo: played, and typed in."""
    if MELODY not in whole.roles or SOLO not in whole.roles:
        return []
    lead = _busiest_melody(notes, whole)
    is_lead = np.arange(notes.part_count) == lead
    played = replace(notes, part=np.where(whole.roles[notes.part] == SOLO, lead, notes.part))
    typed = _flatten_dynamics(_quantise(played, 12), chance)
    source = replace(whole, roles=np.where(is_lead, MELODY_SOLO, whole.roles))
    unset = np.full_like(whole.families, UNSET)
    every_note = np.ones(len(notes.part), bool)
    return [
        _rework(played, every_note, replace(source, weights=is_lead * 1.0)),
        _rework(typed, every_note, replace(source, weights=is_lead * 0.5, families=unset)),
    ]


def _busiest_melody(notes: Arrangement, whole: Example) -> int:
    return int(np.argmax(np.bincount(notes.part) * (whole.roles == MELODY)))


def _reduce(notes: Arrangement, whole: Example, chance: np.random.Generator) -> Example | None:
    """Imitate a plainer file: fewer parts, and perhaps shorter or with flat dynamics."""
    parts = chance.random(notes.part_count) < chance.uniform(0.3, 1)
    if chance.random() < 0.3:
        notes = _flatten_dynamics(notes, chance)
    if chance.random() < 0.6:
        return _cut(notes, whole, parts, (0, np.inf), chance)
    length = notes.onset[-1] * chance.uniform(0.05, 0.6)
    start = chance.uniform(0, notes.onset[-1] - length)
    return _cut(notes, whole, parts, (start, start + length), chance)


def _notate(notes: Arrangement, whole: Example, chance: np.random.Generator) -> Example | None:
    """Imitate a tune typed in from a score: short, on the grid, legato, and alone or nearly so."""
    if MELODY not in whole.roles:
        return None
    lead = _busiest_melody(notes, whole)
    is_backing = np.isin(whole.roles, (HARMONY, BASS, DRUMS))
    parts = is_backing & (chance.random(notes.part_count) < chance.choice([0, 0.4, 0.8]))
    parts[lead] = True
    notes = _quantise(notes, 4)
    onset, length = notes.onset, notes.length
    sung = notes.part == lead
    attacks = np.append(np.unique(onset[sung]), onset[sung].max() + 1)
    length[sung] = np.minimum(attacks[attacks.searchsorted(onset[sung], "right")] - onset[sung], 4)
    # Scores often write in quarter notes what a sequence has in eighths.
    stretch = chance.choice([1, 2])
    notes = replace(notes, onset=onset * stretch, length=length * stretch)
    start = chance.choice(attacks[: len(attacks) * 2 // 3 + 1]) * stretch
    beats = start, start + 2 ** chance.uniform(4, 7.5)
    return _cut(_flatten_dynamics(notes, chance), whole, parts, beats, chance)


def _quantise(notes: Arrangement, steps_per_beat: int) -> Arrangement:
    onset, length = np.rint(notes.onset * steps_per_beat), np.rint(notes.length * steps_per_beat)
    return replace(notes, onset=onset / steps_per_beat, length=length.clip(1) / steps_per_beat)


def _flatten_dynamics(notes: Arrangement, chance: np.random.Generator) -> Arrangement:
    return replace(notes, velocity=np.full_like(notes.velocity, chance.integers(60, 128)))


def _cut(
    notes: Arrangement,
    whole: Example,
    parts: np.ndarray,
    beats: tuple[float, float],
    chance: np.random.Generator,
) -> Example | None:
    """Keep some parts over a range of beats, half of the time without their instruments."""
    start, end = beats[0] // 4 * 4, beats[1]
    kept = parts[notes.part] & (start <= notes.onset) & (notes.onset < end)
    if not kept.any():
        return None
    counts = np.bincount(notes.part[kept], minlength=notes.part_count)
    # Only the whole piece tells a solo from a theme.
    is_moot = np.isin(whole.roles, (SOLO, MELODY_SOLO)) & np.isfinite(end)
    source = replace(
        whole,
        families=np.full_like(whole.families, UNSET) if chance.random() < 0.5 else whole.families,
        weights=~is_moot * _IMITATION_WEIGHT,
        is_scrap=whole.is_scrap | (counts < _FEWEST_NOTES),
        is_rival=whole.is_rival & counts[whole.roles == MELODY].any(),
    )
    return _rework(replace(notes, onset=notes.onset - start), kept, source)
