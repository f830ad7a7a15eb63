"""Events to notes: pairing, programs and time in seconds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from midikg.midi.events import (
    DEFAULT_TEMPO,
    META,
    NOTE_OFF,
    NOTE_ON,
    PROGRAM,
    TEMPO,
    EventFile,
    Records,
)

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

# Columns of the table of notes in file order. `_NEXT` chains the open notes of one key.
_EVENT, _END, _TRACK, _PART, _NEXT = range(5)
_RADIX_BITS = 10


@dataclass(frozen=True, slots=True, eq=False)
class Notes:
    """Equal-length arrays, sorted by onset, then track, then order in the file.

    `part` indexes the score's parts, and `event` the file's events (the note-on).
    """

    onset_tick: Integers
    end_tick: Integers
    onset_s: Floats
    end_s: Floats
    pitch: NDArray[np.uint8]
    velocity: NDArray[np.uint8]
    channel: NDArray[np.uint8]
    program: NDArray[np.uint8]
    track: NDArray[np.int32]
    part: NDArray[np.int32]
    event: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.pitch)


@dataclass(frozen=True, slots=True, eq=False)
class Performance:
    """What playing the events gives. `tempos` has rows of tick and microseconds per beat."""

    notes: Notes
    tempos: Integers
    duration_s: float
    unclosed_notes: int


def frame_ticks_per_second(division: int) -> float:
    """Return the tick rate of an SMPTE division, or 0 for a division in beats.

    >>> frame_ticks_per_second(0xE728)
    1000.0
    """
    if not division & 0x8000:
        return 0.0
    frames = 256 - (division >> 8)
    return (30_000 / 1001 if frames == 29 else float(frames)) * (division & 0xFF)


def perform(file: EventFile) -> Performance:
    """Pair the notes, first in, first out, and give each its program and its time."""
    events = file.events
    paired = np.empty((len(events), 5), np.int64)
    onsets = np.empty(len(events), np.int64)
    # Rows of tick, value, event and track, for tempo and program changes.
    changes = np.empty((len(events) + len(file.tracks), 4), np.int64)
    data = np.frombuffer(file.buffer, np.uint8)
    count, change_count, unclosed, last_tick = _pair(
        data, file.tracks, events, file.format == 2, paired, onsets, changes
    )
    changes = changes[changes[:change_count, 0].argsort(kind="stable")]
    tempos = np.ascontiguousarray(changes[changes[:, 1] > 0, :2])

    ticks, seconds = np.empty((2, count), np.int64), np.empty((2, count))
    values, places = np.empty((4, count), np.uint8), np.empty((3, count), np.int32)
    order = _stable_order(onsets[:count], last_tick, np.empty((2, count), np.int64))
    _gather(events, paired, order, changes, ticks, values, places)
    rate = frame_ticks_per_second(file.division)
    clock = np.empty((len(tempos) + 1, 3))
    duration_s = _time(tempos, file.division, rate, last_tick, ticks, clock, seconds)
    columns: tuple[Any, ...] = (
        *(ticks[0], ticks[1], seconds[0], seconds[1]),
        *(values[0], values[1], values[2], values[3], places[0], places[1], places[2]),
    )
    return Performance(Notes(*columns), tempos, duration_s, unclosed)


@njit(cache=True, nogil=True)
def _pair(
    data: NDArray[np.uint8],
    tracks: Records,
    events: Records,
    sequential: bool,
    paired: Integers,
    onsets: Integers,
    changes: Integers,
) -> tuple[int, int, int, int]:
    """List notes and changes in file order. A change's value is a tempo, or minus a program."""
    oldest, newest = np.empty(2048, np.int64), np.empty(2048, np.int64)
    part_of = np.empty(16, np.int64)
    for key in range(2048):
        oldest[key] = -1
    count = change_count = part_count = unclosed = last_tick = 0
    for track in range(len(tracks)):
        first_note, channels, tick = count, 0, 0
        if sequential and track:
            # Each sequence of a format 2 file starts at the default tempo.
            row = changes[change_count]
            row[0], row[1], row[2], row[3] = last_tick, DEFAULT_TEMPO, -1, track
            change_count += 1
        for index in range(tracks[track]["first"], tracks[track]["stop"]):
            event = events[index]
            status, tick = int(event["status"]), event["tick"]
            if status & 0xE0 == NOTE_OFF:
                key = (status & 15) << 7 | min(int(event["data1"]), 127)
                if status >= NOTE_ON and event["data2"]:
                    onsets[count] = tick
                    paired[count, _EVENT], paired[count, _TRACK] = index, track
                    paired[count, _END] = paired[count, _NEXT] = -1
                    paired[count, _PART] = key
                    if oldest[key] < 0:
                        oldest[key] = count
                    else:
                        paired[newest[key], _NEXT] = count
                    newest[key] = count
                    channels |= 1 << (status & 15)
                    count += 1
                elif oldest[key] >= 0:
                    paired[oldest[key], _END] = tick
                    oldest[key] = paired[oldest[key], _NEXT]
                continue
            if status & 0xF0 == PROGRAM:
                value = -min(int(event["data1"]), 127)
            elif status == META and event["data1"] == TEMPO and event["length"] == 3:
                at = event["start"]
                value = int(data[at]) << 16 | int(data[at + 1]) << 8 | int(data[at + 2])
                if value == 0:
                    continue
            else:
                continue
            row = changes[change_count]
            row[0], row[1], row[2], row[3] = tick, value, index, track
            change_count += 1

        last_tick = max(last_tick, tick)
        for channel in range(16):
            part_of[channel] = part_count
            part_count += channels >> channel & 1
        for note in range(first_note, count):
            key = paired[note, _PART]
            paired[note, _PART] = part_of[key >> 7]
            if paired[note, _END] < 0:
                paired[note, _END] = tick
                oldest[key] = -1
                unclosed += 1
    return count, change_count, unclosed, last_tick


@njit(cache=True, nogil=True)
def _stable_order(keys: Integers, largest: int, spare: Integers) -> Integers:
    """Radix argsort: several times quicker than NumPy's stable sort of 64-bit keys."""
    order, other = spare[0], spare[1]
    for index in range(len(keys)):
        order[index] = index
    starts = np.empty((1 << _RADIX_BITS) + 1, np.int64)
    mask, shift = (1 << _RADIX_BITS) - 1, 0
    while largest >> shift:
        for digit in range(len(starts)):
            starts[digit] = 0
        for index in range(len(keys)):
            starts[(keys[index] >> shift & mask) + 1] += 1
        for digit in range(mask):
            starts[digit + 1] += starts[digit]
        for index in range(len(keys)):
            digit = keys[order[index]] >> shift & mask
            other[starts[digit]] = order[index]
            starts[digit] += 1
        order, other = other, order
        shift += _RADIX_BITS
    return order


@njit(cache=True, nogil=True)
def _gather(
    events: Records,
    paired: Integers,
    order: Integers,
    changes: Integers,
    ticks: Integers,
    values: NDArray[np.uint8],
    places: NDArray[np.int32],
) -> None:
    """Fill the note columns in order of onset, following each channel's program.

    Tracks have no order in time, so a program change reaches the other tracks' notes at its own
    tick. In its own track it reaches only the notes after it.
    """
    programs = np.empty(16, np.int64)
    for channel in range(16):
        programs[channel] = 0
    change = 0
    for position in range(len(order)):
        note = order[position]
        index, track = paired[note, _EVENT], paired[note, _TRACK]
        event = events[index]
        tick = event["tick"]
        while change < len(changes) and changes[change, 0] <= tick:
            if changes[change, 3] == track and changes[change, 2] > index:
                break
            if changes[change, 1] <= 0:
                programs[events[changes[change, 2]]["status"] & 15] = -changes[change, 1]
            change += 1
        channel = event["status"] & 15
        ticks[0, position], ticks[1, position] = tick, paired[note, _END]
        values[0, position] = min(event["data1"], 127)
        values[1, position] = min(event["data2"], 127)
        values[2, position], values[3, position] = channel, programs[channel]
        places[0, position], places[1, position] = track, paired[note, _PART]
        places[2, position] = index


@njit(cache=True, nogil=True)
def _time(
    tempos: Integers,
    division: int,
    frame_rate: float,
    last_tick: int,
    ticks: Integers,
    clock: Floats,
    seconds: Floats,
) -> float:
    """Convert onsets and ends to seconds, and return the time of the last tick.

    `clock` gets a row for each stretch of one tempo: its tick, its second, and seconds per tick.
    """
    stretches = 1 if frame_rate else len(clock)
    clock[0, 0] = clock[0, 1] = 0.0
    clock[0, 2] = 1 / frame_rate if frame_rate else DEFAULT_TEMPO / 1e6 / division
    for row in range(1, stretches):
        clock[row, 0] = tempos[row - 1, 0]
        clock[row, 1] = clock[row - 1, 1] + (clock[row, 0] - clock[row - 1, 0]) * clock[row - 1, 2]
        clock[row, 2] = tempos[row - 1, 1] / 1e6 / division
    row = 0
    for note in range(ticks.shape[1]):
        onset, end = ticks[0, note], ticks[1, note]
        while row + 1 < stretches and tempos[row, 0] <= onset:
            row += 1
        low, high = row, stretches - 1
        if low < high and tempos[low, 0] <= end:
            while low < high:
                middle = (low + high + 1) // 2
                if tempos[middle - 1, 0] <= end:
                    low = middle
                else:
                    high = middle - 1
        seconds[0, note] = clock[row, 1] + (onset - clock[row, 0]) * clock[row, 2]
        seconds[1, note] = clock[low, 1] + (end - clock[low, 0]) * clock[low, 2]
    row = stretches - 1
    return clock[row, 1] + (last_tick - clock[row, 0]) * clock[row, 2]
