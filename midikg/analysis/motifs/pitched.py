"""The views of pitched notes. Each knows its `chord`, and `do`, the tonic of its major scale."""

import numpy as np

from midikg.analysis.harmony.reading import Harmony
from midikg.analysis.harmony.vocabulary import NO_CHORD
from midikg.analysis.motifs.scans import MISSING, scan_sounding, simultaneous
from midikg.analysis.motifs.timing import (
    TOLERANCE_S,
    Columns,
    View,
    band,
    change,
    firsts,
    sixteenths,
    spans,
    waits,
    where_known,
)
from midikg.io.arrays import Array


def with_harmony(notes: Columns, harmony: Harmony) -> Columns:
    # A note played a little early belongs to the coming chord.
    at = harmony.spans_at(notes.beat + 0.1)
    return Columns(notes.columns | {"do": _dos(harmony)[at], "chord": _chords(harmony)[at]})


def _dos(harmony: Harmony) -> Array:
    return (harmony.tonic.astype(np.int32) + 3 * harmony.minor) % 12


def _chords(harmony: Harmony) -> Array:
    return np.where(harmony.chord == NO_CHORD, MISSING, harmony.chord.astype(np.int32))


def chords(harmony: Harmony) -> View:
    """One row for each chord."""
    sounding = harmony.chord != NO_CHORD
    chord = _chords(harmony)[sounding]
    move = change(chord % 12)
    return {
        "root": (chord - _dos(harmony)[sounding]) % 12,
        "quality": chord // 12,
        "root_move": where_known(move, move % 12),
        "held": np.rint(np.minimum(np.diff(harmony.edge_beat)[sounding], 99)),
    }


def rotate(classes: Array, pitch: Array) -> Array:
    """Return 12-bit sets of pitch classes as intervals above `pitch`."""
    return (classes | classes << 12) >> pitch % 12 & 0xFFF


def _identity(notes: Columns) -> View:
    return {
        "pitch": notes.pitch,
        "degree": (notes.pitch - notes.do) % 12,
        "program": notes.program,
        "instrument": notes.program >> 3,
        "role": notes.role,
    }


def single_notes(notes: Columns) -> View:
    return {
        **_identity(notes),
        "timing": ((notes.beat - np.floor(notes.beat)) * 48 + 0.5).astype(np.int32) % 48,
        "overhang": notes.overhang,
        "octave": notes.pitch // 12,
        "duration": band(notes.beats, 2),
        "seconds": band(notes.end_s - notes.onset_s, 2),
        "chord_tone": where_known(notes.chord, (notes.pitch - notes.chord) % 12),
        "quality": notes.chord // 12,
    }


def _stride(interval: Array, widest: int) -> Array:
    """Return the steps of a scale that an interval spans, with its sign, up to the `widest`."""
    return where_known(interval, np.sign(interval) * np.minimum(abs(interval) + 1 >> 1, widest))


def lines(notes: Columns) -> View:
    """One row for each onset of each part, with its top note as the tune."""
    order = np.argsort(notes.part.astype(np.uint16), kind="stable")
    pitch = notes.pitch[order]
    starts = simultaneous(notes.onset_s[order], TOLERANCE_S, notes.part[order])
    top = notes.take(np.maximum.reduceat(pitch.astype(np.int64) << 32 | order, starts) & 0xFFFFFFFF)
    low = np.minimum.reduceat(pitch, starts)
    sizes = spans(starts, len(pitch))
    above = np.minimum(pitch - np.repeat(low, sizes), 24)
    interval = change(top.pitch, top.part)
    wait_s = np.maximum(waits(top.onset_s), 1e-3)
    ratio = np.full(len(interval), MISSING)
    ratio[:-1] = where_known(interval[1:], band(wait_s[1:] / wait_s[:-1], 2))
    return {
        **_identity(top),
        "run": top.part,
        "interval": interval,
        "contour": _stride(interval, 2),
        "direction": interval,
        "gap": change(top.step, top.part),
        "lengthening": where_known(interval, ratio),
        "gate": where_known(interval, np.minimum((top.end_s - top.onset_s) / wait_s, 2) * 16 + 0.5),
        "position": top.position,
        "offbeat": top.position % 12,
        "bar_steps": top.bar_steps,
        "bar": top.step - top.position,
        "accent": change(top.velocity, top.part),
        "size": sizes,
        "voicing": np.bitwise_or.reduceat(1 << above, starts) >> 1,
        "bass_degree": (low - top.do) % 12,
        "bass_move": change(low, top.part),
    }


def bars(line: View) -> View:
    starts = firsts(line["bar"] * 2**16 + line["run"])
    rhythm = sixteenths(line["position"], starts)
    degrees = np.bitwise_or.reduceat(1 << line["degree"], starts)
    contents = (line["run"][starts].astype(np.int64) << 16 | rhythm) << 12 | degrees
    order = np.argsort(contents, kind="stable")
    lags = np.diff(line["bar"][starts][order]) // line["bar_steps"][starts][order][1:]
    recurrence = np.zeros(len(starts), np.int32)
    recurrence[order[1:]] = np.minimum(lags, 2**20) * (np.diff(contents[order]) == 0)
    return {
        "role": line["role"][starts],
        "instrument": line["instrument"][starts],
        "rhythm": rhythm,
        "onsets": spans(starts, len(line["bar"])),
        "recurrence": recurrence,
        "bar_length": line["bar_steps"][starts] // 3,
    }


def parts(line: View) -> View:
    starts = firsts(line["run"])
    onsets = spans(starts, len(line["run"]))
    return {
        "program": line["program"][starts],
        "instrument": line["instrument"][starts],
        "octave": np.add.reduceat(line["pitch"], starts) // onsets // 12,
        "size": np.rint(np.add.reduceat(line["size"], starts) / onsets),
        "share": band(onsets / onsets.sum(), 1),
    }


def slices(notes: Columns) -> View:
    """One row for each onset in the piece, with all that sounds there."""
    starts = simultaneous(notes.onset_s, TOLERANCE_S)
    stops = np.append(starts[1:], len(notes.pitch))
    out = np.empty((4, len(starts)), np.int32)
    scan_sounding(stops, notes.pitch, notes.onset_s, notes.end_s, np.zeros(128), out)
    classes, low, high, count = out
    do = notes.do[starts]
    interval, bass_move, outer = change(high), change(low), (high - low) % 12
    return {
        "chord": rotate(classes, low),
        "struck": rotate(np.bitwise_or.reduceat(1 << notes.pitch % 12, starts), low),
        "degrees": rotate(classes, do),
        "pitch": high,
        "degree": (high - do) % 12,
        "interval": interval,
        "stride": _stride(interval, 4),
        "direction": interval,
        "lowest": low,
        "bass_degree": (low - do) % 12,
        "bass_move": bass_move,
        "bass_stride": _stride(bass_move, 3),
        "bass_direction": bass_move,
        "outer": outer,
        "chord_top": outer,
        "range": high - low,
        "size": stops - starts,
        "sounding": count,
        "gap": change(notes.step[starts]),
    }
