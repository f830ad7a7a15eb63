"""Which sound each channel plays, in a file that uses several ports or moves the drums.

General MIDI has one port, with drums on channel 9. Few files depart from that, so the scanner only
flags them, and their set-up messages are interpreted here.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from midikg.midi.events import (
    CONTROL,
    DEVICE_NAME,
    DRUM_CHANNEL,
    META,
    PORT,
    PROGRAM,
    SYSEX,
    EventFile,
    Records,
)
from midikg.midi.scanner import CHANGE, DRUM_CHANNEL_BANK, REROUTED, SWITCHED, XG_RESET

# A lane is a channel of a port: 16 times the port, plus the channel.
LANES = 256 * 16
_RESET = re.compile(
    rb"(?P<GM>\x7e.\x09[\x01\x02])|(?P<GM2>\x7e.\x09\x03)"
    rb"|(?P<GS>\x41.\x42\x12[\x00\x40]\x00\x7f)|(?P<XG>\x43.\x4c\x00\x00[\x7e\x7f])",
    re.DOTALL,
)
# A block (this port's or the other's), a part, the first address, and the values from there on.
_GS_PART = re.compile(rb"\x41.\x42\x12([\x40\x50])([\x10-\x1f])(.)(.+).\xf7", re.DOTALL)
_XG_PART = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x3f])(.)(.+)\xf7", re.DOTALL)
_GS_RHYTHM, _XG_BANK, _XG_MODE = 0x15, 0x01, 0x07
# GS counts its parts from the drum part.
_GS_CHANNELS = (DRUM_CHANNEL, *range(9), *range(10, 16))
_GM2_KIT_BANK, _GM2_PITCHED_BANK, _XG_KIT_BANKS = 120, 121, (126, 127)
_KIT_PROGRAMS = (0, 1, 8, 16, 24, 25, 32, 40, 48, 56)
# Bass drums, snares, hi-hats and cymbals.
_BEAT_KEYS = (35, 36, 37, 38, 40, 42, 44, 46, 49, 51)


class _Message(NamedTuple):
    tick: int
    event: int
    track: int
    port: int
    status: int
    data: bytes


def may_reroute(hints: int) -> bool:
    """Tell from the scanner's hints whether `route` is needed."""
    return bool(hints & REROUTED or (hints & XG_RESET and hints & DRUM_CHANNEL_BANK))


def route(file: EventFile, paired: Records) -> tuple[Records, Records]:
    """Return the notes with their ports, and the changes of sound by port and channel."""
    ports = _ports(file, paired["event"])
    notes = paired.view(np.uint8).copy().view(paired.dtype)  # Far quicker than field by field.
    notes["port"] = ports[paired["event"]]
    messages = _set_up_messages(file, ports)
    return notes, np.array(list(_Instruments(messages, notes).changes()), CHANGE)


def _ports(file: EventFile, note_events: NDArray[Any]) -> NDArray[np.uint8]:
    """Each event's port. Named devices are numbered as they appear, unless ports are given."""
    status, kind = file.events["status"], file.events["data1"]
    marks = np.flatnonzero((status == META) & (kind == PORT) & (file.events["length"] == 1))
    numbers = [payload[0] for payload in file.payloads(marks)]
    if not any(numbers):
        marks = np.flatnonzero((status == META) & (kind == DEVICE_NAME))
        order: dict[bytes, int] = {}
        numbers = [min(order.setdefault(name, len(order)), 255) for name in file.payloads(marks)]
    ports = np.full(len(status), -1, np.int16)
    stops = np.minimum(file.tracks["stop"][file.track_of(marks)], [*marks[1:], len(status)])
    for start, stop, number in zip(marks, stops.astype(int), numbers, strict=True):
        ports[start:stop] = number
    # A track that names no port, such as one of set-up messages, uses the first that plays.
    first = max(ports[note_events].min(initial=255), 0)
    return np.where(ports < 0, first, ports).astype(np.uint8)


def _set_up_messages(file: EventFile, ports: NDArray[np.uint8]) -> list[_Message]:
    """Programs, banks and system-exclusive messages in order of time, each tick's resets first."""
    status, data1 = file.events["status"], file.events["data1"]
    is_bank = (status & 0xF0 == CONTROL) & (data1 == 0)
    found = np.flatnonzero((status == SYSEX) | (status & 0xF0 == PROGRAM) | is_bank)
    values = np.minimum(np.where(is_bank[found], file.events["data2"][found], data1[found]), 127)
    data = [
        payload or bytes([value])
        for payload, value in zip(file.payloads(found), values.tolist(), strict=True)
    ]
    columns = file.events["tick"][found], found, file.track_of(found), ports[found], status[found]
    messages = map(_Message, *(column.tolist() for column in columns), data)
    return sorted(messages, key=lambda message: (message.tick, not _standard(message)))


def _standard(message: _Message) -> str | None:
    """The standard that a message resets the instruments to, if it does."""
    found = _RESET.match(message.data)
    return found.lastgroup if found else None


def _value_at(address: int, first: bytes, values: bytes) -> int | None:
    return values[address - first[0]] if 0 <= address - first[0] < len(values) else None


class _Instruments:
    """What the receiving instruments hold for each lane."""

    def __init__(self, messages: list[_Message], notes: Records) -> None:
        self._messages = messages
        self._standards = set(map(_standard, messages))
        self._notes = notes
        self._programs: dict[int, int] = {}
        self._banks: dict[int, int] = {}
        self._is_drum: dict[int, bool] = {}

    @cached_property
    def _keeps_time(self) -> NDArray[np.bool_]:
        lanes = self._notes["port"].astype(np.intp) << 4 | self._notes["channel"]
        votes = np.where(np.isin(self._notes["pitch"], _BEAT_KEYS), 1, -1)
        return np.bincount(lanes, votes, LANES) > 0

    def changes(self) -> Iterator[tuple[int, int, int, int, int]]:
        """Yield the fields of a CHANGE for each lane that a message affects."""
        for message in self._messages:
            for lane in self._receive(message):
                usually = lane & 15 == DRUM_CHANNEL
                switched = SWITCHED * (self._is_drum.get(lane, usually) != usually)
                sound = self._programs.get(lane, 0) | switched
                yield message.tick, sound, message.event, message.track, lane

    def _receive(self, message: _Message) -> list[int]:
        if message.status == SYSEX:
            return self._receive_exclusive(message)
        lane = message.port << 4 | message.status & 15
        if message.status < PROGRAM:
            self._banks[lane] = message.data[0]
            return []
        self._programs[lane] = message.data[0]
        # A bank takes effect with the next program.
        if lane in self._banks:
            self._select(lane, self._banks.pop(lane))
        return [lane]

    def _receive_exclusive(self, message: _Message) -> list[int]:
        first = message.port << 4
        if _standard(message):
            lanes = [lane for lane in range(first, first + 16) if lane in self._is_drum]
            for lane in lanes:
                del self._is_drum[lane]
            return lanes
        if found := _GS_PART.fullmatch(message.data):
            block, part, address, values = found.groups()
            lane = (first ^ block[0] & 0x10) | _GS_CHANNELS[part[0] & 15]
            mode = _value_at(_GS_RHYTHM, address, values)
        elif found := _XG_PART.fullmatch(message.data):
            part, address, values = found.groups()
            lane = part[0] if part[0] > 15 else first | part[0]
            mode = _value_at(_XG_MODE, address, values)
            if mode is None and (bank := _value_at(_XG_BANK, address, values)) is not None:
                mode = bank in _XG_KIT_BANKS
        if not found or mode is None:
            return []
        self._is_drum[lane] = bool(mode)
        return [lane]

    def _select(self, lane: int, bank: int) -> None:
        """Apply a bank. Under GS, 126 and 127 hold pitched sounds, and no bank moves the drums."""
        is_kit = self._programs[lane] in _KIT_PROGRAMS
        is_xg, is_gs = "XG" in self._standards, "GS" in self._standards
        if bank == _GM2_KIT_BANK:
            if is_kit or "GM2" in self._standards:
                self._is_drum[lane] = True
        elif bank in _XG_KIT_BANKS:
            # Without a reset the bank could be either standard's, so the notes decide.
            if (
                (is_kit or not is_gs)
                if is_xg
                else (is_kit and not is_gs and self._keeps_time[lane])
            ):
                self._is_drum[lane] = True
        elif not is_gs and (is_xg or bank == _GM2_PITCHED_BANK):
            self._is_drum[lane] = False
