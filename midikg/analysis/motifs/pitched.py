"""The views of pitched notes. Each note knows the `tonic` and the `harmony` of its beat."""

import numpy as np

from midikg.analysis.motifs.harmony import rotate
from midikg.analysis.motifs.scans import scan_sounding, simultaneous
from midikg.analysis.motifs.timing import (
    TOLERANCE_S,
    Table,
    View,
    band,
    change,
    firsts,
    performance,
    sixteenths,
    where_known,
)


def _identity(notes: Table) -> View:
    return {
        "pitch": notes.pitch,
        "degree": (notes.pitch - notes.tonic) % 12,
        "program": notes.program,
        "instrument": notes.program >> 3,
        "role": notes.role,
    }


def single_notes(notes: Table) -> View:
    return {
        **_identity(notes),
        **performance(notes),
        "octave": notes.pitch // 12,
        "channel": notes.channel,
        "duration": band(notes.beats, 2),
        "seconds": band(notes.end_s - notes.onset_s, 2),
        "chord_tone": (notes.pitch - notes.harmony) % 12,
        "quality": notes.harmony // 12,
    }


def lines(notes: Table) -> View:
    """One row for each onset of each part, with its top note as the tune. Notes come by part."""
    starts = simultaneous(notes.onset_s, TOLERANCE_S, notes.part)
    ranked = notes.pitch.astype(np.int64) << 32 | np.arange(len(notes.pitch))
    top = notes.take(np.maximum.reduceat(ranked, starts) & 0xFFFFFFFF)
    low = np.minimum.reduceat(notes.pitch, starts)
    sizes = np.diff(starts, append=len(notes.pitch))
    above = np.minimum(notes.pitch - np.repeat(low, sizes), 24)
    interval = change(top.pitch, top.part)
    wait_s = np.maximum(np.diff(top.onset_s, append=0), 1e-3)
    ratio = where_known(np.roll(interval, -1), band(np.roll(wait_s, -1) / wait_s, 2))
    return {
        **_identity(top),
        "run": top.part,
        "interval": interval,
        "contour": where_known(interval, np.sign(interval) * (1 + (abs(interval) > 2))),
        "gap": change(top.step, top.part),
        "ratio": where_known(interval, ratio),
        "gate": where_known(interval, np.minimum((top.end_s - top.onset_s) / wait_s, 2) * 16 + 0.5),
        "position": top.position,
        "offbeat": top.position % 12,
        "metre": top.bar_steps // 3,
        "bar": top.step - top.position,
        "velocity": top.velocity,
        "accent": change(top.velocity, top.part),
        "size": sizes,
        "voicing": np.bitwise_or.reduceat(1 << above, starts) >> 1,
        "lowest": low,
        "bass_degree": (low - top.tonic) % 12,
        "bass_move": change(low, top.part),
    }


def outlines(line: View) -> View:
    """The lines without their repeated notes, in which two versions of a song often differ."""
    moves = line["interval"] != 0
    return {"interval": line["interval"][moves]}


def bars(line: View) -> View:
    starts = firsts(line["bar"] * 2**16 + line["run"])
    pitch = line["pitch"]
    return {
        "role": line["role"][starts],
        "instrument": line["instrument"][starts],
        "rhythm": sixteenths(line["position"], starts),
        "onsets": np.diff(starts, append=len(pitch)),
        "range": np.maximum.reduceat(pitch, starts) - np.minimum.reduceat(pitch, starts),
        "degrees": np.bitwise_or.reduceat(1 << line["degree"], starts),
    }


def parts(line: View) -> View:
    starts = firsts(line["run"])
    onsets = np.diff(starts, append=len(line["run"]))
    return {
        "program": line["program"][starts],
        "instrument": line["instrument"][starts],
        "octave": np.add.reduceat(line["pitch"], starts) // onsets // 12,
        "size": np.rint(np.add.reduceat(line["size"], starts) / onsets),
        "share": band(onsets / onsets.sum(), 1),
    }


def slices(notes: Table) -> View:
    """One row for each onset in the piece, with all that sounds there."""
    starts = simultaneous(notes.onset_s, TOLERANCE_S)
    stops = np.append(starts[1:], len(notes.pitch))
    out = np.empty((4, len(starts)), np.int32)
    scan_sounding(stops, notes.pitch, notes.onset_s, notes.end_s, np.zeros(128), out)
    classes, low, high, count = out
    tonic = notes.tonic[starts]
    return {
        "classes": classes,
        "chord": rotate(classes, low),
        "struck": rotate(np.bitwise_or.reduceat(1 << notes.pitch % 12, starts), low),
        "degrees": rotate(classes, tonic),
        "pitch": high,
        "interval": change(high),
        "lowest": low,
        "bass_degree": (low - tonic) % 12,
        "bass_move": change(low),
        "outer": (high - low) % 12,
        "range": high - low,
        "size": stops - starts,
        "sounding": count,
        "gap": change(notes.step[starts]),
        "band": np.bitwise_or.reduceat(1 << (notes.program >> 3), starts),
    }


def changes(slice_: View) -> View:
    """The slices at which the sounding pitch classes change."""
    starts = firsts(slice_["classes"])
    move = change(slice_["lowest"][starts])
    return {"chord": slice_["chord"][starts], "root_move": where_known(move, move % 12)}
