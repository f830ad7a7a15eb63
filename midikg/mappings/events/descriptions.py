"""Gather from any RDF what rebuilding a MIDI file needs, and read its values with care."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from midikg.errors import InputError, LimitError
from midikg.mappings.events import vocabulary
from midikg.midi.events import MAX_EVENTS, MAX_TRACKS
from midikg.ontology.namespaces import BASE, NOTE, PIECE, PREFIXES, PROGRAM, RDF

TYPE = sys.intern("rdf:type")
MEMBER_PROPERTIES = ("midi:hasTrack", "midi:hasEvent")
_SINGLE_PROPERTIES = (
    "rdf:type rdfs:label midi:format midi:resolution midi:hasTracks midi:hasEvents midi:tick "
    "midi:channel midi:note midi:velocity midi:control midi:value midi:program midi:pitch "
    "midi:data midi:mpqn midi:bpm midi:numerator midi:denominator midi:metronome "
    "midi:thirtyseconds midi:alternatives midi:minor mk:index mk:runningStatus mk:deltaWidth "
    "mk:lengthWidth mk:metaType mk:statusByte mk:wrapperBytes mk:wrappedLength mk:headerLength "
    "mk:trackCountError mk:lengthError mk:undecodedBytes mk:followingBytes mk:absoluteTick "
    "mk:textEncoding rdf:first rdf:rest"
)
_CLASSES = (
    *vocabulary.CHANNEL_CLASSES.values(),
    *vocabulary.META_CLASSES.values(),
    *vocabulary.EXCLUSIVE_CLASSES.values(),
    *(vocabulary.UNKNOWN_META_CLASS, vocabulary.SYSTEM_CLASS, "midi:Track"),
)
# The namespace of midi2rdf's first version, which its example files use.
_EARLY_MIDI = "http://example.org/midi/"
# Subjects under these say by their IRI which piece, if any, they belong to.
_OWNED = (PIECE, "http://purl.org/midi-ld/pattern/", BASE)
_NUMBERED = (NOTE, PROGRAM, _EARLY_MIDI)
_SEQUENCE_ITEM = RDF + "_"
_MAX_SUBJECTS = MAX_EVENTS + MAX_TRACKS + 1_000_000
_SEVERAL = "\0several values"


def _by_iri(names: Iterable[str]) -> dict[str, str]:
    found = {}
    for name in names:
        prefix, _, local = name.partition(":")
        found[PREFIXES[prefix] + local] = sys.intern(name)
        if prefix == "midi":
            found[_EARLY_MIDI + local] = sys.intern(name)
    return found


_PROPERTY_NAMES = _by_iri([*_SINGLE_PROPERTIES.split(), *MEMBER_PROPERTIES])
_CLASS_NAMES = _by_iri(_CLASSES)


@lru_cache(maxsize=4096)
def _integer(text: str) -> int | None:
    """Arithmetic in SPARQL gives whole numbers such as 50.0."""
    try:
        number = float(text.rpartition("/")[2] if text.startswith(_NUMBERED) else text)
    except ValueError:
        return None
    return int(number) if number.is_integer() else None


@dataclass(slots=True)
class Description:
    """The values of one subject, by prefixed property."""

    subject: str
    values: dict[str, str]

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def fault(self, what: str) -> InputError:
        return InputError(f"<{self.subject}> {what}")

    def text(self, name: str) -> str:
        value = self.values.get(name)
        if value is None:
            raise self.fault(f"has no {name}")
        if value == _SEVERAL:
            raise self.fault(f"has more than one {name}; delete the old value")
        return value

    def integer(self, name: str, low: int, high: int, default: int | None = None) -> int:
        """Return an integer literal, or the number that ends an IRI such as a note's."""
        text = self.values.get(name)
        value = default if text is None else _integer(text)
        if value is None or not low <= value <= high:
            found = self.text(name)[:80]
            raise self.fault(f"has {name} {found}; it must be an integer from {low} to {high}")
        return value

    def flag(self, name: str, default: bool) -> bool:
        return self.text(name) in ("true", "1") if name in self.values else default

    def hex_bytes(self, name: str) -> bytes:
        text = self.text(name) if name in self.values else ""
        try:
            return bytes.fromhex(text)
        except ValueError:
            raise self.fault(f"has a {name} that is not hexadecimal") from None

    def data(self) -> bytes:
        """Return `midi:data`, which is a list of bytes such as "[0, 0, 65]"."""
        inside = self.text("midi:data").strip("[] ")
        try:
            return bytes(map(int, inside.split(","))) if inside else b""
        except ValueError:
            raise self.fault("has a midi:data that is not a list of bytes") from None


@dataclass(frozen=True)
class Descriptions:
    """Single values by subject, and the members of each piece and track."""

    values: dict[str, dict[str, str]] = field(default_factory=dict)
    members: dict[str, dict[str, list[str]]] = field(
        default_factory=lambda: {name: {} for name in MEMBER_PROPERTIES}
    )

    def of(self, subject: str) -> Description:
        return Description(subject, self.values.get(subject, {}))

    def listed(self, head: str) -> list[str]:
        """Return the items of an RDF list or an `rdf:Seq`, in order."""
        cell = self.of(head)
        if "rdf:first" not in cell:
            places = (name for name in cell.values if name.startswith(_SEQUENCE_ITEM))
            return [cell.text(name) for name in sorted(places, key=lambda n: (len(n), n))]
        items: dict[str, str] = {}
        while cell.subject != RDF + "nil":
            if cell.subject in items:
                raise cell.fault("is part of an RDF list that never ends")
            items[cell.subject] = cell.text("rdf:first")
            cell = self.of(cell.text("rdf:rest"))
        return list(items.values())


def gather(triples: Iterable[Any], piece: str = "") -> Descriptions:
    """Read Oxigraph triples or quads in any order, except those of pieces other than `piece`."""
    found = Descriptions()
    subjects, members, intern = found.values, found.members, sys.intern
    for triple in triples:
        predicate = triple.predicate.value
        name = _PROPERTY_NAMES.get(predicate)
        if name is None:
            if _SEQUENCE_ITEM not in predicate:
                continue
            name = predicate
        try:
            value = triple.object.value
        except AttributeError:  # An RDF 1.2 triple term is nothing that a MIDI file holds.
            continue
        subject = triple.subject.value
        value = _CLASS_NAMES.get(value) if name is TYPE else intern(value)
        if value is None or (piece and piece not in subject and subject.startswith(_OWNED)):
            continue
        if name in members:
            members[name].setdefault(subject, []).append(value)
            continue
        values = subjects.get(subject)
        if values is None:
            if len(subjects) == _MAX_SUBJECTS:
                raise LimitError(
                    f"the RDF holds more than the limit of {MAX_EVENTS:,} events; "
                    "choose one piece with --piece"
                )
            values = subjects[intern(subject)] = {}
        if values.setdefault(name, value) is not value:
            values[name] = _SEVERAL
    return found
