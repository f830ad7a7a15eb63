"""Paired notes to columns in order of onset, with their programs and times in seconds."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from midikg.midi.decoder import Pairing
from midikg.midi.devices import LANES, may_reroute, route
from midikg.midi.events import DEFAULT_TEMPO, DRUM_CHANNEL, EventFile, Records
from midikg.midi.scanner import SWITCHED, TEMPO_CHANGE, kernel

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

# A stretch of one tempo: where it starts, in ticks and seconds, and its seconds per tick.
_STRETCH = np.dtype([("tick", "i8"), ("second", "f8"), ("rate", "f8")])
_NEVER = 2**63 - 1


@dataclass(frozen=True, slots=True, eq=False)
class Notes:
    """Equal-length arrays, sorted by onset, then track, then order in the file.

    `part` indexes the score's parts, and `event` the file's events (the note-on). Where
    `is_drum` is set, `pitch` selects a drum sound and `program` a kit.
    """

    onset_tick: Integers
    end_tick: Integers
    onset_s: Floats
    end_s: Floats
    pitch: NDArray[np.uint8]
    velocity: NDArray[np.uint8]
    channel: NDArray[np.uint8]
    program: NDArray[np.uint8]
    is_drum: NDArray[np.bool_]
    track: NDArray[np.int32]
    part: NDArray[np.int32]
    event: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.pitch)


class Performance(NamedTuple):
    """What playing the events gives. `changes` are of programs and tempo, in order of time."""

    notes: Notes
    changes: Records
    duration_s: float


def frame_ticks_per_second(division: int) -> float:
    """Return the tick rate of an SMPTE division, or 0 for a division in beats.

    >>> frame_ticks_per_second(0xE728)
    1000.0
    """
    if not division & 0x8000:
        return 0.0
    frames = 256 - (division >> 8)
    return (30_000 / 1001 if frames == 29 else float(frames)) * (division & 0xFF)


def perform(file: EventFile, pairing: Pairing) -> Performance:
    """Merge the tracks' notes, and give each its sound and its time."""
    paired, changes, parts, last_tick, _, hints = pairing
    division = file.division
    sound_changes = changes = changes.take(changes["tick"].argsort(kind="stable"))
    clock = np.empty(len(changes) + 2, _STRETCH)
    stretches, duration_s = _set_clock(
        changes, division, frame_ticks_per_second(division), last_tick, clock
    )
    count = len(paired)
    ticks, seconds = np.empty((2, count), np.int64), np.empty((2, count))
    values, places = np.empty((5, count), np.uint8), np.empty((3, count), np.int32)
    if may_reroute(hints):
        paired, sound_changes = route(file, paired)
    order, sounds = _by_onset(paired, last_tick), np.zeros(LANES, np.uint8)
    _fill(paired, order, sound_changes, parts, sounds, ticks, values, places)
    _time(ticks, clock, stretches, seconds)
    columns: tuple[Any, ...] = (
        *(ticks[0], ticks[1], seconds[0], seconds[1]),
        *(values[0], values[1], values[2], values[3], values[4].view(np.bool_)),
        *(places[0], places[1], places[2]),
    )
    return Performance(Notes(*columns), changes, duration_s)


def _by_onset(paired: Records, last_tick: int) -> NDArray[np.uint32]:
    """A stable argsort. As one number, onset and index sort by NumPy's vector instructions."""
    index_bits = len(paired).bit_length()
    bits = last_tick.bit_length() + index_bits
    if bits > 64:
        return paired["onset_tick"].argsort(kind="stable").astype(np.uint32)
    keys: NDArray[Any] = np.empty(len(paired), np.uint32 if bits <= 32 else np.uint64)
    _pack(paired, index_bits, keys)
    keys.sort()
    keys &= (1 << index_bits) - 1
    return keys.astype(np.uint32, copy=False)


@kernel
def _pack(paired: Records, index_bits: int, keys: NDArray[Any]) -> None:
    for index in range(len(keys)):
        keys[index] = paired[index]["onset_tick"] << index_bits | index


@kernel
def _fill(
    paired: Records,
    order: NDArray[np.uint32],
    changes: Records,
    parts: NDArray[np.int32],
    sounds: NDArray[np.uint8],
    ticks: Integers,
    values: NDArray[np.uint8],
    places: NDArray[np.int32],
) -> None:
    """Fill the note columns in order of onset, following the sound of each port and channel.

    Tracks have no order in time, so a program change reaches the other tracks' notes at its own
    tick. In its own track it reaches only the notes after it.
    """
    done = due = 0
    for position in range(len(order)):
        note = paired[order[position]]
        onset, track, channel = note["onset_tick"], note["track"], note["channel"]
        while onset >= due:
            if done == len(changes):
                due = _NEVER
                break
            change = changes[done]
            due = change["tick"]
            if due > onset or (change["track"] == track and change["event"] > note["event"]):
                break
            sounds[change["channel"]] = change["value"]
            done += 1
        ticks[0, position], ticks[1, position] = onset, note["end_tick"]
        values[0, position], values[1, position] = note["pitch"], note["velocity"]
        sound = sounds[note["port"] << 4 | channel]
        values[2, position], values[3, position] = channel, sound & (SWITCHED - 1)
        values[4, position] = (sound >= SWITCHED) != (channel == DRUM_CHANNEL)
        places[0, position], places[1, position] = track, parts[track, channel]
        places[2, position] = note["event"]


@kernel
def _set_clock(
    changes: Records, division: int, frame_rate: float, last_tick: int, clock: Records
) -> tuple[int, float]:
    """Fill in the stretches of one tempo. Return their number and the time of the last tick."""
    count, now = 1, clock[0]
    now["tick"], now["second"] = 0, 0.0
    now["rate"] = 1 / frame_rate if frame_rate else DEFAULT_TEMPO / 1e6 / division
    for change in changes:
        if change["channel"] == TEMPO_CHANGE and not frame_rate:
            second = _second(now, change["tick"])
            count, now = count + 1, clock[count]
            now["tick"], now["second"] = change["tick"], second
            now["rate"] = change["value"] / 1e6 / division
    clock[count]["tick"] = _NEVER
    return count, _second(now, last_tick)


@kernel
def _second(stretch: Records, tick: int) -> float:
    return stretch["second"] + (tick - stretch["tick"]) * stretch["rate"]


@kernel
def _time(ticks: Integers, clock: Records, stretches: int, seconds: Floats) -> None:
    row, one = uint64(0), uint64(1)
    for note in range(ticks.shape[1]):
        onset, end = ticks[0, note], ticks[1, note]
        while clock[row + one]["tick"] <= onset:
            row += one
        low, high = row, uint64(stretches)
        while clock[low + one]["tick"] <= end:
            middle = (low + one + high) >> one
            low, high = (middle, high) if clock[middle]["tick"] <= end else (low + one, middle)
        seconds[0, note], seconds[1, note] = _second(clock[row], onset), _second(clock[low], end)
