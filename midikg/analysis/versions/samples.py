"""Small samples of a piece's patterns, as hashes. Two pieces draw the same lots for the same
pattern, so what they have in common shows in their samples."""

import numpy as np

from midikg.analysis.note_groups import scramble
from midikg.analysis.versions.figures import find_phrases
from midikg.analysis.versions.fingerprint import TOUCHES
from midikg.analysis.versions.lines import Pitched
from midikg.analysis.versions.model import VersionModel
from midikg.io.arrays import Array

_MELODY_FAVOUR, _MOST_REPEATS = 3, 6
_PROGRESSIONS = 40
_TRIADS = np.array(
    [
        np.roll(np.bincount([0, third, 7], [1.1, 1, 1], 12), root)
        for third in (4, 3)
        for root in range(12)
    ],
    np.float32,
).T


def sample_phrases(figures: Array, size: int, model: VersionModel) -> Array:
    hashes, starts = find_phrases(figures, model.rarity, model.surprise)
    favour = (1 + _MELODY_FAVOUR * figures["melody"][starts]).astype(np.uint64)
    return _draw(hashes, favour, size)


def sample_chords(chroma: Array) -> Array:
    """Sample runs of six changes of triad, which outlast a new melody or accompaniment."""
    triads = ((chroma[:-2] + chroma[1:-1] + chroma[2:]) @ _TRIADS).argmax(axis=1)
    triads = triads[1:][triads[1:] == triads[:-1]]
    changes = ((triads[1:] - triads[:-1]) % 12 * 2 + triads[1:] // 12)[triads[1:] != triads[:-1]]
    return _draw(_runs(changes, (1, 2, 2)), np.uint64(1), _PROGRESSIONS)


def _runs(values: Array, reaches: tuple[int, ...]) -> Array:
    """Hash each run of values that is one longer than the sum of the `reaches`."""
    for step, reach in enumerate(reaches):
        values = values[:-reach] * (1_000_003 + 2 * step) + values[reach:]
    return values.view(np.uint64)


def _draw(hashes: Array, favour: Array | np.uint64, size: int) -> Array:
    """Draw distinct hashes, with more lots for those that are favoured or that return."""
    entries = np.sort(scramble(hashes) >> 8 << 8 | favour)
    lasts = np.flatnonzero(np.diff(entries >> 8, append=np.uint64(0)))
    entries, repeats = entries[lasts], np.diff(lasts, prepend=-1).clip(max=_MOST_REPEATS)
    lots = (entries >> 8 & 0xFFFFFF) / ((entries & 0xFF) * np.sqrt(repeats))
    drawn = entries if len(lots) <= size else entries[np.argpartition(lots, size)[:size]]
    return np.sort((drawn >> 32).astype(np.uint32))


def sample_touches(notes: Pitched, chosen: Array) -> Array:
    """Hash the intervals, accents and articulation of every eight notes, and keep the least.

    These survive a change of key, tempo, volume or instrument, but not being played anew.
    """
    held = (notes.end_s - notes.onset_s)[chosen[:-1]] / (np.diff(notes.onset_s[chosen]) + 1e-9)
    accents: Array = np.sign(np.diff(notes.velocity[chosen].astype(np.int64))) + 1
    articulation = (held.clip(0, 2) * 5 + 0.37).astype(np.int64)
    intervals: Array = np.diff(notes.pitch[chosen].astype(np.int64))
    runs = _runs(intervals << 6 | accents << 4 | articulation, (1, 2, 4))
    hashes = np.sort((scramble(runs) >> 40).astype(np.uint32))
    return hashes[np.diff(hashes, prepend=~hashes[:1]) != 0][:TOUCHES]
