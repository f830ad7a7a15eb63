"""From a score to its fingerprint."""

import math
from collections.abc import Sequence

import numpy as np

from midikg.analysis.note_groups import scramble
from midikg.analysis.versions.figures import find_figures
from midikg.analysis.versions.fingerprint import (
    LINE,
    OUTLINE,
    Fingerprint,
    pack_frames,
    pack_onsets,
)
from midikg.analysis.versions.lines import Pitched, trace_lines
from midikg.analysis.versions.model import VersionModel, shipped_model
from midikg.analysis.versions.samples import sample_chords, sample_phrases, sample_touches
from midikg.io.arrays import Array
from midikg.midi.notes import Notes
from midikg.midi.scanner import kernel
from midikg.midi.score import Score
from midikg.model.pieces import PartRole, Roles

# With frames in proportion to the root of the notes, an alignment costs in proportion to the notes.
_FRAMES_PER_ROOT_NOTE = 6
_LONGEST_SILENCE_S = 5.0
_FEWEST_DIGESTED_NOTES = 32
_FEWEST_PHRASES = 160


def fingerprint_of(score: Score, roles: Roles) -> Fingerprint:
    return take_fingerprint(score, roles.parts)


def take_fingerprint(
    score: Score, roles: Sequence[PartRole], model: VersionModel | None = None
) -> Fingerprint:
    """Return the fingerprint of a score, given the role of each part. No text is read."""
    notes = score.notes
    pitched = np.flatnonzero(~notes.is_drum)
    columns = Pitched(*(getattr(notes, name)[pitched] for name in Pitched._fields))
    found = _of_pitched(columns, roles, model or shipped_model())
    digest = _digest(notes)
    found.outline[["digest", "notes", "damaged"]] = digest, len(notes), bool(score.warnings)
    if digest and not len(pitched):
        found = found._replace(
            clock=np.array([(0, notes.onset_s[0]), (1, notes.end_s.max())], "f4")
        )
    return found._replace(phrases=np.append(found.phrases, np.array([digest >> 32], "u4")[:digest]))


def _of_pitched(notes: Pitched, roles: Sequence[PartRole], model: VersionModel) -> Fingerprint:
    """Return all of a fingerprint that comes from the pitched notes."""
    if not len(notes.pitch):
        kinds = LINE, "u1", "u1", "i4", "7u1", "2f4", "u4", "u4"
        return Fingerprint(np.zeros(1, OUTLINE), *(np.empty(0, kind) for kind in kinds))
    count = math.ceil(_FRAMES_PER_ROOT_NOTE * math.sqrt(len(notes.pitch)))
    onsets, frame_s, clock = _set_clock(notes, count)
    chroma = np.zeros((count, 12), np.float32)
    _sound(onsets, (notes.end_s - notes.onset_s) / frame_s, notes.pitch, chroma)
    frames = pack_frames(chroma, np.bincount(onsets.astype(np.intp), minlength=count))
    lines, chosen = trace_lines(notes, roles)
    pitches, times = notes.pitch[chosen], onsets[chosen]
    figures = find_figures(lines, pitches, times.astype(np.float32))
    return Fingerprint(
        np.array([(0, len(notes.pitch), False, frame_s)], OUTLINE),
        lines,
        pitches,
        *pack_onsets(times),
        frames,
        clock,
        np.append(
            sample_phrases(figures, _FEWEST_PHRASES + count // 4, model), sample_chords(chroma)
        ),
        sample_touches(notes, chosen),
    )


def _set_clock(notes: Pitched, frames: int) -> tuple[Array, float, Array]:
    """Return the onsets in frames, the seconds of a frame, and the fingerprint's `clock`."""
    seconds = np.append(notes.onset_s, notes.end_s[-1] + 0.001)
    gaps = np.diff(seconds, prepend=seconds[0])
    elapsed = np.minimum(gaps, _LONGEST_SILENCE_S).cumsum()
    frame_s = elapsed[-1] / frames
    cut = np.flatnonzero(gaps > _LONGEST_SILENCE_S)
    # The clock leaps in the middle of each silence that was cut.
    half = _LONGEST_SILENCE_S / 2
    leaps = np.column_stack([seconds[cut - 1] + half, seconds[cut] - half]).ravel()
    knots = np.concatenate([[0], (elapsed[cut] - half).repeat(2), elapsed[-1:]]) / frame_s
    clock = np.column_stack([knots, [seconds[0], *leaps, seconds[-1]]]).astype(np.float32)
    return elapsed[:-1] / frame_s, frame_s, clock


@kernel
def _sound(onsets: Array, lengths: Array, pitches: Array, chroma: Array) -> None:
    """Let each note fade over its frames, then scale each frame by its strongest pitch class."""
    for note in range(len(onsets)):
        now, strength = onsets[note], 1.0
        end = min(now + min(max(lengths[note], 0.3), 6.0), len(chroma))
        while now < end:
            frame = int(now)
            chroma[frame, pitches[note] % 12] += strength * (min(end, frame + 1) - now)
            now, strength = frame + 1.0, 0.75 * strength
    for frame in range(len(chroma)):
        strongest = 0.0
        for pitch in range(12):
            strongest = max(strongest, chroma[frame, pitch])
        for pitch in range(12):
            chroma[frame, pitch] = math.sqrt(chroma[frame, pitch] / (strongest + 0.05))


def _digest(notes: Notes) -> int:
    """Hash each note's pitch and place, whatever its track, instrument, tempo and resolution."""
    if len(notes) < _FEWEST_DIGESTED_NOTES:
        return 0
    ticks = notes.onset_tick - notes.onset_tick[0]
    places = (ticks / max(ticks[-1], 1) * 2**16).astype(np.uint64)
    return int(scramble(places << 8 | notes.is_drum.astype(np.uint8) << 7 | notes.pitch).sum())
