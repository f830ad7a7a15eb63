"""The composers and artists of a project, each with the IRIs that the catalogues give."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from midikg.mappings.iris import value_iri
from midikg.model.fields import PERSON_FIELDS
from midikg.model.partitions import Forest
from midikg.model.people import Musician, MusicianKind, has_duplicates, namespace_of
from midikg.model.resolver import Facts
from midikg.ontology.terms import describe, iri
from midikg.storage.collection import Collection
from midikg.text.credited_names import is_group, is_inverted, parse_name
from midikg.text.identities import Identity, family_of, identities
from midikg.text.meanings import people_among

FACT_LAYERS = ("stated", "linked", "predicted")


@dataclass(frozen=True)
class Value:
    """A person as the value of one field, and the first layer that asserts it."""

    field: str
    label: str
    layer: str

    @property
    def term(self) -> str:
        return iri(value_iri(self.field, self.label))


@dataclass(frozen=True)
class Agent:
    """A person or a group. `spellings` are those of the tables and the links."""

    values: Sequence[Value]
    spellings: Sequence[str]
    iris: Sequence[str]
    kind: MusicianKind


class _Catalogues:
    """The people of all catalogues. Those who share an IRI are one, known by any of its IRIs."""

    def __init__(self, people: Iterable[Musician]) -> None:
        entries, self._same = list(dict.fromkeys(people)), Forest()
        for person in entries:
            self._same.join(*person.iris)
        self.entries: dict[str, list[Musician]] = defaultdict(list)
        for person in entries:
            self.entries[self.key(person)].append(person)

    def key(self, person: Musician) -> str:
        return self._same.root(person.iris[0])

    def iris(self, keys: Iterable[str]) -> set[str]:
        return {iri for key in keys for person in self.entries[key] for iri in person.iris}

    def bearers(self, spellings: Mapping[str, Identity]) -> dict[Identity, set[str]]:
        """Return who bears each name, but for mere initials and surnames of the little known."""
        wanted = {mark for text in spellings for mark in _marks(text)}
        named = [
            (name, key)
            for key, people in self.entries.items()
            for person in people
            for place, name in enumerate(person.names)
            if (not place or " " in name) and not wanted.isdisjoint(_marks(name))
        ]
        jointly, keys = identities([*spellings, *(name for name, _ in named)]), defaultdict(set)
        for name, key in named:
            keys[jointly[name]].add(key)
        found: dict[Identity, set[str]] = defaultdict(set)
        for text, identity in spellings.items():
            if jointly[text].standing != "ambiguous":
                found[identity] |= keys[jointly[text]]
        return found

    def clash(self, keys: Iterable[str], *, allow_duplicates: bool) -> bool:
        """Say whether these are different people, by their dates or by one database."""
        spaces, births = Counter[str](), set()
        for key in keys:
            spaces.update(set(map(namespace_of, self.iris([key]))))
            births |= {parse_name(name).born for it in self.entries[key] for name in it.names}
        repeated = (space for space, count in spaces.items() if count > 1)
        is_repeated = any(not (allow_duplicates and has_duplicates(it)) for it in repeated)
        return is_repeated or len(births - {0}) > 1


def _marks(text: str) -> tuple[str, ...]:
    name = parse_name(text)
    return family_of(name), *name.keys


def people_of(collection: Collection) -> list[Agent]:
    return collection.remember(
        "people",
        collection.facts_stamp,
        lambda: find_people(collection.facts, collection.musicians),
    )


def find_people(facts: Facts, directory: Iterable[Musician]) -> list[Agent]:
    """Return everyone whom a fact names. `directory` holds the people of the catalogues."""
    identity_of = people_among(facts.spellings.asserted)
    values, spellings = defaultdict(list), defaultdict(list)
    for value in _values(facts):
        if value.label in identity_of:
            values[identity_of[value.label]].append(value)
    for field, text in facts.known_spellings:
        if field in PERSON_FIELDS and text in identity_of:
            spellings[identity_of[text]].append(text)
    credited = [it for link in facts.links if link.status == "accepted" for it in link.people]
    catalogues = _Catalogues(chain(directory, credited))
    by_name, by_link = catalogues.bearers(identity_of), _linked(facts, identity_of, catalogues)

    def person(identity: Identity) -> Agent:
        keys = _keys(identity, by_link[identity], by_name.get(identity, set()), catalogues)
        names = list(dict.fromkeys([*spellings[identity], *(it.label for it in values[identity])]))
        kinds = {it.kind for key in keys for it in catalogues.entries[key]} - {""}
        fields = {value.field for value in values[identity]}
        kind = kinds.pop() if len(kinds) == 1 else _kind(identity, names, fields)
        return Agent(values[identity], names, sorted(catalogues.iris(keys)), kind)

    return list(map(person, values))


def _values(facts: Facts) -> Iterator[Value]:
    met = set()
    for layer, cells in zip(FACT_LAYERS, (facts.stated, facts.linked, facts.asserted), strict=True):
        for field in PERSON_FIELDS:
            for label in sorted({c.value for cs in cells.get(field, {}).values() for c in cs}):
                if (field, label) not in met:
                    met.add((field, label))
                    yield Value(field, label, layer)


def _linked(
    facts: Facts, identity_of: Mapping[str, Identity], catalogues: _Catalogues
) -> dict[Identity, set[str]]:
    """Return whom the accepted links credit.

    Some catalogues give a composer's IRI and no name. That is the composer of the linked pieces if
    at least two works say so, and they are the most of those of either side.
    """
    found: dict[Identity, set[str]] = defaultdict(set)
    works: dict[tuple[Identity, str], set[str]] = defaultdict(set)
    for link in facts.links:
        for person in link.people if link.status == "accepted" else ():
            claims = facts.asserted.get("composer", {}).get(link.source, ())
            for name in person.names:
                for field in PERSON_FIELDS:
                    if name in link.facts.get(field, ()):
                        found[identity_of[facts.spelling(field, name)]].add(catalogues.key(person))
            if not person.names and len(claims) == 1 and claims[0].source != "predicted":
                works[identity_of[claims[0].value], catalogues.key(person)].add(link.target)
    totals = Counter[object]()
    for pair, targets in works.items():
        totals.update(dict.fromkeys(pair, len(targets)))
    for (identity, key), targets in works.items():
        is_unnamed = not any(person.names for person in catalogues.entries[key])
        if is_unnamed and 2 * len(targets) > max(totals[identity], totals[key], 2):
            found[identity].add(key)
    return found


def _keys(identity: Identity, linked: set[str], named: set[str], known: _Catalogues) -> set[str]:
    if identity.standing == "ambiguous" or known.clash(linked, allow_duplicates=True):
        return set()
    is_shared = known.clash(linked | named, allow_duplicates=identity.standing == "well known")
    return linked if is_shared else linked | named


def _kind(identity: Identity, spellings: Sequence[str], fields: set[str]) -> MusicianKind:
    """Composers are people unless their name says otherwise. An artist's name seldom tells."""
    if any(map(is_group, spellings)):
        return "group"
    names = list(map(parse_name, spellings))
    if any(name.is_collective for name in names):
        return ""
    # "Dylan, Bob" and "Hank Williams Jr." are written as only a person's name is.
    is_marked = any(name.generation for name in names) or any(map(is_inverted, spellings))
    is_person = identity.standing == "well known" or is_marked
    return "person" if is_person or ("composer" in fields and "artist" not in fields) else ""


def same_as_lines(people: Iterable[Agent], layer: str) -> Iterator[str]:
    """Join a person's values to one another, and each of them to the catalogues' IRIs."""
    for person in people:
        for place, value in enumerate(person.values):
            # The catalogues' word on a stated value is still a linked fact.
            if layer == value.layer.replace("stated", "linked"):
                yield from describe(value.term, *(("owl:sameAs", iri(it)) for it in person.iris))
            for earlier in person.values[:place] if layer == value.layer else ():
                yield from describe(value.term, ("owl:sameAs", earlier.term))
                yield from describe(earlier.term, ("owl:sameAs", value.term))


def other_spelling_lines(facts: Facts) -> Iterator[str]:
    """Each spelling of a table has an IRI, which leads to that of the value."""
    for field, text in dict.fromkeys((it.field, it.value) for it in facts.labels if not it.part):
        own, usual = (value_iri(field, it) for it in (text, facts.spelling(field, text)))
        if own != usual:
            yield from describe(iri(own), ("owl:sameAs", iri(usual)))
