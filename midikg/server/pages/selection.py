"""The pieces that an address asks for. A list, its table and a decision on it share this."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from urllib.parse import urlencode

from midikg.errors import InputError
from midikg.mappings.people import Agent
from midikg.midi.notation import MIDI_SUFFIXES, NOTATION_SUFFIXES
from midikg.model.claims import PieceId
from midikg.model.fields import PERSON_FIELDS, value_key
from midikg.ontology.namespaces import PIECE
from midikg.project.searching import SEARCHES
from midikg.reports import Found
from midikg.server.listing import SUGGESTED, Listing
from midikg.server.site import Site
from midikg.server.words import Query

PAGE_SIZE = 40
FILTER = "f."
CAPACITIES = (*PERSON_FIELDS, "sequencer")
_MOST_FOUND = 200
Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    total: int
    number: int
    last: int


def page_of(items: Sequence[Item], typed: str) -> Page[Item]:
    last = max(1, math.ceil(len(items) / PAGE_SIZE))
    number = min(max(int(typed[:9]) if typed.isdecimal() else 0, 1), last)
    return Page(items[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], len(items), number, last)


@dataclass
class Selection:
    """`q` is searched for `by` its words, or as one of the project's other kinds of query.

    A filter `f.<field>` is a standing, or "=" and an asserted value, or "?" and a suggested one.
    `versions` names a piece of a version group, and `person` someone in any of their capacities.
    `work` asks for the pieces that encode a record of a catalogue, or may.
    """

    listing: Listing
    asked: dict[str, str]
    pieces: Sequence[PieceId] = ()
    places: dict[PieceId, Found] = field(default_factory=dict)

    @classmethod
    def named(cls, listing: Listing, parameters: Mapping[str, str]) -> "Selection":
        """Return the selection, as yet without its pieces."""
        names = ("q", "by", "versions", "person", "work")
        given = {n: v for n, v in parameters.items() if v and (n in names or n.startswith(FILTER))}
        return cls(listing, given)

    @property
    def address(self) -> str:
        return urlencode(self.asked)

    @property
    def filters(self) -> dict[str, str]:
        return {n.removeprefix(FILTER): v for n, v in self.asked.items() if n.startswith(FILTER)}

    @property
    def query(self) -> Query:
        return Query("" if self.asked.get("by") in SEARCHES else self.asked.get("q", ""))

    def columns(self, most: int = 3) -> list[str]:
        fields = self.listing.fields
        return sorted(fields, key=lambda name: name not in self.filters)[:most]

    def matched(self, piece: PieceId) -> Iterator[tuple[str, str]]:
        """Yield the texts that made a piece fit, where its row does not show them."""
        listing, query = self.listing, self.query
        shown = [listing.title(piece), listing.paths[piece][0]]
        shown += [value for name in self.columns() for value in listing.cell(name, piece).values]
        met = set[str]().union(*map(query.found_in, shown))
        others = [("also at", path) for path in listing.paths[piece][1:]]
        for kind, text in (*others, *listing.texts(piece)) if "q" in self.asked else ():
            if new := query.found_in(text) - met:
                met |= new
                yield kind, text


def select(site: Site, listing: Listing, parameters: Mapping[str, str]) -> Selection:
    chosen = Selection.named(listing, parameters)
    asked, pieces = chosen.asked, listing.pieces
    if "q" in asked and asked.get("by") in SEARCHES:
        chosen.places = _search(site, asked["by"], asked["q"])
        pieces = [piece for piece in chosen.places if piece in listing.paths]
    if "versions" in asked:
        among = set(pieces)
        group = listing.collection.versions.group_of.get(asked["versions"], ())
        pieces = [piece for piece in group if piece in among]
    if "person" in asked:
        held = (_having(listing, name, "=" + it) for name, it in names_of(listing, asked["person"]))
        among = set[str]().union(*held)
        pieces = [piece for piece in pieces if piece in among]
    if "work" in asked:
        sources = list({link.source for link in listing.links_to.get(asked["work"], ())})
        links = listing.collection.facts_about(sources).links
        among = {link.source for link in links if link.target == asked["work"]}
        pieces = [piece for piece in pieces if piece in among]
    for name, wanted in chosen.filters.items():
        among = _having(listing, name, wanted)
        pieces = [piece for piece in pieces if piece in among]
    chosen.pieces = chosen.query.ranked(pieces, listing.words)
    return chosen


def _search(site: Site, kind: str, typed: str) -> dict[PieceId, Found]:
    # The project would take such a melody for a file, and look for it on this machine's disk.
    if kind == "melody" and typed.lower().endswith((*MIDI_SUFFIXES, *NOTATION_SUFFIXES)):
        raise InputError("type the notes of the melody, such as E4 D4 C4 D4 E4")
    found = site.project.search(**{kind: typed}, count=_MOST_FOUND)
    return {place.piece.removeprefix(PIECE): place for place in found}


def _having(listing: Listing, name: str, wanted: str) -> set[PieceId]:
    cells = listing.cells.get(name, {})
    if wanted[0] not in "=?":
        if wanted == "missing":
            return listing.paths.keys() - cells.keys()
        return {piece for piece, cell in cells.items() if cell.standing == wanted}
    is_suggested = wanted[0] == "?"
    value = spelled(listing, name, wanted[1:])
    return {
        piece
        for piece, cell in cells.items()
        if value in cell.values and (cell.standing == SUGGESTED) == is_suggested
    }


def person_named(listing: Listing, typed: str) -> Agent | None:
    return next(filter(None, (listing.people.get((name, typed)) for name in PERSON_FIELDS)), None)


def names_of(listing: Listing, typed: str) -> list[tuple[str, str]]:
    """Return each capacity that a person may have, with how it spells them."""
    person = person_named(listing, typed)
    labels = {value.field: value.label for value in person.values} if person else {}
    return [(it, labels.get(it) or spelled(listing, it, typed) or typed) for it in CAPACITIES]


def spelled(listing: Listing, name: str, typed: str) -> str | None:
    """Return a value as the listing has it, given any of its spellings."""
    held = listing.counts.get(name, Counter[str]()), listing.doubted.get(name, Counter[str]())
    value = listing.collection.recent_facts.spelling(name, typed)
    if any(value in values for values in held):
        return value
    key = value_key(name, value)
    return next((it for values in held for it in values if value_key(name, it) == key), None)
