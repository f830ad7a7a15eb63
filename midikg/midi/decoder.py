"""Bytes to event arrays. Whatever cannot be decoded is kept as bytes, never dropped.

The kernels run without bounds checks, so every read follows a comparison with a limit.
"""

import struct

import numpy as np
from numba import njit
from numpy.typing import NDArray

from midikg.errors import InputError, LimitError
from midikg.midi.events import (
    END_OF_TRACK,
    ESCAPE,
    EVENT,
    LAST_TEXT_TYPE,
    MAX_EVENTS,
    MAX_FILE_BYTES,
    MAX_QUANTITY,
    MAX_QUANTITY_BYTES,
    MAX_TRACKS,
    META,
    NO_DELTA,
    PROGRAM,
    STANDARD_QUANTITY,
    SYSEX,
    TRACK,
    EventFile,
    Records,
)

Bytes = NDArray[np.uint8]

HEADER = struct.Struct(">4sIHHH")
_MTRK, _MTHD = (int.from_bytes(name) for name in (b"MTrk", b"MThd"))
_TOO_MANY_EVENTS, _TOO_MANY_TRACKS = -1, -2


def decode(data: bytes) -> EventFile:
    """Split a Standard MIDI File, possibly wrapped or damaged, into tracks and events."""
    check_size(len(data))
    start = _find_header(data)
    _, header_length, file_format, declared_tracks, division = HEADER.unpack_from(data, start)
    if division == 0 or (division & 0x8000 and division & 0xFF == 0):
        raise InputError("its header gives a time division of 0, so no note has a time")

    fields_end = start + HEADER.size
    chunks_start = start + 8 + header_length
    if header_length <= 6 or data[chunks_start : chunks_start + 4] != b"MTrk":
        chunks_start = fields_end
    events = np.empty(min(len(data) // 2, MAX_EVENTS) + 1, EVENT)
    tracks = np.empty(min(len(data) // 8, MAX_TRACKS), TRACK)
    first_track, track_count, event_count = _decode_tracks(
        np.frombuffer(data, np.uint8), chunks_start, declared_tracks, file_format, tracks, events
    )
    if track_count == _TOO_MANY_EVENTS:
        raise LimitError(f"it has more than the limit of {MAX_EVENTS:,} events")
    if track_count == _TOO_MANY_TRACKS:
        raise LimitError(f"it has more than the limit of {MAX_TRACKS:,} tracks")
    if not track_count:
        raise InputError("it has a MIDI header but no track; it may be an incomplete download")
    return EventFile(
        data,
        file_format,
        division,
        declared_tracks,
        tracks[:track_count],
        events[:event_count],
        header_length,
        data[:start],
        data[fields_end:first_track],
    )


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


@njit(cache=True, nogil=True)
def _word(data: Bytes, at: int) -> int:
    """Four bytes as a big-endian number, or -1 if the data ends sooner."""
    if at + 4 > len(data):
        return -1
    word = 0
    for offset in range(4):
        word = word << 8 | int(data[at + offset])
    return word


@njit(cache=True, nogil=True)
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


@njit(cache=True, nogil=True)
def _is_track(data: Bytes, at: int) -> bool:
    return at + 8 <= len(data) and _word(data, at) == _MTRK


@njit(cache=True, nogil=True)
def _search_track(data: Bytes, start: int) -> int:
    """The next track header, or the end. A zero byte tells a length from text after the name."""
    for at in range(start, len(data) - 7):
        if data[at] == 0x4D and data[at + 4] == 0 and _word(data, at) == _MTRK:
            return at
    return len(data)


@njit(cache=True, nogil=True)
def _next_track(data: Bytes, start: int) -> int:
    at = skip_unknown_chunks(data, start)
    return at if _is_track(data, at) else _search_track(data, at)


@njit(cache=True, nogil=True)
def _quantity(data: Bytes, start: int, limit: int) -> tuple[int, int, int]:
    """A variable-length quantity: value (-1 if broken), next position, and width if padded."""
    value = 0
    for at in range(start, min(limit, start + MAX_QUANTITY_BYTES)):
        value = value << 7 | int(data[at]) & 0x7F
        if data[at] < 0x80 and value <= MAX_QUANTITY:
            return value, at + 1, at + 1 - start if data[start] == 0x80 else 0
        if value > MAX_QUANTITY:
            break
    return -1, start, 0


@njit(cache=True, nogil=True, inline="always")
def data_byte_count(status: int) -> int:
    """How many data bytes follow a status that has no length field."""
    if status < SYSEX:
        return 1 if status & 0xE0 == PROGRAM else 2
    if status == 0xF2:
        return 2
    return 1 if status == 0xF1 or status == 0xF3 else 0


@njit(cache=True, nogil=True)
def _decode_events(
    data: Bytes, done: int, limit: int, tick: int, events: Records, count: int
) -> tuple[int, int, bool]:
    """Append whole events. Return where they end, the new count, and if the track was closed.

    Two faults also look like garbage: a delta time past 28 bits, and a text whose length takes in
    the next event's zero delta. Events after either count only if the track then ends properly.
    """
    running_status = 0
    sure_done = sure_count = text_end = -1
    while done + 1 < limit and count < len(events):
        delta, at, delta_width = int(data[done]), done + 1, 0
        if delta >= 0x80:
            delta, at, delta_width = _quantity(data, done, limit)
            if delta < 0 or at >= limit:
                break
            if done == text_end and data[done - 1] == 0 and data[at] < 0x80 and not running_status:
                delta, at, delta_width = 0, done, NO_DELTA
            if sure_done < 0 and (delta > STANDARD_QUANTITY or delta_width == NO_DELTA):
                sure_done, sure_count = done, count
        status = int(data[at])
        running = status < 0x80
        if running:
            status = running_status
        else:
            at += 1
        data1 = data2 = length = length_width = 0
        if 0 < status < SYSEX:
            running_status = status
            size = data_byte_count(status)
            if at + size > limit:
                break
            data1 = int(data[at])
            if size == 2:
                data2 = int(data[at + 1])
            at += size
        elif status == 0:
            break
        else:
            if status == META and at < limit:
                data1 = int(data[at])
                at += 1
            if status in (META, SYSEX, ESCAPE):
                length, at, length_width = _quantity(data, at, limit)
            else:
                length = data_byte_count(status)
            if length < 0 or at + length > limit:
                break
            if status == META and data1 <= LAST_TEXT_TYPE and length:
                text_end = at + length
        tick += delta
        event = events[count]
        event["delta"], event["tick"] = delta, tick
        event["start"], event["length"] = at, length
        event["status"], event["data1"], event["data2"] = status, data1, data2
        event["running"] = running
        event["delta_width"], event["length_width"] = delta_width, length_width
        count += 1
        done = at + length
        if status == META and data1 == END_OF_TRACK:
            return done, count, True
    if sure_done >= 0 and count < len(events):
        return sure_done, sure_count, False
    return done, count, False


@njit(cache=True, nogil=True)
def _decode_track(data: Bytes, start: int, tick: int, events: Records, track: Records) -> None:
    """Decode the chunk whose events begin at `start`, and find where it really ends."""
    first = track["first"]
    declared_end = start + _word(data, start - 4)
    length_fits = declared_end == len(data) or _is_track(data, declared_end)
    limit = declared_end if length_fits else _search_track(data, start)
    done, stop, closed = _decode_events(data, start, limit, tick, events, first)
    if not closed and start < declared_end < done:
        # No end-of-track contradicts the length, so it stands if an event ends exactly there.
        short_done, short_stop, _ = _decode_events(data, start, declared_end, tick, events, first)
        if short_done == declared_end:
            done, stop = short_done, short_stop
    end = max(done, min(declared_end, limit))
    if closed and _is_track(data, done):
        end = done
    track["stop"], track["undecoded"], track["end"] = stop, done, end
    track["length_error"] = declared_end - end


@njit(cache=True, nogil=True)
def _decode_tracks(
    data: Bytes, start: int, declared: int, file_format: int, tracks: Records, events: Records
) -> tuple[int, int, int]:
    """Return where the first track lies, and how many tracks and events were found."""
    at = first_track = _next_track(data, start)
    track_count = event_count = tick = np.int64(0)
    while at < len(data):
        if track_count == len(tracks):
            return first_track, _TOO_MANY_TRACKS, 0
        track = tracks[track_count]
        track["first"] = event_count
        _decode_track(data, at + 8, tick, events, track)
        event_count = track["stop"]
        if event_count == len(events):
            return first_track, _TOO_MANY_EVENTS, 0
        if file_format == 2 and event_count:
            tick = events[event_count - 1]["tick"]
        track_count += 1
        at = _next_track(data, track["end"])
        # Past the declared count, a track that does not follow directly is some other file's.
        if track_count >= declared and at != track["end"]:
            at = len(data)
        track["following"] = at
    return first_track, int(track_count), int(event_count)
