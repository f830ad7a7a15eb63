"""Event triples back to MIDI files."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from midikg.errors import InputError, LimitError
from midikg.mappings.events.descriptions import TYPE, Description, Descriptions, gather
from midikg.mappings.events.messages import message
from midikg.mappings.events.vocabulary import META_CLASSES
from midikg.midi.decoder import check_size
from midikg.midi.events import (
    END_OF_TRACK,
    EVENT,
    MAX_QUANTITY,
    MAX_QUANTITY_BYTES,
    MAX_TRACKS,
    META,
    NO_DELTA,
    SYSEX,
    TRACK,
    EventFile,
)
from midikg.midi.score import read
from midikg.midi.writer import encode

# Tracks or events in order, each with its position.
Members = list[tuple[float, Description]]

_NUMBERED_IRI = re.compile(r"(?:track|event)(\d{1,18})$")
# What rdf2midi assumes where the RDF does not say.
_DEFAULT_FORMAT, _DEFAULT_RESOLUTION = 1, 96
_LARGEST_LENGTH, _LAST_TICK = 2**32 - 1, 2**63
_log = logging.getLogger("midikg")


def rebuild(
    triples: Iterable[Any],
    *,
    piece: str = "",
    on_error: Callable[[InputError], None] | None = None,
) -> dict[str, bytes]:
    """Return the MIDI file of each piece that has tracks, by its IRI.

    `triples` are Oxigraph triples or quads, in any order. `piece` keeps only the pieces whose IRI
    contains it, such as an MD5. With `on_error`, a faulty piece does not stop the others.
    """
    found = gather(triples, piece)
    listing = (subject for subject, values in found.values.items() if "midi:hasTracks" in values)
    addresses = sorted(a for a in {*found.members["midi:hasTrack"], *listing} if piece in a)
    if not addresses:
        raise InputError(
            f"the RDF holds no MIDI events{f' of {piece}' if piece else ''}; they are written by "
            "`midikg to-rdf`, and by `midikg export` with --layer core --layer events"
        )
    files = {}
    for address in addresses:
        try:
            files[address] = _checked(address, _piece_bytes(found, found.of(address)))
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
    return files


def _checked(address: str, data: bytes) -> bytes:
    """Name the damage in an edited file, such as a note whose note-off kept the old pitch."""
    try:
        score = read(data)
    except InputError as error:
        raise type(error)(f"<{address}> gives a file that cannot be read: {error}") from error
    if score.md5 not in address:
        for warning in score.warnings:
            _log.warning("<%s>: %s", address, warning)
    return data


def _in_order(found: Descriptions, parent: Description, name: str) -> Members:
    """By midi2rdf's list if there is one, and else by position, with the end of a track last."""
    is_listed = name + "s" in parent
    if is_listed:
        addresses = found.listed(parent.text(name + "s"))
    else:
        addresses = list(dict.fromkeys(found.members[name].get(parent.subject, ())))
    for address in addresses:
        if address not in found.values and address not in found.members["midi:hasEvent"]:
            remedy = "describe it, or delete that triple"
            raise parent.fault(f"has {name} <{address}>, of which nothing is stated; {remedy}")
    members = map(found.of, addresses)
    if is_listed:
        return list(enumerate(members))
    end = META_CLASSES[END_OF_TRACK]
    keyed = sorted((m.values.get(TYPE) == end, _position(m), m.subject, m) for m in members)
    return [(position, member) for _, position, _, member in keyed]


def _position(member: Description) -> float:
    """`mk:index`, which may be a decimal to go between two, or else the IRI's number."""
    if "mk:index" not in member.values:
        if (number := _iri_number(member)) is None:
            raise member.fault("has no mk:index, and its IRI does not end like event0012")
        return number
    text = member.text("mk:index")
    try:
        if math.isfinite(index := float(text)):
            return index
    except ValueError:
        pass
    raise member.fault("has an mk:index that is not a number")


def _iri_number(member: Description) -> int | None:
    number = _NUMBERED_IRI.search(member.subject)
    return int(number[1]) if number else None


def _piece_bytes(found: Descriptions, piece: Description) -> bytes:
    tracks = [track for _, track in _in_order(found, piece, "midi:hasTrack")]
    if not tracks:
        raise piece.fault("has no track")
    if len(tracks) > MAX_TRACKS:
        raise LimitError(f"<{piece.subject}> has more than the limit of {MAX_TRACKS:,} tracks")
    if "midi:resolution" not in piece:
        if "mk:index" in tracks[0]:
            raise piece.fault("has no midi:resolution; export the core layer with the events")
        _log.warning("<%s> has no midi:resolution; using %d", piece.subject, _DEFAULT_RESOLUTION)

    file_format = piece.integer("midi:format", 0, 0xFFFF, _DEFAULT_FORMAT)
    buffer, start = bytearray(), 0
    rows: list[tuple[int, ...]] = []
    spans = []
    for track in tracks:
        first, events = len(rows), _in_order(found, track, "midi:hasEvent")
        rows += _event_rows(track, _with_deltas(events, start), buffer)
        if file_format == 2 and events:
            start = events[-1][1].integer("mk:absoluteTick", 0, _LAST_TICK, start)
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
            file_format,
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


def _with_deltas(events: Members, start: int) -> Iterator[tuple[int, Description]]:
    """Yield each event with its `midi:tick`, plus the time that deleted events before it took.

    A deletion shows as a gap before an event that keeps its first index. `start` is the track's
    absolute tick.
    """
    anchor, anchor_position, since_anchor = None, -1.0, 0
    for position, event in events:
        delta = event.integer("midi:tick", 0, MAX_QUANTITY)
        since_anchor += delta
        if "mk:absoluteTick" in event.values:
            if position > anchor_position + 1 and position == _iri_number(event):
                before = anchor.integer("mk:absoluteTick", 0, _LAST_TICK) if anchor else start
                gap = event.integer("mk:absoluteTick", 0, _LAST_TICK) - before
                delta += max(gap - since_anchor, 0)
            anchor, anchor_position, since_anchor = event, position, 0
        yield delta, event


def _event_rows(
    track: Description, events: Iterable[tuple[int, Description]], buffer: bytearray
) -> Iterator[tuple[int, ...]]:
    """Yield rows of the EVENT table, and add their payloads to `buffer`."""
    # python-midi, which rdf2midi writes with, always uses running status.
    habit = track.flag("mk:runningStatus", True)
    previous_status = delta = left_out = 0
    payload = b""
    for ticks, event in events:
        delta += ticks
        content = message(event)
        if content is None:
            left_out += 1
            continue
        delta_width = length_width = 0
        if "mk:deltaWidth" in event.values:
            delta_width = event.integer("mk:deltaWidth", 0, MAX_QUANTITY_BYTES)
            # A missing delta is the zero that ends the text before it, unless that was edited.
            if not delta_width and previous_status == META and payload.endswith(b"\0"):
                delta_width = NO_DELTA
        status, data1, data2, payload = content
        running = event.flag("mk:runningStatus", habit and previous_status == status < SYSEX)
        if status >= SYSEX:
            length_width = event.integer("mk:lengthWidth", 0, MAX_QUANTITY_BYTES, 0)
        if delta > MAX_QUANTITY:
            raise event.fault(f"comes more than {MAX_QUANTITY:,} ticks after the event before it")
        place = len(buffer), len(payload)
        yield delta, 0, *place, status, data1, data2, running, delta_width, length_width
        buffer += payload
        previous_status, delta = status, 0
    if left_out:
        _log.warning("<%s>: left out %d event(s) with no stated content", track.subject, left_out)
