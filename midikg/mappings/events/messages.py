"""The description of one event to its status and bytes."""

import logging
import math

from midikg.errors import InputError
from midikg.io.encodings import check_encoding
from midikg.mappings.events import vocabulary
from midikg.mappings.events.descriptions import TYPE, Description
from midikg.mappings.events.payloads import label
from midikg.mappings.events.vocabulary import BEND_CENTRE, DEFAULT_ENCODING, MICROSECONDS_PER_MINUTE
from midikg.midi import events
from midikg.midi.meta import TEXT_TYPES
from midikg.midi.scanner import data_byte_count

# Status, two data bytes (the first is the type of a meta event), and payload.
Message = tuple[int, int, int, bytes]

_CHANNEL_KINDS = {name: kind for kind, name in vocabulary.CHANNEL_CLASSES.items()}
_META_TYPES = {name: meta_type for meta_type, name in vocabulary.META_CLASSES.items()}
_EXCLUSIVE_STATUSES = {name: status for status, name in vocabulary.EXCLUSIVE_CLASSES.items()}
# What midi2rdf's first version wrote, as plain numbers, for these properties.
_EARLY_PROPERTIES = {"midi:note": "midi:pitch", "midi:program": "midi:value"}
_FIELDS = {
    events.TEMPO: ("midi:mpqn", "midi:bpm"),
    events.TIME_SIGNATURE: ("midi:numerator", "midi:denominator"),
    events.KEY_SIGNATURE: ("midi:alternatives", "midi:minor"),
}
_LARGEST_TEMPO = 2**24 - 1
_log = logging.getLogger("midikg")


def message(event: Description) -> Message | None:
    """Return None for the kinds of event whose content midi2rdf does not write."""
    if TYPE not in event.values:
        raise event.fault("has no rdf:type that is a kind of event, such as midi:NoteOnEvent")
    name = event.text(TYPE)
    if name in _CHANNEL_KINDS:
        return _channel_message(event, _CHANNEL_KINDS[name])
    if name in _META_TYPES:
        return events.META, _META_TYPES[name], 0, _meta_payload(event, _META_TYPES[name])
    if name in _EXCLUSIVE_STATUSES:
        return (_EXCLUSIVE_STATUSES[name], 0, 0, event.data()) if "midi:data" in event else None
    if name == vocabulary.UNKNOWN_META_CLASS:
        if "mk:metaType" not in event:
            return None
        meta_type = event.integer("mk:metaType", 0, 255)
        return events.META, meta_type, 0, _meta_payload(event, meta_type)
    if name != vocabulary.SYSTEM_CLASS:
        raise event.fault(f"is a {name}, not an event")
    status, data = event.integer("mk:statusByte", 0xF1, 0xFE), event.data()
    if status == events.ESCAPE or len(data) != data_byte_count(status):
        raise event.fault("has a midi:data of the wrong length for its mk:statusByte")
    return status, 0, 0, data


def _channel_message(event: Description, kind: int) -> Message | None:
    values = event.values
    status = kind | event.integer("midi:channel", 0, 15)
    # midi2rdf states the data bytes of a damaged file as they are.
    high = 127 if "mk:index" in values else 255
    if kind == events.BEND:
        highest = (high << 7 | 127) - BEND_CENTRE
        bend = event.integer("midi:pitch", -BEND_CENTRE, highest) + BEND_CENTRE
        data = [bend & 127, bend >> 7]
    elif kind in (events.KEY_PRESSURE, events.PRESSURE) and "midi:value" not in values:
        if "midi:data" not in values:
            return None
        data = [min(byte, 127) for byte in event.data()]
    else:
        data = []
        for name in vocabulary.CHANNEL_PROPERTIES[kind]:
            if name not in values and _EARLY_PROPERTIES.get(name) in values:
                name = _EARLY_PROPERTIES[name]
            data.append(event.integer(name, 0, high))
    data += (0, 0)
    if "midi:data" in values:
        # A byte above 127 is stated as 127, and comes back unless that value was edited.
        for place, byte in enumerate(event.data()[:2]):
            if data[place] == 127:
                data[place] = max(byte, 127)
    return status, data[0], data[1], b""


def _meta_payload(event: Description, meta_type: int) -> bytes:
    """Other properties win over `midi:data`, so that an impossible value can be put right."""
    if meta_type in TEXT_TYPES:
        return _text(event)
    if "midi:data" in event and not any(map(event.__contains__, _FIELDS.get(meta_type, ()))):
        return event.data()
    if meta_type == events.TEMPO:
        return _tempo(event).to_bytes(3)
    if meta_type == events.TIME_SIGNATURE:
        denominator = event.integer("midi:denominator", 1, 2**255)
        if denominator.bit_count() != 1:
            raise event.fault(f"has midi:denominator {denominator}; it must be a power of two")
        numerator, power = event.integer("midi:numerator", 0, 255), denominator.bit_length() - 1
        clicks = event.integer("midi:metronome", 0, 255, 24)
        return bytes((numerator, power, clicks, event.integer("midi:thirtyseconds", 0, 255, 8)))
    if meta_type == events.KEY_SIGNATURE:
        sharps = event.integer("midi:alternatives", -128, 127)
        return bytes((sharps % 256, event.integer("midi:minor", 0, 255)))
    return b"" if meta_type == events.END_OF_TRACK else event.data()


def _text(event: Description) -> bytes:
    """The stated bytes while the label is still their readable form, and else the label."""
    if "midi:data" in event and "rdfs:label" not in event:
        return event.data()
    text = event.text("rdfs:label")
    encoding = event.text("mk:textEncoding") if "mk:textEncoding" in event else DEFAULT_ENCODING
    try:
        check_encoding(encoding)
    except InputError as error:
        raise event.fault(f"has an {error}") from None
    if "midi:data" in event:
        data = event.data()
        # Some RDF/XML parsers change white space, which must not pass for an edit.
        if label(data, encoding).split() == text.split():
            return data
        _warn_of_disagreement(event, "rdfs:label", "midi:data")
    try:
        return text.encode(encoding)
    except UnicodeError:
        return text.encode(errors="replace")


def _warn_of_disagreement(event: Description, used: str, other: str) -> None:
    _log.warning("<%s>: using %s; delete it to use %s, which differs", event.subject, used, other)


def _tempo(event: Description) -> int:
    if "midi:bpm" not in event:
        return event.integer("midi:mpqn", 0, _LARGEST_TEMPO)
    text = event.text("midi:bpm")
    try:
        from_bpm = round(MICROSECONDS_PER_MINUTE / float(text))
    except (ValueError, ArithmeticError):
        from_bpm = 0
    if "midi:mpqn" not in event:
        if not 0 < from_bpm <= _LARGEST_TEMPO:
            raise event.fault(f"has midi:bpm {text[:80]}; it must be a number from 3.6 up")
        return from_bpm
    tempo = event.integer("midi:mpqn", 0, _LARGEST_TEMPO)
    # rdflib writes a double in Turtle with seven digits.
    if not math.isclose(tempo, from_bpm, rel_tol=1e-5):
        _warn_of_disagreement(event, "midi:mpqn", "midi:bpm")
    return tempo
