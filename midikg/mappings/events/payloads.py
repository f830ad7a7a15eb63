"""What is stated about an event with a payload: meta, system-exclusive and system events."""

import codecs
import re

from midikg.mappings.events.printer import IriObject, Statement, Typed
from midikg.mappings.events.vocabulary import (
    DEFAULT_ENCODING,
    EXCLUSIVE_CLASSES,
    LABELLED_TYPES,
    META_CLASSES,
    MICROSECONDS_PER_MINUTE,
    SYSTEM_CLASS,
    UNKNOWN_META_CLASS,
)
from midikg.midi import events
from midikg.midi.meta import TEXT_TYPES, is_valid
from midikg.midi.score import Score

# XML, and so RDF/XML and SPARQL's XML results, cannot hold these.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Text that every RDF syntax and parser hands back unchanged.
_PLAIN = re.compile(r"[!-~]([ -~]*[!-~])?")


def label(text: bytes, encoding: str) -> str:
    readable = _CONTROLS.sub("", text.decode(encoding, "replace"))
    return readable.replace("\r\n", "\n").replace("\r", "\n")


def data_statement(data: bytes) -> Statement:
    return "midi:data", str(list(data))


def payload_statements(
    status: int, meta_type: int, payload: bytes, score: Score
) -> list[Statement]:
    """Return the class of an event and its content, interpreted where that loses nothing."""
    if status in EXCLUSIVE_CLASSES:
        return [("rdf:type", IriObject(EXCLUSIVE_CLASSES[status])), data_statement(payload)]
    if status != events.META:
        return [
            ("rdf:type", IriObject(SYSTEM_CLASS)),
            ("mk:statusByte", status),
            data_statement(payload),
        ]

    found: list[Statement] = [
        ("rdf:type", IriObject(META_CLASSES.get(meta_type, UNKNOWN_META_CLASS)))
    ]
    if meta_type not in META_CLASSES:
        found.append(("mk:metaType", meta_type))
    if meta_type in TEXT_TYPES:
        encoding = codecs.lookup(score.text_encoding(payload)).name
        text = label(payload, encoding)
        found.append(("rdfs:label", text))
        is_plain = meta_type in LABELLED_TYPES and _PLAIN.fullmatch(text)
        if is_plain and text.encode() == payload:
            return found
        if encoding != DEFAULT_ENCODING:
            found.append(("mk:textEncoding", encoding))
    fields = _fields(meta_type, payload) if is_valid(meta_type, payload) else []
    return found + (fields or [data_statement(payload)])


def _fields(meta_type: int, payload: bytes) -> list[Statement]:
    if meta_type == events.TEMPO:
        tempo = int.from_bytes(payload)
        bpm = Typed(repr(MICROSECONDS_PER_MINUTE / tempo).removesuffix(".0"), "double")
        return [("midi:mpqn", tempo), ("midi:bpm", bpm)]
    if meta_type == events.TIME_SIGNATURE:
        return [
            ("midi:numerator", payload[0]),
            ("midi:denominator", 2 ** payload[1]),
            ("midi:metronome", payload[2]),
            ("midi:thirtyseconds", payload[3]),
        ]
    if meta_type == events.KEY_SIGNATURE:
        sharps = int.from_bytes(payload[:1], signed=True)
        return [("midi:alternatives", sharps), ("midi:minor", payload[1])]
    return []
