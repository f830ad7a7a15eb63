"""Event arrays to bytes: the exact inverse of the decoder."""

import struct
from collections.abc import Iterable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from midikg.midi import events as kinds
from midikg.midi.decoder import HEADER
from midikg.midi.events import (
    END_OF_TRACK,
    ESCAPE,
    EVENT,
    MAX_QUANTITY_BYTES,
    META,
    NO_DELTA,
    SYSEX,
    TRACK,
    EventFile,
    Records,
)
from midikg.midi.meta import is_valid
from midikg.midi.scanner import Bytes, data_byte_count, int64, kernel
from midikg.midi.score import Score

_CHUNK = struct.Struct(">4sI")
_MOST_BYTES_BESIDES_PAYLOAD = 2 * MAX_QUANTITY_BYTES + 2
_SHARED_META_TYPES = (
    kinds.PORT,
    kinds.DEVICE_NAME,
    kinds.TEMPO,
    kinds.TIME_SIGNATURE,
    kinds.KEY_SIGNATURE,
    kinds.COPYRIGHT,
)


class PartPlace(Protocol):
    """Anything that names a part by its track and channel."""

    @property
    def track(self) -> int: ...

    @property
    def channel(self) -> int: ...


def encode(file: EventFile) -> bytes:
    """Return the bytes of a file. `encode(read(data).file) == data` for whatever can be decoded."""
    header = (b"MThd", file.header_length, file.format, file.declared_tracks, file.division)
    pieces = [file.wrapper, HEADER.pack(*header), file.header_tail]
    buffer = np.frombuffer(file.buffer, np.uint8)
    room = len(file.events) * _MOST_BYTES_BESIDES_PAYLOAD + int(file.events["length"].sum())
    out = np.empty(room, np.uint8)
    for first, stop, undecoded, end, following, length_error in file.tracks.tolist():
        size = _encode_events(file.events[first:stop], buffer, out)
        declared = min(max(size + end - undecoded + length_error, 0), 2**32 - 1)
        chunk = _CHUNK.pack(b"MTrk", declared)
        pieces += (chunk, out[:size].tobytes(), file.buffer[undecoded:following])
    return b"".join(pieces)


def extract_parts(score: Score, parts: Iterable[PartPlace]) -> bytes:
    """Return a sound file in which only the given parts play, at their own times.

    Tempos, signatures, system-exclusive messages and the programs and controllers of the parts'
    channels stay, whichever track holds them.
    """
    file = score.file
    track_of = file.track_of(np.arange(len(file.events)))
    wanted = np.zeros((len(file.tracks), 16), bool)
    for part in parts:
        wanted[part.track, part.channel] = True

    status, channel = file.events["status"], file.events["status"] & 15
    channels, tracks_played = wanted.max(axis=0), wanted.max(axis=1)
    keep = np.where(status < kinds.CONTROL, wanted[track_of, channel], channels[channel])
    keep[status >= SYSEX] = True
    is_shared = np.isin(file.events["data1"], _SHARED_META_TYPES)
    keep[(status == META) & ~is_shared & ~tracks_played[track_of]] = False
    # In format 2, even a silent track takes its time.
    tracks = [t for t in _sound_tracks(score, keep) if len(t) > 1 or file.format == 2]
    return _plain_file(file, tracks or [_end_of_track(0)])


def repair(score: Score) -> bytes:
    """Return the same music in a plain file that strict readers such as mido accept.

    Data bytes are clamped to 127. Wrappers, stray bytes and events that cannot be interpreted are
    left out, and so are system-exclusive messages with a byte above 127 inside.
    """
    return _plain_file(score.file, _sound_tracks(score, np.ones(len(score.file.events), bool)))


def _sound_tracks(score: Score, wanted: NDArray[np.bool_]) -> list[Records]:
    """Return the wanted events that are not damaged, closing each track at its last tick."""
    file = score.file
    events = file.events.copy()
    keep = events["status"] < SYSEX
    for meta in score.metas:
        keep[meta.event] = meta.type < 128 and meta.type != END_OF_TRACK
        keep[meta.event] &= is_valid(meta.type, meta.payload)
    exclusive = np.flatnonzero(np.isin(events["status"], (SYSEX, ESCAPE)))
    keep[exclusive] = [data.removesuffix(b"\xf7").isascii() for data in file.payloads(exclusive)]
    keep &= wanted
    for column in ("data1", "data2"):
        events[column] = np.minimum(events[column], 127)
    events["running"] = events["delta_width"] = events["length_width"] = 0
    spans = zip(file.tracks["first"].tolist(), file.tracks["stop"].tolist(), strict=True)
    return [_closed_track(events[first:stop], keep[first:stop]) for first, stop in spans]


def _end_of_track(tick: int) -> Records:
    closing = np.zeros(1, EVENT)
    closing["tick"], closing["status"], closing["data1"] = tick, META, END_OF_TRACK
    return closing


def _closed_track(events: Records, keep: Records) -> Records:
    if not len(events):
        return _end_of_track(0)
    track = np.concatenate([events[keep], _end_of_track(events["tick"][-1])], dtype=EVENT)
    track["delta"] = np.diff(track["tick"], prepend=events["tick"][0] - events["delta"][0])
    return track


def _plain_file(source: EventFile, tracks: list[Records]) -> bytes:
    table = np.zeros(len(tracks), TRACK)
    table["stop"] = np.cumsum([len(track) for track in tracks])
    table["first"][1:] = table["stop"][:-1]
    events = np.concatenate(tracks, dtype=EVENT)
    keeps_format = source.format == 2 or (source.format == 0 and len(tracks) == 1)
    file_format = source.format if keeps_format else 1
    return encode(
        EventFile(source.buffer, file_format, source.division, len(tracks), table, events)
    )


@kernel
def _put_quantity(out: Bytes, at: int, value: int, width: int) -> int:
    width = max(width, 1)
    while value >> 7 * width:
        width += 1
    for place in range(width - 1, -1, -1):
        out[at] = value >> 7 * place & 0x7F | (0x80 if place else 0)
        at += 1
    return at


@kernel
def _encode_events(events: Records, buffer: Bytes, out: Bytes) -> int:
    at = running_status = int64(0)
    for index in range(len(events)):
        event = events[index]
        status, delta, width = int(event["status"]), event["delta"], int(event["delta_width"])
        # After an edit, a byte that the original left out may be needed.
        if width != NO_DELTA:
            at = _put_quantity(out, at, delta, width)
        elif delta or running_status:
            at = _put_quantity(out, at, delta, 1)
        if not (event["running"] and status == running_status and event["data1"] < 0x80):
            out[at] = status
            at += 1
        if status < SYSEX:
            running_status = status
            out[at], out[at + 1] = event["data1"], event["data2"]
            at += data_byte_count(status)
            continue
        if status == META:
            out[at] = event["data1"]
            at += 1
        if status in (META, SYSEX, ESCAPE):
            at = _put_quantity(out, at, int(event["length"]), int(event["length_width"]))
        for offset in range(event["length"]):
            out[at] = buffer[event["start"] + offset]
            at += 1
    return at
