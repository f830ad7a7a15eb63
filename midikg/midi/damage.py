"""Named warnings for the ways in which a file departs from the standard."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from midikg.midi.decoder import skip_unknown_chunks
from midikg.midi.events import (
    END_OF_TRACK,
    ESCAPE,
    META,
    NO_DELTA,
    STANDARD_QUANTITY,
    SYSEX,
    EventFile,
)
from midikg.midi.meta import Meta, is_valid


@dataclass(frozen=True, slots=True)
class Damage:
    """A warning: a fixed name to filter by, and what was found."""

    name: str
    detail: str

    def __str__(self) -> str:
        return f"{self.name}: {self.detail}"


def find_damage(file: EventFile, metas: list[Meta], unclosed_notes: int) -> tuple[Damage, ...]:
    """Return at most one warning of each name."""
    found = [*_in_header(file), *_in_tracks(file, metas), *_in_events(file, metas)]
    if unclosed_notes:
        detail = f"{_count(unclosed_notes, 'note')} never released, closed at the end of the track"
        found.append(Damage("unclosed-note", detail))
    return tuple(found)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _is_riff(file: EventFile) -> bool:
    return file.wrapper.startswith(b"RIFF")


def _is_chunks(data: bytes) -> bool:
    return not data or skip_unknown_chunks(np.frombuffer(data, np.uint8), 0) == len(data)


def _in_header(file: EventFile) -> Iterator[Damage]:
    if file.wrapper and not _is_riff(file):
        yield Damage("leading-bytes", f"{_count(len(file.wrapper), 'byte')} before the header")
    extra = file.header_length - 6
    if not 0 <= extra <= len(file.header_tail):
        yield Damage("header-length", f"the header declares {_count(file.header_length, 'byte')}")
    if file.format > 2:
        yield Damage("unknown-format", f"format {file.format}, read as format 1")
    if file.format == 0 and len(file.tracks) > 1:
        yield Damage("format-0-tracks", f"format 0 with {len(file.tracks)} tracks, played together")
    if file.division & 0x8000 and 256 - (file.division >> 8) not in (24, 25, 29, 30):
        yield Damage("frame-rate", f"{256 - (file.division >> 8)} SMPTE frames a second")
    if file.declared_tracks != len(file.tracks):
        declared = _count(file.declared_tracks, "track")
        yield Damage("track-count", f"the header declares {declared}; found {len(file.tracks)}")


def _in_tracks(file: EventFile, metas: list[Meta]) -> Iterator[Damage]:
    closed = {meta.track for meta in metas if meta.type == END_OF_TRACK}
    faults: dict[tuple[str, str], list[int]] = {}
    stray = 0
    if not _is_chunks(file.header_tail[max(file.header_length - 6, 0) :]):
        stray = len(file.header_tail)
    for track, (_, _, undecoded, end, following, length_error) in enumerate(file.tracks.tolist()):
        found = []
        if length_error > 0 and end == len(file.buffer) and track not in closed:
            found.append(("truncated", "the file ends inside"))
        elif length_error:
            found.append(("track-length", "a wrong chunk length in"))
        if undecoded < end and track in closed:
            found.append(("after-end-of-track", "bytes after the end-of-track event in"))
        elif undecoded < end:
            found.append(("undecoded-bytes", "bytes that are not a whole event in"))
        if track not in closed:
            found.append(("no-end-of-track", "no end-of-track event in"))
        for fault in found:
            faults.setdefault(fault, []).append(track)
        is_wrapper = _is_riff(file) and following == len(file.buffer)
        if not is_wrapper and not _is_chunks(file.buffer[end:following]):
            stray += following - end
    for (name, what), tracks in faults.items():
        others = f" and {_count(len(tracks) - 1, 'other')}" if len(tracks) > 1 else ""
        yield Damage(name, f"{what} track {tracks[0]}{others}")
    if stray:
        yield Damage("stray-bytes", f"{_count(stray, 'byte')} outside any chunk")


def _in_events(file: EventFile, metas: list[Meta]) -> Iterator[Damage]:
    events = file.events
    status = np.ascontiguousarray(events["status"])
    is_channel = status < SYSEX
    high = is_channel & ((events["data1"] | events["data2"]) > 127)
    system = ~is_channel & (status != SYSEX) & (status != ESCAPE) & (status != META)
    resumed = 1 + np.flatnonzero(~is_channel[:-1])
    missing = events["delta_width"] == NO_DELTA
    long = (events["delta"] > STANDARD_QUANTITY) | ((events["delta_width"] > 4) & ~missing)
    invalid = [meta.event for meta in metas if not is_valid(meta.type, meta.payload)]
    faults: tuple[tuple[str, str, NDArray[Any]], ...] = (
        ("data-byte", "with a data byte above 127", np.flatnonzero(high)),
        ("system-message", "of a kind not allowed in a file", np.flatnonzero(system)),
        (
            "running-status",
            "in running status after a meta or system event",
            resumed[events["running"][resumed] > 0],
        ),
        ("long-delta", "with a delta time of over four bytes", np.flatnonzero(long)),
        ("missing-delta", "with no delta time", np.flatnonzero(missing)),
        ("invalid-meta", "with an impossible length or value", np.array(invalid, np.intp)),
    )
    for name, what, indices in faults:
        if len(indices):
            where = f"track {file.track_of(indices[:1])[0]} at tick {events['tick'][indices[0]]}"
            yield Damage(name, f"{_count(len(indices), 'event')} {what}, first in {where}")
