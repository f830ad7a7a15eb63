"""A score's notes as a table with their places in the bar, and helpers for ordered columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from midikg.analysis.motifs.fields import ROLES
from midikg.analysis.motifs.scans import MISSING
from midikg.io.arrays import Array
from midikg.midi.score import Score

# Wider than the paper's tolerance, so that a chord played by hand stays one chord.
TOLERANCE_S = 0.035
# A beat is a quarter note. Twelfths of it hold both sixteenths and triplets.
STEPS = 12
View = dict[str, Array]


@dataclass(frozen=True, slots=True)
class Columns:
    """Columns of one length, read as attributes."""

    columns: View

    def __getattr__(self, name: str) -> Array:
        return self.columns[name]

    def take(self, rows: Array) -> "Columns":
        return Columns({name: column.take(rows) for name, column in self.columns.items()})


def note_table(score: Score, roles: Sequence[str]) -> Columns:
    """Return the notes in order of time. `roles` has one for each part, or is empty."""
    notes = score.notes
    # The limit keeps the arithmetic of bars within 64 bits for any file.
    beat = np.minimum(notes.onset_tick / score.ticks_per_beat, 2**40)
    step = np.rint(beat * STEPS).astype(np.int64)
    ticks, numerators, denominators = np.array([(0, 4, 4), *score.time_signatures], float).T
    changes = np.rint(np.minimum(ticks / score.ticks_per_beat, 2**40) * STEPS).astype(np.int64)
    bar_steps = np.maximum(4 * STEPS * numerators // denominators, 1).astype(np.int64)
    metre = np.searchsorted(changes, step, side="right") - 1
    ticks_held = notes.end_tick - notes.onset_tick
    known = np.array([ROLES.index(role) for role in roles])
    return Columns(
        {
            "pitch": notes.pitch.astype(np.int32),
            "velocity": notes.velocity.astype(np.int32),
            "program": notes.program.astype(np.int32),
            "part": notes.part,
            "role": known[notes.part] if roles else np.full(len(notes), MISSING),
            "onset_s": notes.onset_s,
            "end_s": notes.end_s,
            "beat": beat,
            "beats": ticks_held / score.ticks_per_beat,
            "overhang": ticks_held % max(int(score.ticks_per_beat) // 4, 1),
            "step": step,
            "position": (step - changes[metre]) % bar_steps[metre],
            "bar_steps": bar_steps[metre],
        }
    )


def band(values: Array, per_octave: float) -> Array:
    """Return the nearest step on a logarithmic scale on which 1 is step 0."""
    return np.rint(np.log2(np.maximum(values, 1e-4)) * per_octave).astype(np.int32)


def change(values: Array, run: Array | None = None) -> Array:
    """Return the step from each row to the next of its run."""
    steps = np.full(len(values), MISSING, np.int32)
    steps[:-1] = np.maximum(np.minimum(values[1:] - values[:-1], 2**20), -(2**20))
    if run is not None:
        steps[:-1][run[1:] != run[:-1]] = MISSING
    return steps


def where_known(guide: Array, values: Array) -> Array:
    """Return `values`, missing wherever `guide` is."""
    return np.where(guide == MISSING, MISSING, values)


def firsts(keys: Array) -> Array:
    """Return the first row of each stretch of equal keys."""
    return np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))


def spans(starts: Array, total: int) -> Array:
    """Return the length of each stretch of rows."""
    return np.concatenate([starts[1:], [total]]) - starts


def waits(times: Array) -> Array:
    """Return the time from each row to the next, and 0 for the last."""
    return np.concatenate([times[1:], times[-1:]]) - times


def sixteenths(position: Array, starts: Array) -> Array:
    """Return, for each stretch of rows, a bit for each of a bar's first 16 sixteenths struck."""
    sixteenth = (position + 1) // 3
    return np.bitwise_or.reduceat((sixteenth < 16) << (sixteenth & 15), starts)
