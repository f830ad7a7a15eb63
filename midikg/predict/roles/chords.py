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
# Each part takes some 20 kB to judge. An orchestral score has under a hundred.
MAX_PARTS = 1024
TUNE_NOTES = 5
HASH_SLOTS = 1 << 15
_SCRAMBLE = 1_640_531_527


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
        onset -= np.floor(onset[0])
        gaps = onset[1:] - onset[:-1]
        seconds = notes.onset_s[1:] - notes.onset_s[:-1]
        is_played = gaps <= LONGEST_BEATS
        beats = gaps.sum(where=is_played)
        if not is_played.all():
            # Cutting whole beats keeps every note's place within its beat.
            onset[1:] = onset[0] + np.cumsum(np.minimum(gaps, LONGEST_BEATS + gaps % 1))
        length = (notes.end_tick - notes.onset_tick) / score.ticks_per_beat
        return cls(
            part_count=int(notes.part.max()) + 1,
            beat_s=min(max(seconds.sum(where=is_played) / beats, 0.1), 2.0) if beats else 0.5,
            part=notes.part,
            onset=onset,
            length=np.minimum(length, LONGEST_BEATS),
            pitch=notes.pitch,
            velocity=notes.velocity,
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
    top_class: np.ndarray
    tune: np.ndarray
    """A hash of the last five top pitch classes, below `HASH_SLOTS`."""
    rhythm: np.ndarray
    """A hash of the last eight gaps between onsets."""


def part_places(score: Score) -> list[tuple[int, int]]:
    """Return the track and channel of each of `score.parts`, without decoding their names."""
    notes = score.notes
    last = np.zeros(notes.part.max(initial=-1) + 1, np.int64)
    last[notes.part] = np.arange(len(notes))
    return list(zip(notes.track[last].tolist(), notes.channel[last].tolist(), strict=True))


def group_chords(notes: Arrangement) -> Chords:
    """Join the notes that a part strikes together, for up to `MAX_PARTS` parts."""
    # NumPy sorts 16-bit keys in linear time.
    order = np.argsort(notes.part.astype(np.uint16), kind="stable")
    times = np.zeros((3, len(order)))
    counts = np.zeros((9, len(order)), np.int32)
    found = _group(
        order, notes.part, notes.onset, notes.length, notes.pitch, notes.velocity, times, counts
    )
    part, *pitches = counts[:, :found]
    starts = np.searchsorted(part, np.arange(notes.part_count + 1, dtype=np.int32))
    return Chords(starts, part, *times[:, :found], *pitches)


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

    tune = rhythm = 0
    for index in range(chord + 1):
        if index and owner[index] == owner[index - 1]:
            gap = struck[index] - struck[index - 1]
        else:
            tune, rhythm, gap = 0, 0, 0.0
        pitch_class = top[index] % 12
        tune = (tune << 4 | pitch_class) & ((1 << 4 * TUNE_NOTES) - 1)
        # Quarters of a beat are coarse enough to hide loose playing.
        rhythm = (rhythm << 4 | min(int(gap * 4 + 0.5), 15)) & 0xFFFFFFFF
        counts[6, index] = pitch_class
        counts[7, index] = (tune * _SCRAMBLE >> 24) & (HASH_SLOTS - 1)
        counts[8, index] = (rhythm * _SCRAMBLE >> 24) & (HASH_SLOTS - 1)
    return chord + 1
