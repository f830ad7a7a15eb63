"""A score seen as tables: of notes, top lines, sounding chords, bars and so on.

Each view has integer columns named after `fields.FIELDS`. A motif is a window of one view's rows,
and never crosses from one `run` (usually a part) into the next.
"""

from collections.abc import Sequence

import numpy as np

from midikg.analysis.harmony.reading import Harmony
from midikg.analysis.motifs import pitched
from midikg.analysis.motifs.fields import DRUM_KINDS
from midikg.analysis.motifs.scans import simultaneous
from midikg.analysis.motifs.timing import (
    TOLERANCE_S,
    Columns,
    View,
    band,
    change,
    firsts,
    note_table,
    sixteenths,
    waits,
    where_known,
)
from midikg.midi import events
from midikg.midi.score import Score

_KIND_OF_KEY = {key: kind for kind, keys in enumerate(DRUM_KINDS.values()) for key in keys}
_DRUM_KIND = np.array([_KIND_OF_KEY.get(key, len(DRUM_KINDS) - 1) for key in range(128)])
# Messages that are treated as three more controllers, by their status.
_PRESSURE, _BEND, _PROGRAM = 128, 129, 130
_SPECIAL = np.zeros(16, np.int32)
_SPECIAL[np.array([events.PRESSURE, events.BEND, events.PROGRAM]) >> 4] = _PRESSURE, _BEND, _PROGRAM


def make_views(score: Score, roles: Sequence[str], harmony: Harmony) -> dict[str, View]:
    """Return every view that has rows. `roles` has one for each part, or is empty."""
    if not len(score.notes):
        return {}
    notes = note_table(score, roles)
    views = _control_views(score) | {"piece": _piece(score, notes)}
    is_drum = score.notes.is_drum
    if is_drum.any():
        views |= _drum_views(notes.take(np.flatnonzero(is_drum)))
    if len(harmony.chord) and not is_drum.all():
        views |= _pitched_views(notes.take(np.flatnonzero(~is_drum)), harmony)
    return views


def _pitched_views(notes: Columns, harmony: Harmony) -> dict[str, View]:
    notes = pitched.with_harmony(notes, harmony)
    lines = pitched.lines(notes)
    return {
        "note": pitched.single_notes(notes),
        "line": lines,
        "bar": pitched.bars(lines),
        "part": pitched.parts(lines),
        "slice": pitched.slices(notes),
        "harmony": pitched.chords(harmony),
    }


def _drum_views(notes: Columns) -> dict[str, View]:
    kind = _DRUM_KIND[notes.pitch]
    starts = simultaneous(notes.onset_s, TOLERANCE_S)
    pace = band(waits(notes.onset_s[starts]), 3)
    kit = {
        "kit": np.bitwise_or.reduceat(1 << kind, starts),
        "pace": where_known(change(starts), pace),
        "position": notes.position[starts],
    }
    order = np.argsort(kind.astype(np.uint8), kind="stable")
    kind, position = kind[order], notes.position[order]
    starts = firsts((notes.step[order] - position) * 16 + kind)
    bars = {"run": kind[starts], "drum_kind": kind[starts], "rhythm": sixteenths(position, starts)}
    hits = {
        "drum": notes.pitch,
        "position": notes.position,
        "loudness": notes.velocity >> 4,
        "length": np.rint(np.minimum(notes.beats, 11) * 96),
    }
    return {"drum": hits, "kit": kit, "drum bar": bars}


def _control_views(score: Score) -> dict[str, View]:
    """Every channel message that is not a note, and the first of each kind on each channel."""
    table = score.file.events
    # Unsigned, so that the statuses below the first controller wrap round to high numbers.
    rows = np.flatnonzero(
        table["status"] - np.uint8(events.CONTROL) < events.SYSEX - events.CONTROL
    )
    status, first, second = (table[name][rows] for name in ("status", "data1", "data2"))
    channel, special = (status & 15).astype(np.int32), _SPECIAL[status >> 4]
    controller = np.where(special, special, first & 127)
    setting = np.where((special == _PRESSURE) | (special == _PROGRAM), first, second)
    instruments = np.zeros(16, np.int32)
    instruments[events.DRUM_CHANNEL] = 16
    instruments[score.notes.channel] = np.where(score.notes.is_drum, 16, score.notes.program >> 3)
    control = {"controller": controller, "setting": setting, "instrument": instruments[channel]}
    keys = (channel << 8 | controller).astype(np.uint16)
    opening = np.sort(np.unique(keys, return_index=True)[1])
    opening = opening[np.argsort(channel[opening], kind="stable")]
    setup = control | {"run": channel, "channel": channel}
    return {
        "control": Columns(control).take(np.flatnonzero(special != _PROGRAM)).columns,
        "setup": Columns(setup).take(opening).columns,
    }


def _piece(score: Score, notes: Columns) -> View:
    return {
        "pace": band((notes.onset_s[-1:] + 0.5) / (notes.beat[-1:] + 1), 3),
        "resolution": np.array([score.resolution]),
    }
