"""What is kept of each piece, to compare it with others and to search its melodies."""

from typing import NamedTuple

import numpy as np

from midikg.io.arrays import Array

STEPS_PER_FRAME = 32
LONG_GAP = 255
TOUCHES = 48
# A line that is drawn through all the parts has this track and channel.
NO_PART = -1

# `melody` and `bass` are the chances that the line has that role.
LINE = np.dtype(
    [("notes", "i4"), ("track", "i4"), ("channel", "i4"), ("melody", "f4"), ("bass", "f4")]
)
# Two pieces with one `digest` have the same notes. It is 0 if they are too few to mean anything.
OUTLINE = np.dtype([("digest", "u8"), ("notes", "u4"), ("damaged", "?"), ("frame_s", "f4")])


class Fingerprint(NamedTuple):
    """A piece as single-voiced lines, and as frames of harmony.

    The number of frames depends on the number of notes alone, so tempo changes nothing here but
    `clock` and `frame_s`. Long silences are cut short.

    Attributes
    ----------
    outline
        One `OUTLINE` record.
    lines, pitches
        A `LINE` record for each line, and their notes end to end.
    gaps, leaps
        The steps from one note to the next. Each `LONG_GAP` stands for the next of the `leaps`.
    frames
        For each frame, the strength of each pitch class in four bits, then the number of notes.
    clock
        Rows of a frame and its time in seconds, between which time runs evenly.
    phrases
        Hashes of a sample of its rare phrases and chord progressions, and of the `digest`.
    touches
        Hashes of a sample of the ways in which runs of notes are played.
    """

    outline: Array
    lines: Array
    pitches: Array
    gaps: Array
    leaps: Array
    frames: Array
    clock: Array
    phrases: Array
    touches: Array

    def onsets(self) -> Array:
        """Return the time of each note of the lines, in frames."""
        gaps = self.gaps.astype(np.int32)
        gaps[self.gaps == LONG_GAP] = self.leaps
        return gaps.cumsum(dtype=np.int32).astype(np.float32) / STEPS_PER_FRAME

    def seconds(self, frames: Array) -> Array:
        return np.interp(frames, self.clock[:, 0], self.clock[:, 1])

    def chroma(self) -> Array:
        """Return `[frame, pitch class]`, from 0 to 1."""
        packed = self.frames[:, :6]
        return np.concatenate([packed & 15, packed >> 4], axis=1) * np.float32(1 / 15)

    def note_counts(self) -> Array:
        return self.frames[:, 6]

    def merit(self) -> tuple[bool, bool, int]:
        """Order the versions of a work: undamaged, then with a melody, then with more notes."""
        [(_, notes, damaged, _)] = self.outline.tolist()
        return not damaged, bool((self.lines["melody"] >= 0.5).any()), notes


def pack_onsets(onsets: Array) -> tuple[Array, Array]:
    """Return the `gaps` and `leaps` of times in frames."""
    gaps = np.diff(np.rint(onsets * STEPS_PER_FRAME).astype(np.int32), prepend=np.int32(0))
    long = gaps.view(np.uint32) >= LONG_GAP
    return np.where(long, LONG_GAP, gaps).astype(np.uint8), gaps[long]


def pack_frames(chroma: Array, note_counts: Array) -> Array:
    levels = (15 * chroma + 0.5).astype(np.uint8)
    counts = np.minimum(note_counts, 255).astype(np.uint8)
    return np.column_stack([levels[:, :6] | levels[:, 6:] << 4, counts])
