"""All the targets, shelved by composer. A shelf is indexed only when a source asks for it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from midikg.linking.match.describe import composer_of
from midikg.linking.match.shelf import Lineage, Shelf
from midikg.linking.records import Record
from midikg.text.codes import OWNERS
from midikg.text.people import Directory, Person, parse_people

_MAX_DEPTH = 4  # of movements within works within collections
_OWNED = re.compile(rf"(?i)\b({'|'.join(OWNERS)})[ .]*(?:anh|\d|[ivx]+\b)")


class Library:
    """`holders` are the spellings of one composer, whose records share a shelf."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records
        parents = {record.parent for record in records} - {""}
        self._parents = {it.id: it for it in records if it.id in parents} if parents else {}
        by_name: dict[str, list[int]] = defaultdict(list)
        for position, record in enumerate(records):
            by_name[self._composer(record)].append(position)
        self._positions: dict[Person | None, list[int]] = defaultdict(list)
        for name, positions in by_name.items():
            for holder in parse_people(name) or [None]:
                self._positions[holder] += positions
        self.holders = lru_cache(maxsize=1 << 14)(self._holders)
        self._directory = Directory(filter(None, self._positions))
        self._shelf = lru_cache(maxsize=64)(self._new_shelf)

    def shelves(self, people: tuple[Person, ...]) -> list[Shelf]:
        """Return the shelves of the composer and of nobody; without a composer, one of all."""
        if not people:
            return [self._shelf(None)]
        groups = [self.holders(people), frozenset([None]) if None in self._positions else None]
        return [self._shelf(group) for group in groups if group]

    def records(
        self, holders: frozenset[Person | None], *, with_parents: bool = False
    ) -> list[Record]:
        positions = {position for holder in holders for position in self._positions.get(holder, ())}
        records = [self._records[position] for position in sorted(positions)]
        if with_parents and self._parents:
            return list({it.id: it for record in records for it in self.lineage(record)}.values())
        return records

    def _holders(self, people: tuple[Person, ...]) -> frozenset[Person | None]:
        return frozenset(other for person in people for other in self._directory.find(person))

    def _new_shelf(self, holders: frozenset[Person | None] | None) -> Shelf:
        return Shelf(self._records if holders is None else self.records(holders), self.lineage)

    def _composer(self, record: Record) -> str:
        if len(record.composers) == 1:
            return record.composers[0]
        if name := next(filter(None, map(composer_of, self.lineage(record))), ""):
            return name
        owned = _OWNED.search(" ".join([*record.catalogue_numbers, *record.titles[:1]])[:500])
        return OWNERS.get(owned[1].lower(), "") if owned else ""

    def lineage(self, record: Record) -> Lineage:
        records = [record]
        while records[-1].parent in self._parents and len(records) < _MAX_DEPTH:
            records.append(self._parents[records[-1].parent])
        return records
