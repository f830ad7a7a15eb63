"""Who the composers and artists of a link are, among the people of its catalogue."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from midikg.linking.records import Catalogue, Record
from midikg.model.links import Link
from midikg.model.people import Musician, has_duplicates, namespace_of
from midikg.text.credited_names import parse_name
from midikg.text.identities import identities
from midikg.text.people import display_name

# A field of a link's facts, one of its values or "" for none, and who that is.
Credit = tuple[str, str, Musician]


def with_people(links: Sequence[Link], catalogue: Catalogue) -> list[Link]:
    """Fill in each link's `people`. Each gets one name, which no namesake shares."""
    known = {person.iris[0]: person for person in catalogue.people}
    targets = {link.target for link in links}
    records = defaultdict(list)
    for record in catalogue.records:
        if record.id in targets:
            records[record.id].append(record)
    parents = {record.parent for rows in records.values() for record in rows}
    wholes = {record.id: record for record in catalogue.records if record.id in parents}
    credits = [list(_credits(link, records[link.target], wholes, known)) for link in links]
    names = _names(links, credits)
    return [_credited(link, found, names) for link, found in zip(links, credits, strict=True)]


def _credits(
    link: Link, rows: Sequence[Record], wholes: Mapping[str, Record], known: Mapping[str, Musician]
) -> Iterator[Credit]:
    """A work of several composers may have a row for each. A movement may name none."""
    written = [it if it.composers or it.composer_ids else wholes.get(it.parent, it) for it in rows]
    iris = {
        "composer": [iri for record in written for iri in record.composer_ids],
        "artist": [iri for record in rows for iri in record.artist_ids],
    }
    for field, ids in iris.items():
        people = [known.get(iri, Musician((iri,))) for iri in dict.fromkeys(ids)]
        people = [it for it in people if it.names] or people
        values = link.facts.get(field, ())
        if len(people) == 1 and len(values) <= 1 and (values or field == "composer"):
            yield field, "".join(values), people[0]
            continue
        if field == "composer":
            people += [Musician(names=(name,)) for it in written for name in it.composers]
        for value in values:
            bearers = [it for it in people if any(_spells(name, value) for name in it.names)]
            if len([it for it in bearers if it.iris]) <= 1:
                yield from ((field, value, bearer) for bearer in bearers[:1])


def _spells(name: str, value: str) -> bool:
    return value in (name, display_name(name))


def _born(person: Musician) -> int:
    return max((parse_name(name).born for name in person.names), default=0)


def _are_two(one: Musician, other: Musician) -> bool:
    """Say whether two entries with one name are different people."""
    if not set(one.iris).isdisjoint(other.iris):
        return False
    if _born(one) and _born(other):
        return _born(one) != _born(other)
    spaces = [set(map(namespace_of, it.iris)) for it in (one, other)]
    return not all(map(has_duplicates, spaces[0] & spaces[1]))


def _names(links: Sequence[Link], credits: Sequence[Sequence[Credit]]) -> dict[Musician, str]:
    values: dict[Musician, Counter[str]] = defaultdict(Counter)
    accepted = set()
    for link, found in zip(links, credits, strict=True):
        for _, value, person in found:
            values[person].update(filter(None, [value]))
            accepted.update([person] if link.status == "accepted" else [])
    names = {
        person: max(used, key=lambda it: (_spells("".join(person.names[:1]), it), used[it]))
        for person, used in values.items()
        if used
    }
    namesakes = defaultdict(list)
    for person, identity in zip(
        names, map(identities(names.values()).get, names.values()), strict=True
    ):
        namesakes[identity].append(person)
    for people in namesakes.values():
        for person in people:
            # A mere candidate must not change the name of someone who is linked.
            rivals = (it for it in people if it in accepted or person not in accepted)
            if any(_are_two(person, it) for it in rivals) or _needs_dates(person, names[person]):
                names[person] += f" ({_distinction(person)})"
    return names


def _needs_dates(person: Musician, name: str) -> bool:
    """Without its dates, the name would pass for that of a well-known composer."""
    dated = f"{name} ({_born(person)})"
    return bool(_born(person)) and len(set(identities([name, dated]).values())) > 1


def _distinction(person: Musician) -> str:
    own = "".join(person.iris[:1])
    return str(_born(person) or person.remark or f"id {own.removeprefix(namespace_of(own))}")


def _credited(link: Link, credits: Sequence[Credit], names: Mapping[Musician, str]) -> Link:
    if not credits:
        return link
    renamed = {(field, value): names.get(person, value) for field, value, person in credits}
    facts = {
        field: tuple(dict.fromkeys(renamed.get((field, value), value) for value in values))
        for field, values in link.facts.items()
    }
    people = (
        Musician(person.iris, (names[person],) if value else (), person.kind)
        for _, value, person in credits
        if person.iris
    )
    return replace(link, facts=facts, people=tuple(people))
