"""Blocking: finding the few targets that are worth comparing with a source.

Targets are shelved by composer, and a shelf is parsed and indexed only when a source asks for it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

from midikg.linking.composers import PROLIFIC
from midikg.linking.describe import Work, composer_of, describe
from midikg.linking.people import Directory, Person, parse_people, sound
from midikg.linking.records import Record

MAX_CANDIDATES = 24
MAX_BLOCK = 400  # a key that more targets share says too little
_MAX_DEPTH = 4
_PROLIFIC = {sound(name.lower()): set(forms.split()) for name, forms in PROLIFIC.items()}


class Shelf:
    """Some targets, parsed, with an index from blocking keys to their positions."""

    def __init__(self, works: dict[int, Work]) -> None:
        self.works = works
        self._blocks: dict[Hashable, list[int]] = defaultdict(list)
        self._numbers: dict[str, set[int]] = defaultdict(set)
        for position, work in works.items():
            for code in work.codes:
                self._blocks[code[:2]].append(position)
                self._numbers[code.prefix].add(code.number)
            for key in _keys(work):
                self._blocks[key].append(position)

    def by_code(self, source: Work) -> list[int]:
        blocks = [self._blocks.get(code[:2], []) for code in source.codes]
        return list(dict.fromkeys(p for block in blocks if len(block) <= MAX_BLOCK for p in block))

    def by_title(self, source: Work) -> list[int]:
        """Return the targets that share most keys with the source, a rare key counting more."""
        votes: Counter[int] = Counter()
        for key in _keys(source):
            block = self._blocks.get(key, ())
            if 0 < len(block) <= MAX_BLOCK:
                votes.update(dict.fromkeys(block, 1 + 8 // len(block)))
        return [position for position, _ in votes.most_common(MAX_CANDIDATES)]

    def may_lack_a_twin(self, work: Work, *, by_number: bool) -> bool:
        """Say whether the composer may have an unlisted work of this form and key, or number."""
        if any(self._is_complete(code.prefix) for code in work.codes):
            return False
        surnames = [surname for person in work.people for surname in person.surnames]
        forms = work.forms or work.genres
        if forms and any(_PROLIFIC.get(name, set()).issuperset(forms) for name in surnames):
            return True
        return not by_number and max(work.numbers, default=0) > 12

    def _is_complete(self, prefix: str) -> bool:
        numbers = self._numbers[prefix]
        return prefix != "op" and len(numbers) >= max(50, 0.9 * max(numbers))


def _keys(work: Work) -> set[Hashable]:
    keys: set[Hashable] = set()
    for words in [*(name.words for name in work.names), work.movement or ()]:
        keys.update(word[:5] for word in words)
        keys.update(word[-5:] for word in words if len(word) > 5)
        keys.add("".join(words))
    keys.discard("")
    scoring = min(work.scoring, default="")
    for form in work.forms or work.genres:
        keys.update([form, (form, scoring)])
        keys.update((form, number) for number in work.numbers)
        keys.update((form, "key", key.pitch_class) for key in work.keys)
        keys.update((form, number, key.pitch_class) for number in work.numbers for key in work.keys)
    for name in work.names[:2]:
        keys.update((name.words[0], number) for number in work.numbers)
    return keys


class Library:
    """All the targets, by composer."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records
        parents = {record.parent for record in records}
        self._parents = {record.id: record for record in records if record.id in parents}
        self._positions: dict[Person | str | None, list[int]] = defaultdict(list)
        for position, record in enumerate(records):
            for holder in self._holders(record):
                self._positions[holder].append(position)
        self._directory = Directory(key for key in self._positions if isinstance(key, Person))
        self._shelf = lru_cache(maxsize=64)(self._build_shelf)
        self._find = lru_cache(maxsize=1 << 14)(self._directory.find)
        self._describe_parent = lru_cache(maxsize=1 << 12)(self._describe)

    def _holders(self, record: Record) -> Sequence[Person | str | None]:
        people = parse_people(composer_of(record))
        if not people and record.parent in self._parents:
            people = parse_people(composer_of(self._parents[record.parent]))
        return people or [None]

    def shelves(self, source: Work) -> Iterator[Shelf]:
        """Yield the shelves of the source's composer and of nobody; without a composer, all."""
        if not source.people:
            yield self._shelf("all")
            return
        holders = {other for person in source.people for other in self._find(person)}
        yield from map(self._shelf, sorted(holders, key=lambda person: person.sounds))
        if None in self._positions:
            yield self._shelf(None)

    def _build_shelf(self, holder: Person | str | None) -> Shelf:
        positions = range(len(self._records)) if holder == "all" else self._positions[holder]
        return Shelf({position: self._describe(self._records[position]) for position in positions})

    def _describe(self, record: Record, depth: int = 0) -> Work:
        parent = self._parents.get(record.parent) if depth < _MAX_DEPTH else None
        return describe(record, self._describe_parent(parent, depth + 1) if parent else None)
