"""Event triples back to MIDI files."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from midikg.errors import InputError, LimitError
from midikg.mappings.events.descriptions import TYPE, Description, Descriptions, gather
from midikg.mappings.events.messages import message
from midikg.midi.decoder import check_size
from midikg.midi.events import (
    EVENT,
    MAX_QUANTITY,
    MAX_QUANTITY_BYTES,
    MAX_TRACKS,
    NO_DELTA,
    SYSEX,
    TRACK,
    EventFile,
)
from midikg.midi.writer import encode

_NUMBER_AT_END = re.compile(r"(?<!\d)\d{1,18}$")
# What rdf2midi assumes where the RDF does not say.
_DEFAULT_FORMAT, _DEFAULT_RESOLUTION = 1, 96
_LARGEST_LENGTH = 2**32 - 1
_log = logging.getLogger("midikg")


def rebuild(triples: Iterable[Any], *, piece: str = "") -> dict[str, bytes]:
    """Return the MIDI file of each piece that has tracks, by its IRI.

    `triples` are Oxigraph triples or quads, in any order. `piece` keeps only the pieces whose IRI
    contains it, such as an MD5.
    """
    found = gather(triples, piece)
    _add_listed_members(found)
    pieces = sorted(found.members["midi:hasTrack"])
    if not pieces:
        raise InputError(
            f"the RDF holds no MIDI events{f' of {piece}' if piece else ''}; they are written by "
            "`midikg to-rdf`, and by `midikg export` with --layer core --layer events"
        )
    return {address: _piece_bytes(found, found.of(address)) for address in pieces}


def _add_listed_members(found: Descriptions) -> None:
    """midi2rdf can put members in an RDF list, but their IRIs say the same."""
    for subject, values in found.values.items():
        if TYPE in values:
            name = "midi:hasTrack" if values[TYPE] == "midi:Track" else "midi:hasEvent"
            parent = subject.rpartition("/")[0]
            if name + "s" in found.values.get(parent, ()):
                found.members[name].setdefault(parent, []).append(subject)


def _in_order(found: Descriptions, parent: str, name: str) -> list[Description]:
    """By `mk:index`, which may be a decimal to go between two, or else by the IRI's number."""

    def position(member: Description) -> tuple[float, str]:
        if "mk:index" in member.values:
            text = member.text("mk:index")
        elif number := _NUMBER_AT_END.search(member.subject):
            text = number.group()
        else:
            raise member.fault("has no mk:index, and its IRI does not end in a number")
        try:
            return float(text), member.subject
        except ValueError:
            raise member.fault("has an mk:index that is not a number") from None

    return sorted(map(found.of, set(found.members[name].get(parent, ()))), key=position)


def _piece_bytes(found: Descriptions, piece: Description) -> bytes:
    tracks = _in_order(found, piece.subject, "midi:hasTrack")
    if len(tracks) > MAX_TRACKS:
        raise LimitError(f"<{piece.subject}> has more than the limit of {MAX_TRACKS:,} tracks")
    if "midi:resolution" not in piece:
        if "mk:index" in tracks[0]:
            raise piece.fault("has no midi:resolution; export the core layer with the events")
        _log.warning("<%s> has no midi:resolution; using %d", piece.subject, _DEFAULT_RESOLUTION)

    buffer = bytearray()
    rows: list[tuple[int, ...]] = []
    spans = []
    for track in tracks:
        first = len(rows)
        rows += _event_rows(track, _in_order(found, track.subject, "midi:hasEvent"), buffer)
        undecoded = len(buffer)
        buffer += track.hex_bytes("mk:undecodedBytes")
        end = len(buffer)
        buffer += track.hex_bytes("mk:followingBytes")
        error = track.integer("mk:lengthError", -_LARGEST_LENGTH, _LARGEST_LENGTH, 0)
        spans.append((first, len(rows), undecoded, end, len(buffer), error))
    check_size(len(buffer))
    declared = len(tracks) + piece.integer("mk:trackCountError", -MAX_TRACKS, MAX_TRACKS, 0)
    data = encode(
        EventFile(
            bytes(buffer),
            piece.integer("midi:format", 0, 0xFFFF, _DEFAULT_FORMAT),
            piece.integer("midi:resolution", 1, 0xFFFF, _DEFAULT_RESOLUTION),
            min(max(declared, 0), MAX_TRACKS),
            np.array(spans, TRACK),
            np.array(rows, EVENT),
            piece.integer("mk:headerLength", 0, _LARGEST_LENGTH, 6),
            header_tail=piece.hex_bytes("mk:followingBytes"),
        )
    )
    # A wrapper records the length of its content, so it no longer fits once an edit changes that.
    fits = piece.integer("mk:wrappedLength", 0, _LARGEST_LENGTH, 0) == len(data)
    return piece.hex_bytes("mk:wrapperBytes") + data if fits else data


def _event_rows(
    track: Description, events: list[Description], buffer: bytearray
) -> Iterator[tuple[int, ...]]:
    """Yield rows of the EVENT table, and add their payloads to `buffer`."""
    # python-midi, which rdf2midi writes with, always uses running status.
    habit = track.flag("mk:runningStatus", True)
    previous_status = delta = left_out = 0
    for event in events:
        delta = min(delta + event.integer("midi:tick", 0, MAX_QUANTITY), MAX_QUANTITY)
        content = message(event)
        if content is None:
            left_out += 1
            continue
        status, data1, data2, payload = content
        running = event.flag("mk:runningStatus", habit and previous_status == status < SYSEX)
        delta_width = length_width = 0
        if "mk:deltaWidth" in event.values:
            delta_width = event.integer("mk:deltaWidth", 0, MAX_QUANTITY_BYTES) or NO_DELTA
        if status >= SYSEX:
            length_width = event.integer("mk:lengthWidth", 0, MAX_QUANTITY_BYTES, 0)
        place = len(buffer), len(payload)
        yield delta, 0, *place, status, data1, data2, running, delta_width, length_width
        buffer += payload
        previous_status, delta = status, 0
    if left_out:
        _log.warning("<%s>: left out %d event(s) with no stated content", track.subject, left_out)
