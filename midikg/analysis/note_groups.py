"""MIDI2vec's note groups: the notes that start together, with a duration and a velocity class.

A group is a row of three 64-bit words: the pitches below 64 as bits, the pitches from 64 up, and
the duration class times 256 plus the velocity class.
"""

from typing import TYPE_CHECKING

import numpy as np

from midikg.io.arrays import Array

if TYPE_CHECKING:
    from midikg.midi.notes import Notes

TOLERANCE_S = 0.010


def find_groups(notes: "Notes", *, drums: bool = True) -> Array:
    """Return the groups in order of time, repeats included."""
    from midikg.analysis.motifs.scans import simultaneous

    kept = slice(None) if drums else ~notes.is_drum
    onset_s, pitch = notes.onset_s[kept], notes.pitch[kept].astype(np.uint64)
    starts = simultaneous(onset_s, TOLERANCE_S)
    bits = np.uint64(1) << (pitch & 63)
    longest_s = np.maximum.reduceat(notes.end_s[kept] - onset_s, starts)
    sizes = np.diff(starts, append=len(pitch))
    velocity = np.add.reduceat(notes.velocity[kept], starts, dtype=np.int64) / sizes
    words = (
        np.bitwise_or.reduceat(bits * (pitch < 64), starts),
        np.bitwise_or.reduceat(bits * (pitch >= 64), starts),
        _tenths(longest_s) << 8 | _tenths(velocity / 127),
    )
    return np.column_stack(words)


def _tenths(values: Array) -> Array:
    # Halves round upward, whichever side of a half the arithmetic left them.
    return np.minimum(values * 10 + 0.500001, 2**32 - 1).astype(np.uint64)


def scramble(words: Array) -> Array:
    """Return SplitMix64's one-to-one hash of each unsigned 64-bit word."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ words >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> 27) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> 31


def group_hashes(groups: Array) -> Array:
    """Return the 64-bit content hash that identifies each group."""
    return scramble(scramble(scramble(groups[:, 0]) ^ groups[:, 1]) ^ groups[:, 2])


def group_pitches(groups: Array) -> tuple[Array, Array]:
    """Return a group's row and a pitch, for every pitch of every group."""
    octets = groups[:, :2].astype("<u8").view(np.uint8)
    places = np.flatnonzero(np.unpackbits(octets, axis=1, bitorder="little").view(np.bool_))
    return places >> 7, places & 127


def duration_classes(groups: Array) -> Array:
    """Return the longest note of each group, in tenths of a second."""
    return (groups[:, 2] >> 8).astype(np.int64)


def velocity_classes(groups: Array) -> Array:
    """Return the mean velocity of each group, in tenths of the greatest."""
    return (groups[:, 2] & 255).astype(np.int64)
