"""A score seen as tables: of notes, top lines, sounding chords, bars and so on.

Each view has integer columns named after `fields.FIELDS`. A motif is a window of one view's rows,
and never crosses from one `run` (usually a part) into the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from midikg.io.arrays import Array
from midikg.mappings.motifs import harmony
from midikg.mappings.motifs.fields import DRUM_KINDS, ROLES
from midikg.mappings.motifs.scans import MISSING, scan_sounding, simultaneous
from midikg.midi import events
from midikg.midi.score import Score

# Wider than the paper's tolerance, so that a chord played by hand stays one chord.
TOLERANCE_S = 0.035
STEPS = 12
View = dict[str, Array]

_DRUM_KIND = np.full(128, len(DRUM_KINDS) - 1)
for _kind, _keys in enumerate(DRUM_KINDS.values()):
    _DRUM_KIND[list(_keys)] = _kind


@dataclass(frozen=True, slots=True)
class Table:
    """Columns of one length, read as attributes."""

    columns: View

    def __getattr__(self, name: str) -> Array:
        return self.columns[name]

    def take(self, rows: Array) -> "Table":
        return Table({name: column[rows] for name, column in self.columns.items()})


def make_views(score: Score, roles: Sequence[str] | None) -> dict[str, View]:
    """Return every view that has rows. `roles` gives the role of each of the score's parts."""
    views = {"control": _controls(score), "piece": _piece(score)}
    if not len(score.notes):
        return views
    notes = _notes(score, roles)
    drums = notes.take(np.flatnonzero(notes.channel == events.DRUM_CHANNEL))
    pitched = notes.take(np.flatnonzero(notes.channel != events.DRUM_CHANNEL))
    if len(drums.pitch):
        views |= {"drum": _drums(drums), "kit": _kit(drums), "drum bar": _drum_bars(drums)}
    if len(pitched.pitch):
        chroma = harmony.beat_chroma(pitched.beat, pitched.beat + pitched.beats, pitched.pitch)
        tonics = harmony.local_tonics(chroma)
        tonic = tonics[np.minimum(pitched.beat, len(tonics) - 1).astype(np.intp)]
        pitched.columns["tonic"] = tonic
        by_part = pitched.take(np.argsort(pitched.part.astype(np.uint16), kind="stable"))
        lines = _lines(by_part)
        views |= {
            "note": _pitched(pitched),
            "line": lines,
            "bar": _bars(lines),
            "part": _parts(lines),
            "slice": _slices(pitched),
            "harmony": harmony.progression(chroma, tonics),
        }
    return views


def _band(values: Array, per_octave: float) -> Array:
    """Return the nearest step on a logarithmic scale on which 1 is step 0."""
    return np.rint(np.log2(np.maximum(values, 1e-4)) * per_octave).astype(np.int32)


def _change(values: Array, run: Array | None = None) -> Array:
    """Return the step from each row to the next of its run."""
    steps = np.full(len(values), MISSING, np.int32)
    steps[:-1] = np.clip(values[1:] - values[:-1], -(2**20), 2**20)
    if run is not None:
        steps[:-1][run[1:] != run[:-1]] = MISSING
    return steps


def _firsts(keys: Array) -> Array:
    return np.flatnonzero(np.diff(keys, prepend=keys[0] - 1))


def _notes(score: Score, roles: Sequence[str] | None) -> Table:
    notes = score.notes
    beat = notes.onset_tick / score.ticks_per_beat
    step = np.rint(beat * STEPS).astype(np.int64)
    ticks, numerators, denominators = np.array([(0, 4, 4), *score.time_signatures], float).T
    changes = np.rint(ticks / score.ticks_per_beat * STEPS).astype(np.int64)
    bar_steps = np.maximum(4 * STEPS * numerators // denominators, 1).astype(np.int64)
    metre = np.searchsorted(changes, step, side="right") - 1
    position = (step - changes[metre]) % bar_steps[metre]
    known = [ROLES.index(role) for role in roles or ()]
    return Table(
        {
            "pitch": notes.pitch.astype(np.int32),
            "velocity": notes.velocity.astype(np.int32),
            "program": notes.program,
            "channel": notes.channel,
            "part": notes.part,
            "role": np.array(known)[notes.part] if known else np.full(len(notes), MISSING),
            "onset_s": notes.onset_s,
            "end_s": notes.end_s,
            "beat": beat,
            "beats": (notes.end_tick - notes.onset_tick) / score.ticks_per_beat,
            "step": step,
            "position": position,
            "bar_steps": bar_steps[metre],
        }
    )


def _pitched(notes: Table) -> View:
    return {
        "pitch": notes.pitch,
        "octave": notes.pitch // 12,
        "degree": (notes.pitch - notes.tonic) % 12,
        "program": notes.program,
        "instrument": notes.program >> 3,
        "channel": notes.channel,
        "role": notes.role,
        "velocity": notes.velocity,
        "loudness": notes.velocity >> 4,
        "position": notes.position,
        "metre": notes.bar_steps // 3,
        "timing": np.rint(notes.beat % 1 * 48) % 48,
        "duration": _band(notes.beats, 2),
        "length": np.rint(np.minimum(notes.beats, 11) * 96),
        "seconds": _band(notes.end_s - notes.onset_s, 2),
    }


def _lines(notes: Table) -> View:
    """One row for each onset of each part, with its top note as the tune."""
    starts = simultaneous(notes.onset_s, TOLERANCE_S, notes.part)
    ranked = notes.pitch.astype(np.int64) << 32 | np.arange(len(notes.pitch))
    top = notes.take(np.maximum.reduceat(ranked, starts) & 0xFFFFFFFF)
    low = np.minimum.reduceat(notes.pitch, starts)
    sizes = np.diff(starts, append=len(notes.pitch))
    above = np.minimum(notes.pitch - np.repeat(low, sizes), 24)
    gap = _change(top.step, top.part)
    last = gap == MISSING
    wait_s = np.maximum(np.diff(top.onset_s, append=0), 1e-3)
    interval = _change(top.pitch, top.part)
    ratio = _band(np.roll(wait_s, -1) / wait_s, 2)
    return {
        "run": top.part,
        "pitch": top.pitch,
        "octave": top.pitch // 12,
        "program": top.program,
        "instrument": top.program >> 3,
        "role": top.role,
        "interval": interval,
        "contour": np.where(last, MISSING, np.sign(interval) * (1 + (abs(interval) > 2))),
        "bass_move": _change(low, top.part),
        "degree": (top.pitch - top.tonic) % 12,
        "gap": gap,
        "pace": np.where(last, MISSING, _band(wait_s, 3)),
        "ratio": np.where(last | np.roll(last, -1), MISSING, ratio),
        "gate": np.where(
            last, MISSING, np.minimum((top.end_s - top.onset_s) / wait_s, 2) * 16 + 0.5
        ),
        "duration": _band(top.beats, 2),
        "position": top.position,
        "accent": _change(top.velocity, top.part),
        "velocity": top.velocity,
        "size": sizes,
        "voicing": np.bitwise_or.reduceat(1 << above, starts) >> 1,
        "bar": top.step - top.position,
    }


def _sixteenths(position: Array, starts: Array) -> Array:
    sixteenth = (position + 1) // 3
    return np.bitwise_or.reduceat((sixteenth < 16) << (sixteenth & 15), starts)


def _bars(lines: View) -> View:
    starts = _firsts(lines["bar"] * 64 + lines["run"] % 64)
    kept = {name: lines[name][starts] for name in ("run", "role", "instrument")}
    return kept | {
        "rhythm": _sixteenths(lines["position"], starts),
        "onsets": np.diff(starts, append=len(lines["run"])),
        "range": np.maximum.reduceat(lines["pitch"], starts)
        - np.minimum.reduceat(lines["pitch"], starts),
    }


def _parts(lines: View) -> View:
    starts = _firsts(lines["run"])
    onsets = np.diff(starts, append=len(lines["run"]))
    return {
        "program": lines["program"][starts],
        "instrument": lines["instrument"][starts],
        "role": lines["role"][starts],
        "octave": np.add.reduceat(lines["pitch"], starts) // onsets // 12,
        "size": np.rint(np.add.reduceat(lines["size"], starts) / onsets),
        "share": _band(onsets / onsets.sum(), 1),
    }


def _slices(notes: Table) -> View:
    """One row for each onset in the piece, with all that sounds there."""
    starts = simultaneous(notes.onset_s, TOLERANCE_S)
    stops = np.append(starts[1:], len(notes.pitch))
    out = np.empty((4, len(starts)), np.int32)
    scan_sounding(stops, notes.pitch, notes.onset_s, notes.end_s, np.zeros(128), out)
    classes, low, high, count = out
    tonic = notes.tonic[starts]
    return {
        "classes": classes,
        "chord": harmony.rotate(classes, low),
        "degrees": harmony.rotate(classes, tonic),
        "degree": (high - tonic) % 12,
        "bass_degree": (low - tonic) % 12,
        "bass_move": _change(low),
        "interval": _change(high),
        "outer": (high - low) % 12,
        "range": high - low,
        "size": stops - starts,
        "sounding": count,
        "gap": _change(notes.step[starts]),
        "position": notes.position[starts],
    }


def _drums(notes: Table) -> View:
    return {
        "drum": notes.pitch,
        "position": notes.position,
        "velocity": notes.velocity,
        "loudness": notes.velocity >> 4,
        "timing": np.rint(notes.beat % 1 * 48) % 48,
        "length": np.rint(np.minimum(notes.beats, 11) * 96),
    }


def _kit(notes: Table) -> View:
    starts = simultaneous(notes.onset_s, TOLERANCE_S)
    return {
        "kit": np.bitwise_or.reduceat(1 << _DRUM_KIND[notes.pitch], starts),
        "gap": _change(notes.step[starts]),
        "position": notes.position[starts],
    }


def _drum_bars(notes: Table) -> View:
    kind = _DRUM_KIND[notes.pitch]
    order = np.argsort(kind.astype(np.uint8), kind="stable")
    kind, position = kind[order], notes.position[order]
    starts = _firsts((notes.step[order] - position) * 16 + kind)
    return {"run": kind[starts], "drum_kind": kind[starts], "rhythm": _sixteenths(position, starts)}


def _controls(score: Score) -> View:
    """Controller, pressure and pitch-bend messages; the last two count as controllers 128, 129."""
    table = score.file.events
    kinds = table["status"] & 0xF0
    rows = np.flatnonzero(
        (kinds == events.CONTROL) | (kinds == events.PRESSURE) | (kinds == events.BEND)
    )
    kinds, first, second = kinds[rows], table["data1"][rows], table["data2"][rows]
    programs = np.zeros(16, np.int32)
    programs[score.notes.channel] = score.notes.program >> 3
    programs[events.DRUM_CHANNEL] = 16
    return {
        "controller": np.where(kinds == events.CONTROL, first & 127, 128 + (kinds == events.BEND)),
        "setting": np.where(kinds == events.PRESSURE, first, second),
        "instrument": programs[table["status"][rows] & 15],
    }


def _piece(score: Score) -> View:
    return {"resolution": np.array([score.resolution]), "file_format": np.array([score.format])}
