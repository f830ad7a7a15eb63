"""Parts as sequences of chords, stripped of everything but their notes."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numba
import numpy as np

from midikg.midi.score import Score

# Longer silences and notes are cut to this, so a stray event cannot stretch the time axis.
LONGEST_BEATS = 32.0
# Notes struck within this of a chord's first note belong to it, as in a strum.
CHORD_SPREAD_BEATS = 0.09


@dataclass(frozen=True, slots=True)
class Arrangement:
    """The notes of a file in order of onset, with no name, program or channel."""

    part_count: int
    beat_s: float
    part: np.ndarray
    onset: np.ndarray
    """In beats from the last whole beat before the first note."""
    length: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray

    @classmethod
    def from_score(cls, score: Score) -> "Arrangement":
        """Take the notes of a score that has some."""
        notes = score.notes
        onset = notes.onset_tick / score.ticks_per_beat
        gaps = np.diff(onset, prepend=0.0)
        skipped = np.floor(np.maximum(gaps - LONGEST_BEATS, 0))
        skipped[0] = np.floor(onset[0])
        length = (notes.end_tick - notes.onset_tick) / score.ticks_per_beat
        played = gaps < LONGEST_BEATS
        beats, seconds = gaps @ played, np.diff(notes.onset_s, prepend=0.0) @ played
        return cls(
            part_count=int(notes.part.max()) + 1,
            beat_s=float(np.clip(seconds / beats, 0.1, 2.0)) if beats else 0.5,
            part=notes.part,
            onset=np.maximum(onset - np.cumsum(skipped), 0),
            length=np.clip(length, 0, LONGEST_BEATS),
            pitch=notes.pitch.astype(np.int64),
            velocity=notes.velocity.astype(np.int64),
        )

    def select(self, kept: np.ndarray) -> "Arrangement":
        """Keep the notes of a mask; the parts left are renumbered in their order."""
        present, part = np.unique(self.part[kept], return_inverse=True)
        columns = {name: getattr(self, name)[kept] for name in _NOTE_COLUMNS}
        return replace(self, part_count=len(present), part=part.astype(np.int32), **columns)


_NOTE_COLUMNS = ("onset", "length", "pitch", "velocity")


class Chords(NamedTuple):
    """Each part's chords in turn, in order of onset; a lone note is a chord of one."""

    starts: np.ndarray
    """Part `p` has the chords `starts[p]:starts[p + 1]`."""
    part: np.ndarray
    onset: np.ndarray
    length: np.ndarray
    rest: np.ndarray
    """Beats since the part last sounded; negative if earlier notes still ring."""
    top: np.ndarray
    bottom: np.ndarray
    size: np.ndarray
    velocity: np.ndarray
    pitch_classes: np.ndarray
    """A set of twelve bits."""


def part_places(score: Score) -> list[tuple[int, int]]:
    """Return the track and channel of each of `score.parts`, without decoding their names."""
    notes = score.notes
    last = np.zeros(notes.part.max(initial=-1) + 1, np.int64)
    last[notes.part] = np.arange(len(notes))
    return list(zip(notes.track[last].tolist(), notes.channel[last].tolist(), strict=True))


def group_chords(notes: Arrangement) -> Chords:
    """Join the notes that a part strikes together."""
    # NumPy sorts 16-bit keys in linear time.
    keys = notes.part.astype(np.uint16) if notes.part_count <= 1 << 16 else notes.part
    order = np.argsort(keys, kind="stable")
    times = np.zeros((3, len(order)))
    counts = np.zeros((6, len(order)), np.int64)
    found = _group(
        order, notes.part, notes.onset, notes.length, notes.pitch, notes.velocity, times, counts
    )
    part, *rest = counts[:, :found]
    starts = np.searchsorted(part, np.arange(notes.part_count + 1))
    return Chords(starts, part, *times[:, :found], *rest)


@numba.njit(cache=True, nogil=True)
def _group(
    order: np.ndarray,
    part: np.ndarray,
    onset: np.ndarray,
    length: np.ndarray,
    pitch: np.ndarray,
    velocity: np.ndarray,
    times: np.ndarray,
    counts: np.ndarray,
) -> int:
    owner, top, bottom, size = counts[0], counts[1], counts[2], counts[3]
    loudest, pitch_classes = counts[4], counts[5]
    struck, held, rest = times[0], times[1], times[2]
    chord, sounding_until = -1, 0.0
    for note in order:
        new_part = chord < 0 or part[note] != owner[chord]
        if new_part:
            sounding_until = onset[note]
        if new_part or onset[note] - struck[chord] > CHORD_SPREAD_BEATS:
            chord += 1
            owner[chord], bottom[chord] = part[note], pitch[note]
            struck[chord], rest[chord] = onset[note], onset[note] - sounding_until
        top[chord] = max(top[chord], pitch[note])
        bottom[chord] = min(bottom[chord], pitch[note])
        size[chord] += 1
        loudest[chord] = max(loudest[chord], velocity[note])
        pitch_classes[chord] |= 1 << pitch[note] % 12
        held[chord] = max(held[chord], length[note])
        sounding_until = max(sounding_until, onset[note] + length[note])
    return chord + 1
