"""A score to event triples."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from midikg.analysis.harmony.reading import read_harmony
from midikg.analysis.key import Key
from midikg.mappings.events.payloads import data_statement, label, payload_statements
from midikg.mappings.events.printer import (
    ABSENT,
    DECIMAL_SCALE,
    EventPrinter,
    Integers,
    IriObject,
    Statement,
    Syntax,
    Typed,
)
from midikg.mappings.events.vocabulary import BEND_CENTRE, CHANNEL_CLASSES, CHANNEL_PROPERTIES
from midikg.midi import events as kinds
from midikg.midi.events import EventFile, Records
from midikg.midi.scanner import data_byte_count
from midikg.midi.score import Score
from midikg.ontology.namespaces import PIECE

_BLOCK_EVENTS = 8192
_DATA_PROPERTIES = ("midi:note", "midi:velocity", "midi:control", "midi:value", "midi:program")
_NOTE_PROPERTIES = ("mk:onsetBeats", "mk:durationBeats", "mk:onsetSeconds", "mk:durationSeconds")
_PROPERTIES = (
    *("mk:index", "midi:tick", "mk:absoluteTick", *_DATA_PROPERTIES),
    *("midi:pitch", "midi:scaleDegree", *_NOTE_PROPERTIES, "mk:deltaWidth", "mk:lengthWidth"),
)
_SCALES = {False: (0, 2, 4, 5, 7, 9, 11), True: (0, 2, 3, 5, 7, 8, 10)}
_LARGEST_DECIMAL = 9e12

Flags = NDArray[np.bool_]


def event_triples(score: Score, *, header: bool = True, turtle: bool = False) -> Iterator[bytes]:
    """Yield every triple of a piece, in chunks of whole N-Triples lines or of Turtle.

    Without `header`, what the `core` layer states about the piece is left out: its class, format,
    resolution, key, duration, note count and warnings. Turtle needs `turtle_preamble()` first.
    """
    syntax, piece, file = Syntax(turtle), PIECE + score.md5, score.file
    key = read_harmony(score).key
    tracks = [f"{piece}/track{index:02}" for index in range(len(file.tracks))]
    statements = _header(score, key) if header else []
    statements += _container(score)
    statements += [("midi:hasTrack", IriObject(track)) for track in tracks]
    habits, exceptions = _running_status(file)
    yield syntax.describe(piece, statements) + b"".join(
        syntax.describe(track, _track(file, index, habits[index]))
        for index, track in enumerate(tracks)
    )

    note_of = np.full(len(file.events), -1, np.int32)
    note_of[score.notes.event] = np.arange(len(score.notes))
    is_drum = score.drum_events()
    printer = EventPrinter(syntax, piece, _PROPERTIES)
    for start in range(0, len(file.events), _BLOCK_EVENTS):
        block = slice(start, start + _BLOCK_EVENTS)
        events = file.events[block]
        positions = np.arange(start, start + len(events))
        track_of = file.track_of(positions)
        index = positions - file.tracks["first"][track_of]
        first, stop, texts = _ready_statements(score, syntax, events, exceptions[block])
        values = {"mk:index": index} | _numbers(events, key, is_drum[block])
        values |= _note_times(score, note_of[block])
        table = np.stack([track_of, index, first, stop, *map(values.__getitem__, _PROPERTIES)])
        yield from printer.print(table, texts)


def turtle_preamble() -> bytes:
    return Syntax(turtle=True).preamble()


def _header(score: Score, key: Key | None) -> list[Statement]:
    return [
        ("rdf:type", IriObject("midi:Piece")),
        ("rdf:type", IriObject("midi:Pattern")),
        ("midi:format", score.format),
        ("midi:resolution", score.resolution),
        *([("midi:key", key.in_music21)] if key else []),
        ("mk:durationSeconds", score.duration_s),
        ("mk:noteCount", len(score.notes)),
        *(("mk:warning", warning.name) for warning in score.warnings),
    ]


def _bytes(predicate: str, data: bytes) -> list[Statement]:
    return [(predicate, Typed(data.hex().upper(), "hexBinary"))] if data else []


def _container(score: Score) -> list[Statement]:
    """The lyrics, and whatever sets the file's framing apart from a plain, correct one."""
    file = score.file
    found = _bytes("mk:wrapperBytes", file.wrapper) + _bytes("mk:followingBytes", file.header_tail)
    if file.wrapper:
        found.append(("mk:wrappedLength", len(file.buffer) - len(file.wrapper)))
    if file.header_length != 6:
        found.append(("mk:headerLength", file.header_length))
    if error := file.declared_tracks - len(file.tracks):
        found.append(("mk:trackCountError", error))
    syllables = (meta.payload for meta in score.metas if meta.type == kinds.LYRIC)
    if (lyrics := b"".join(syllables)).strip():
        found.append(("midi:lyrics", label(lyrics, score.text_encoding(lyrics))))
    return found


def _track(file: EventFile, index: int, uses_running_status: bool) -> list[Statement]:
    _, _, undecoded, end, following, length_error = file.tracks[index].item()
    return [
        ("rdf:type", IriObject("midi:Track")),
        ("mk:index", index),
        ("mk:runningStatus", uses_running_status),
        *([("mk:lengthError", length_error)] if length_error else []),
        *_bytes("mk:undecodedBytes", file.buffer[undecoded:end]),
        *_bytes("mk:followingBytes", file.buffer[end:following]),
    ]


def _running_status(file: EventFile) -> tuple[list[bool], Flags]:
    """Per track, whether a repeated status byte is mostly left out; per event, if it differs."""
    status, running = file.events["status"], file.events["running"].astype(bool)
    firsts, stops = file.tracks["first"], file.tracks["stop"]
    repeats = np.zeros(len(status) + 1, bool)
    repeats[1:-1] = (status[1:] == status[:-1]) & (status[1:] < kinds.SYSEX)
    repeats[firsts] = False
    habits = [
        bool(2 * np.count_nonzero(running[first:stop]) > np.count_nonzero(repeats[first:stop]))
        for first, stop in zip(firsts.tolist(), stops.tolist(), strict=True)
    ]
    return habits, running != (repeats[:-1] & np.repeat(habits, stops - firsts))


def _channel_statements(status: int) -> list[Statement]:
    return [("rdf:type", IriObject(CHANNEL_CLASSES[status & 0xF0])), ("midi:channel", status & 15)]


@cache
def _usual_statements(syntax: Syntax) -> list[bytes]:
    """Two for each channel status, in order."""
    statuses = range(kinds.NOTE_OFF, kinds.SYSEX)
    return [syntax.statement(*s) for status in statuses for s in _channel_statements(status)]


def _ready_statements(
    score: Score, syntax: Syntax, events: Records, exceptions: Flags
) -> tuple[Integers, Integers, list[bytes]]:
    """The statements that are not one number each, and every event's range among them."""
    texts = list(_usual_statements(syntax))
    status = events["status"]
    first = 2 * (status.astype(np.int64) - kinds.NOTE_OFF)
    stop = first + 2
    is_high = (events["data1"] | events["data2"]) > 127
    unusual = np.flatnonzero((status >= kinds.SYSEX) | is_high | exceptions)
    spans, known = [], {}
    buffer = score.data
    for event, is_exception in zip(
        events[unusual].tolist(), exceptions[unusual].tolist(), strict=True
    ):
        _, _, start, length, kind, data1, data2, running, _, _ = event
        if kind < kinds.SYSEX:
            data = bytes((data1, data2))[: data_byte_count(kind)] if data1 | data2 > 127 else b""
            content = kind, 0, data, bool(running) if is_exception else None
        else:
            content = kind, data1, buffer[start : start + length], None
        if content not in known:
            added = [syntax.statement(*statement) for statement in _statements(score, *content)]
            known[content] = len(texts), len(texts) + len(added)
            texts += added
        spans.append(known[content])
    if spans:
        first[unusual], stop[unusual] = np.array(spans).T
    return first, stop, texts


def _statements(
    score: Score, status: int, meta_type: int, data: bytes, running: bool | None
) -> list[Statement]:
    if status >= kinds.SYSEX:
        return payload_statements(status, meta_type, data, score)
    return [
        *_channel_statements(status),
        *([data_statement(data)] if data else []),
        *([] if running is None else [("mk:runningStatus", running)]),
    ]


@cache
def _data_byte_table(name: str) -> NDArray[np.uint8]:
    """By status: 1 or 2 if that data byte is the property's value, else 0."""
    table = np.zeros(256, np.uint8)
    for kind, names in CHANNEL_PROPERTIES.items():
        if name in names:
            table[kind : kind + 16] = 1 + names.index(name)
    return table


def _numbers(events: Records, key: Key | None, is_drum: Flags) -> dict[str, Integers]:
    status = np.ascontiguousarray(events["status"])
    data1, data2 = (np.minimum(events[name], 127).astype(np.int64) for name in ("data1", "data2"))
    values = {"midi:tick": events["delta"], "mk:absoluteTick": events["tick"]}
    for name in _DATA_PROPERTIES:
        byte = _data_byte_table(name).take(status)
        values[name] = np.where(byte == 1, data1, np.where(byte == 2, data2, ABSENT))
    bend = (data2 << 7 | data1) - BEND_CENTRE
    values["midi:pitch"] = np.where(status & 0xF0 == kinds.BEND, bend, ABSENT)

    degrees = np.full(12, ABSENT)
    if key:
        degrees[(key.tonic + np.array(_SCALES[key.minor])) % 12] = range(1, 8)
    is_pitched = (status < kinds.KEY_PRESSURE) & ~is_drum
    values["midi:scaleDegree"] = np.where(is_pitched, np.tile(degrees, 11)[data1], ABSENT)

    for name, column in (("mk:deltaWidth", "delta_width"), ("mk:lengthWidth", "length_width")):
        width = events[column].astype(np.int64)
        values[name] = np.where(width == 0, ABSENT, np.where(width == kinds.NO_DELTA, 0, width))
    return values


def _note_times(score: Score, note_of: NDArray[np.int32]) -> dict[str, Integers]:
    onsets = np.flatnonzero(note_of >= 0)
    notes, chosen = score.notes, note_of[onsets]
    tick, second = notes.onset_tick[chosen], notes.onset_s[chosen]
    times = (
        tick / score.ticks_per_beat,
        (notes.end_tick[chosen] - tick) / score.ticks_per_beat,
        second,
        notes.end_s[chosen] - second,
    )
    table = np.full((len(times), len(note_of)), ABSENT)
    table[:, onsets] = np.rint(np.minimum(times, _LARGEST_DECIMAL) * DECIMAL_SCALE).astype(np.int64)
    return dict(zip(_NOTE_PROPERTIES, table, strict=True))
