"""Bytes to event arrays: finds the header and the tracks, however wrong their lengths are.

Whatever cannot be decoded is kept as bytes, never dropped.
"""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from midikg.errors import InputError, LimitError
from midikg.midi.events import (
    DEFAULT_TEMPO,
    EVENT,
    MAX_EVENTS,
    MAX_FILE_BYTES,
    MAX_TRACKS,
    TRACK,
    EventFile,
    Records,
)
from midikg.midi.scanner import (
    CHANGE,
    KEY_COUNT,
    NOTE,
    QUEUE,
    STATE,
    TEMPO_CHANGE,
    Bytes,
    Tables,
    add_change,
    int64,
    kernel,
    scan_track,
)

HEADER = struct.Struct(">4sIHHH")
_MTRK, _MTHD = (int.from_bytes(name) for name in (b"MTrk", b"MThd"))
_TOO_MANY_EVENTS, _TOO_MANY_TRACKS = -1, -2


class Pairing(NamedTuple):
    """Notes and changes in file order. `parts` numbers each track's channels that have notes."""

    notes: Records
    changes: Records
    parts: NDArray[np.int32]
    last_tick: int
    unclosed_notes: int
    hints: int


def decode(data: bytes) -> tuple[EventFile, Pairing]:
    """Split a Standard MIDI File, possibly wrapped or damaged, into tracks, events and notes."""
    check_size(len(data))
    start = _find_header(data)
    _, header_length, file_format, declared, division = HEADER.unpack_from(data, start)
    if division == 0 or (division & 0x8000 and division & 0xFF == 0):
        raise InputError("its header gives a time division of 0, so no note has a time")

    fields_end = start + HEADER.size
    at = start + 8 + header_length
    if header_length <= 6 or data[at : at + 4] != b"MTrk":
        at = fields_end
    # An event takes at least two bytes, and a track eight. Rows that stay unused cost no memory.
    event_room, track_room = min(len(data) // 2, MAX_EVENTS) + 1, min(len(data) // 8, MAX_TRACKS)
    events, notes = np.empty(event_room, EVENT), np.empty(event_room + 1, NOTE)
    changes = np.empty(event_room + track_room, CHANGE)
    tracks, parts = np.empty(track_room, TRACK), np.empty((track_room, 16), np.int32)
    states = np.zeros(2, STATE)
    tables = events, notes, changes, np.zeros(KEY_COUNT, QUEUE)
    first_track, track_count, last_tick = _decode_tracks(
        np.frombuffer(data, np.uint8), at, declared, file_format, tracks, parts, states, tables
    )
    if track_count == _TOO_MANY_EVENTS:
        raise LimitError(f"it has more than the limit of {MAX_EVENTS:,} events")
    if track_count == _TOO_MANY_TRACKS:
        raise LimitError(f"it has more than the limit of {MAX_TRACKS:,} tracks")
    if not track_count:
        raise InputError("it has a MIDI header but no track; it may be an incomplete download")

    event_count, note_count, change_count, *counts = states.item(1)[:5]
    file = EventFile(
        data,
        file_format,
        division,
        declared,
        tracks[:track_count],
        events[:event_count],
        header_length,
        data[:start],
        data[fields_end:first_track],
    )
    pairing = Pairing(notes[1 : note_count + 1], changes[:change_count], parts, last_tick, *counts)
    return file, pairing


def check_size(byte_count: int) -> None:
    """Refuse a file that is too big, so that a caller need not read it first."""
    if byte_count > MAX_FILE_BYTES:
        raise LimitError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")


def _find_header(data: bytes) -> int:
    # Inside a wrapper (RIFF, MacBinary, a mail header), the length tells a header from a word.
    start = 0 if data.startswith(b"MThd") else data.find(b"MThd\0\0\0")
    if not data:
        raise InputError("it is empty")
    if data.startswith(b"SMF2CLIP"):
        raise InputError("it is a MIDI 2.0 clip; export it as a Standard MIDI File")
    if start < 0:
        raise InputError("it is not a Standard MIDI File: it has no MThd header")
    if len(data) < start + HEADER.size:
        raise InputError("it ends inside its MIDI header; it may be an incomplete download")
    return start


@kernel
def _word(data: Bytes, at: int) -> int:
    """Four bytes as a big-endian number, or -1 if the data ends sooner."""
    if at + 4 > len(data):
        return -1
    word = 0
    for offset in range(4):
        word = word << 8 | int(data[at + offset])
    return word


@kernel
def skip_unknown_chunks(data: Bytes, at: int) -> int:
    """Return the position after any well-formed chunks that are neither header nor track."""
    while at + 8 <= len(data) and _word(data, at) != _MTRK and _word(data, at) != _MTHD:
        for offset in range(4):
            if not 32 <= data[at + offset] < 127:
                return at
        end = at + 8 + _word(data, at + 4)
        if end > len(data):
            return at
        at = end
    return at


@kernel
def _is_track(data: Bytes, at: int) -> bool:
    return at + 8 <= len(data) and _word(data, at) == _MTRK


@kernel
def _search_track(data: Bytes, start: int) -> int:
    """The next track header, or the end. A zero byte tells a length from text after the name."""
    for at in range(start, len(data) - 7):
        if data[at] == 0x4D and data[at + 4] == 0 and _word(data, at) == _MTRK:
            return at
    return len(data)


@kernel
def _next_track(data: Bytes, start: int) -> int:
    at = skip_unknown_chunks(data, start)
    return at if _is_track(data, at) else _search_track(data, at)


@kernel
def _decode_track(data: Bytes, states: Records, track: Records, tables: Tables) -> None:
    """Scan the chunk whose events begin at `states[0]`, and find where it really ends."""
    before, after = states[0], states[1]
    start = before["at"]
    declared_end = start + _word(data, start - 4)
    length_fits = declared_end == len(data) or _is_track(data, declared_end)
    if not length_fits and before["search_hit"] < start:
        before["search_hit"] = _search_track(data, start)
    limit = declared_end if length_fits else before["search_hit"]
    scan_track(data, limit, states, tables)
    if not after["closed"] and after["events"] < len(tables[0]):
        # Without an end-of-track event to vouch for them, doubtful events do not count, and nor do
        # those past the declared length, if an event ends exactly there.
        trusted = min(after["at"], after["doubt"])
        if start < declared_end < trusted:
            scan_track(data, declared_end, states, tables)
            if after["at"] == declared_end:
                trusted = declared_end
        if after["at"] != trusted:
            scan_track(data, trusted, states, tables)
    end = max(after["at"], min(declared_end, limit))
    if after["closed"] and _is_track(data, after["at"]):
        end = after["at"]
    track["first"], track["stop"] = before["events"], after["events"]
    track["undecoded"], track["end"], track["length_error"] = after["at"], end, declared_end - end


@kernel
def _decode_tracks(
    data: Bytes,
    start: int,
    declared: int,
    file_format: int,
    tracks: Records,
    parts: NDArray[np.int32],
    states: Records,
    tables: Tables,
) -> tuple[int, int, int]:
    """Return where the first track lies, the number of tracks, and the last tick."""
    at = first_track = _next_track(data, start)
    before, after = states[0], states[1]
    count = part_count = last_tick = int64(0)
    while at < len(data):
        if count == len(tracks):
            return first_track, _TOO_MANY_TRACKS, 0
        states[0] = after
        before["track"], before["at"], before["tick"] = count, at + 8, 0
        if file_format == 2 and count:
            # The sequences of format 2 follow one another, each starting at the default tempo.
            before["tick"] = last_tick
            add_change(tables[2], before, last_tick, DEFAULT_TEMPO, -1, TEMPO_CHANGE)
        track = tracks[count]
        _decode_track(data, states, track, tables)
        if after["events"] == len(tables[0]):
            return first_track, _TOO_MANY_EVENTS, 0
        last_tick = max(last_tick, after["tick"])
        for channel in range(16):
            parts[count, channel] = part_count
            part_count += after["channels"] >> channel & 1
        count += 1
        at = _next_track(data, track["end"])
        # Past the declared count, a track that does not follow directly is some other file's.
        if count >= declared and at != track["end"]:
            at = len(data)
        track["following"] = at
    return first_track, count, last_tick
