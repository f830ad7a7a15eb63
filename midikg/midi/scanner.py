"""The one pass over a track's bytes: it lists the events and pairs the notes as it goes.

There are no bounds checks, so every read follows a comparison with `limit`. Indices are unsigned,
which spares numba's test for negative ones.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy import uint64
from numpy.typing import NDArray

from midikg.midi.events import (
    CONTROL,
    DEVICE_NAME,
    DRUM_CHANNEL,
    END_OF_TRACK,
    ESCAPE,
    KEY_PRESSURE,
    LAST_TEXT_TYPE,
    MAX_QUANTITY,
    MAX_QUANTITY_BYTES,
    META,
    NO_DELTA,
    NOTE_ON,
    PORT,
    PRESSURE,
    PROGRAM,
    STANDARD_QUANTITY,
    SYSEX,
    TEMPO,
    Records,
)

# In a kernel this widens a byte to an ordinary integer.
int64: Any = np.int64

Bytes = NDArray[np.uint8]
# Of EVENT, NOTE, CHANGE and QUEUE.
Tables = tuple[Records, Records, Records, Records]

# These kernels allocate nothing, and counting references to their arrays would slow them.
kernel = njit(cache=True, nogil=True, _nrt=False)

# Notes in file order, from row 1. `next` is the row of the key's following open note, or 0.
NOTE = np.dtype(
    [
        ("onset_tick", "i8"),
        ("end_tick", "i8"),
        ("event", "u4"),
        ("next", "u4"),
        ("track", "u4"),
        ("channel", "u1"),
        ("pitch", "u1"),
        ("velocity", "u1"),
        ("port", "u1"),
    ],
    align=True,
)
# The open notes of one channel and pitch, first in, first out. None are open if `oldest` is 0.
QUEUE = np.dtype([("oldest", "u4"), ("newest", "u4")])
KEY_COUNT = 16 * 128
# A change of a channel's program or, with TEMPO_CHANGE for its channel, of the tempo.
CHANGE = np.dtype(
    [("tick", "i8"), ("value", "i4"), ("event", "i4"), ("track", "i4"), ("channel", "i4")]
)
TEMPO_CHANGE = 16
# Added to a program: the channel has drums though General MIDI has none there, or the reverse.
SWITCHED = 128
# Signs that a file may choose ports or move the drums. The last two matter only together.
REROUTED, XG_RESET, DRUM_CHANNEL_BANK = 1, 2, 4
_COUNTS = ("events", "notes", "changes", "open_notes", "hints")
# `at` is the end of the last whole event, `status` the running status, `channels` a mask of those
# with notes, and `closed` whether an end-of-track event was met. For `doubt`, see `scan_track`.
# `search_hit` is where the last search for a track header ended. `hints` is a mask of those below.
_POSITION = ("search_hit", "track", "at", "tick", "status", "channels", "closed", "doubt")
STATE = np.dtype([(name, "i8") for name in _COUNTS + _POSITION])


@kernel
def data_byte_count(status: int) -> int:
    """How many data bytes follow a status that has no length field."""
    if status < SYSEX:
        return 1 if status & 0xE0 == PROGRAM else 2
    if status == 0xF2:
        return 2
    return 1 if status in (0xF1, 0xF3) else 0


@kernel
def _quantity(data: Bytes, start: int, limit: int) -> tuple[int, int, int]:
    """A variable-length quantity: value (-1 if broken), next position, and width if padded."""
    value = 0
    for at in range(start, min(limit, start + MAX_QUANTITY_BYTES)):
        value = value << 7 | int64(data[uint64(at)]) & 0x7F
        if value > MAX_QUANTITY:
            break
        if data[uint64(at)] < 0x80:
            return value, at + 1, at + 1 - start if data[uint64(start)] == 0x80 else 0
    return -1, start, 0


@kernel
def add_change(
    changes: Records, state: Records, tick: int, value: int, event: int, channel: int
) -> None:
    change = changes[uint64(state["changes"])]
    change["tick"], change["value"], change["event"] = tick, value, event
    change["track"], change["channel"] = state["track"], channel
    state["changes"] += 1


@kernel
def _bank_hint(channel: int, bank: int) -> int:
    if channel == DRUM_CHANNEL:
        return REROUTED if bank == 121 else DRUM_CHANNEL_BANK * (bank < 120)
    return REROUTED * (bank >= 120 and bank != 121)


@kernel
def _exclusive_hint(data: Bytes, at: int, length: int) -> int:
    """Look at a message's address alone; `devices` says what the addresses mean."""
    if data[at] == 0x41 and data[at + 5] >> 4 == 1:
        return REROUTED * (0 <= 0x15 - int64(data[at + 6]) < length - 9)
    if data[at] == 0x43 and data[at + 3] == 8:
        return REROUTED * (data[at + 5] <= 7)
    return XG_RESET * (data[at] == 0x43)


@kernel
def scan_track(data: Bytes, limit: int, states: Records, tables: Tables) -> None:
    """Read whole events up to `limit` or the end of the track, from `states[0]` to `states[1]`.

    `doubt` is where the first of two faults lies that also look like garbage: a delta time past
    28 bits, or a text whose length takes in the next event's zero delta.
    """
    events, notes, changes, queues = tables
    states[1] = states[0]
    state, text_end = states[1], -1
    state["status"], state["channels"], state["closed"], state["doubt"] = 0, 0, 0, limit
    while not state["closed"] and state["events"] < len(events):
        start = state["at"]
        delta, at, width = _quantity(data, start, limit)
        if delta < 0 or at == limit:
            break
        if start == text_end and not state["status"] and data[at] < 0x80 <= data[start] < SYSEX:
            delta, at, width = 0, start, NO_DELTA
        if delta > STANDARD_QUANTITY or width == NO_DELTA:
            state["doubt"] = min(state["doubt"], start)
        event = events[state["events"]]
        if data[at] < SYSEX:
            _scan_channel_events(data, at, limit, delta, state, tables)
        elif _scan_payload_event(data, at, limit, delta, state, event, changes):
            is_text = event["status"] == META and event["data1"] <= LAST_TEXT_TYPE
            if is_text and event["length"] and data[state["at"] - 1] == 0:
                text_end = state["at"]
        if state["at"] == start:
            break
        event["delta_width"] = width

    if state["open_notes"] > states[0]["open_notes"]:
        for index in range(states[0]["notes"] + 1, state["notes"] + 1):
            note = notes[index]
            if note["end_tick"] < 0:
                note["end_tick"] = state["tick"]
                queues[note["channel"] << 7 | note["pitch"]]["oldest"] = 0


@kernel
def _scan_channel_events(
    data: Bytes, at: int, limit: int, delta: int, state: Records, tables: Tables
) -> None:
    """Read the event after `delta`, and go on while channel events with short deltas follow."""
    events, notes, changes, queues = tables
    status, count = int64(state["status"]), int64(state["events"])
    tick, newest = state["tick"], state["notes"]
    done = int64(state["at"])
    while count < len(events):
        first = int64(data[uint64(at)])
        if first >= SYSEX or (first < 0x80 and not status):
            break
        kind = status
        if first >= 0x80:
            kind, at = first, at + 1
        is_short = kind & 0xE0 == PROGRAM
        if at + 2 - is_short > limit:
            break
        status, tick, data1 = kind, tick + delta, data[uint64(at)]
        event = events[uint64(count)]
        event["delta"], event["tick"], event["start"], event["length"] = delta, tick, 0, 0
        event["status"], event["data1"], event["running"] = status, data1, first < 0x80
        event["delta_width"] = event["length_width"] = 0
        if is_short:
            event["data2"], done = 0, at + 1
            if status < PRESSURE:
                add_change(changes, state, tick, min(int64(data1), 127), count, status & 15)
        else:
            data2 = data[uint64(at + 1)]
            event["data2"], done = data2, at + 2
            if status < KEY_PRESSURE:
                pitch = min(int64(data1), 127)
                queue = queues[uint64((status & 15) << 7 | pitch)]
                if status >= NOTE_ON and data2:
                    newest += 1
                    note = notes[uint64(newest)]
                    note["onset_tick"], note["end_tick"], note["next"] = tick, -1, 0
                    note["event"], note["track"] = count, state["track"]
                    note["channel"], note["pitch"] = status & 15, pitch
                    note["velocity"], note["port"] = min(int64(data2), 127), 0
                    if queue["oldest"]:
                        notes[queue["newest"]]["next"] = newest
                    else:
                        queue["oldest"] = newest
                    queue["newest"] = newest
                    state["channels"] |= 1 << (status & 15)
                elif queue["oldest"]:
                    note = notes[queue["oldest"]]
                    note["end_tick"], queue["oldest"] = tick, note["next"]
                    state["open_notes"] -= 1
            elif data1 == 0 and status & 0xF0 == CONTROL:
                state["hints"] |= _bank_hint(status & 15, data2)
        count += 1

        if done + 3 > limit:
            break
        delta, at = int64(data[uint64(done)]), done + 1
        if delta >= 0x80:
            if delta == 0x80 or data[uint64(at)] >= 0x80:
                break
            delta, at = (delta & 0x7F) << 7 | data[uint64(at)], at + 1
    state["open_notes"] += newest - state["notes"]
    state["status"], state["tick"], state["events"], state["notes"] = status, tick, count, newest
    state["at"] = done


@kernel
def _scan_payload_event(
    data: Bytes, at: int, limit: int, delta: int, state: Records, event: Records, changes: Records
) -> bool:
    """Read a meta or system event, and tell whether it was whole."""
    status, meta_type, width, at = int64(data[at]), 0, 0, at + 1
    if status == META and at < limit:
        meta_type, at = int64(data[at]), at + 1
    if status in (META, SYSEX, ESCAPE):
        length, at, width = _quantity(data, at, limit)
    else:
        length = data_byte_count(status)
    if length < 0 or at + length > limit:
        return False
    tick = state["tick"] + delta
    event["delta"], event["tick"], event["start"], event["length"] = delta, tick, at, length
    event["status"], event["data1"], event["data2"] = status, meta_type, 0
    event["running"], event["length_width"] = 0, width
    if meta_type == TEMPO and length == 3:
        tempo = int64(data[at]) << 16 | int64(data[at + 1]) << 8 | int64(data[at + 2])
        if tempo:
            add_change(changes, state, tick, tempo, state["events"], TEMPO_CHANGE)
    elif status == SYSEX and length > 7:
        state["hints"] |= _exclusive_hint(data, at, length)
    elif meta_type == DEVICE_NAME or (meta_type == PORT and length == 1 and data[at]):
        state["hints"] |= REROUTED
    state["at"], state["tick"], state["closed"] = at + length, tick, meta_type == END_OF_TRACK
    state["events"] += 1
    return True
