"""Finding the few targets that are worth comparing with a source.

Targets are shelved by composer. A shelf is indexed only when a source asks for it, and a target is
parsed only when it becomes a candidate.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, lru_cache

from midikg.linking.match.blocking import keys_of, sketch, sketch_of_work
from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Work, composer_of, describe
from midikg.linking.match.instruments import is_usual
from midikg.linking.records import Record
from midikg.text.composers import PROLIFIC
from midikg.text.people import Directory, Person, parse_people, sound

MAX_CANDIDATES = 24
MAX_BLOCK = 400  # a key that more targets share says too little
_MAX_DEPTH = 4  # of movements within works within collections
_PROLIFIC = {sound(name.lower()): set(forms.split()) for name, forms in PROLIFIC.items()}

Lineage = list[Record]  # a record, its parent, and so on


class Shelf:
    """Some targets, with an index from blocking keys to their positions."""

    def __init__(self, positions: Sequence[int], lineage: Callable[[int], Lineage]) -> None:
        self._positions, self._lineage = positions, lineage
        self._works: dict[int, Work] = {}
        self._blocks: dict[Hashable, list[int]] = defaultdict(list)
        numbers: dict[str, set[int]] = defaultdict(set)
        first_code: dict[Hashable, int] = {}
        reused = set()
        for position in positions:
            found = sketch(lineage(position))
            for key in {*keys_of(found), *(code[:2] for code in found.codes)}:
                self._blocks[key].append(position)
            for code in found.codes:
                numbers[code.prefix].add(code.number)
            if len(found.words) > 2 and found.codes and found.codes[0].prefix != "op":
                name, number = (found.codes[0].prefix, *found.words), found.codes[0].number
                if first_code.setdefault(name, number) != number:
                    reused.add(name)
        # As with the hymns that Bach set again and again.
        self._reuses_names = len(reused) >= max(10, 0.1 * len(first_code))
        self._complete = {
            prefix
            for prefix, found in numbers.items()
            if prefix != "op" and len(found) >= max(50, 0.9 * max(found))
        }

    def work(self, position: int) -> Work:
        if position not in self._works:
            work = None
            for record in reversed(self._lineage(position)):
                work = self._works[position] = describe(record, work)
        return self._works[position]

    def by_code(self, source: Work) -> list[int]:
        blocks = [self._blocks.get(code[:2], []) for code in source.codes]
        return [position for block in blocks if len(block) <= MAX_BLOCK for position in block]

    def by_title(self, source: Work) -> list[int]:
        """Return the targets that share most keys with the source, a rare key counting more."""
        if len(self._positions) <= MAX_CANDIDATES:
            return list(self._positions)
        votes: Counter[int] = Counter()
        for key in dict.fromkeys(keys_of(sketch_of_work(source))):
            block = self._blocks.get(key, ())
            if 0 < len(block) <= MAX_BLOCK:
                votes.update(dict.fromkeys(block, len(block) ** -0.5))
        ranked = votes.most_common(MAX_CANDIDATES)
        return [position for position, vote in ranked if vote > 0.4 * ranked[0][1]]

    def may_lack_a_twin(self, work: Work, result: Comparison) -> bool:
        """Say whether the composer may have an unlisted work that would fit just as well."""
        if any(code.prefix in self._complete for code in work.codes):
            return False
        if result.agrees("title"):
            return self._reuses_names
        forms = work.forms or work.genres
        if forms == ("concerto",) and result.agrees("scoring"):
            forms = forms if is_usual(work.scoring, forms) else ("solo-concerto",)
        surnames = [surname for person in work.people for surname in person.surnames]
        if forms and any(_PROLIFIC.get(name, set()).issuperset(forms) for name in surnames):
            return True
        return not result.agrees("number") and max(work.numbers, default=0) > 12


class Library:
    """All the targets, by composer."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records
        parents = {record.parent for record in records}
        self._parents = {record.id: record for record in records if record.id in parents}
        self._positions: dict[Person | str, list[int]] = defaultdict(list)
        for position, record in enumerate(records):
            names = map(composer_of, self._lineage(position) if record.parent else [record])
            for holder in parse_people(next(filter(None, names), "")) or ["nobody"]:
                self._positions[holder].append(position)
        directory = Directory(key for key in self._positions if isinstance(key, Person))
        self._find = lru_cache(maxsize=1 << 14)(directory.find)
        self._shelf = lru_cache(maxsize=64)(
            lambda holder: Shelf(self._positions[holder], self._lineage)
        )

    def shelves(self, source: Work) -> Iterator[Shelf]:
        """Yield the shelves of the source's composer and of nobody; without a composer, all."""
        if not source.people:
            yield self._nobody if list(self._positions) == ["nobody"] else self._everybody
            return
        holders = {other for person in source.people for other in self._find(person)}
        yield from map(self._shelf, sorted(holders, key=lambda person: self._positions[person][0]))
        if "nobody" in self._positions:
            yield self._nobody

    @cached_property
    def _nobody(self) -> Shelf:
        return Shelf(self._positions["nobody"], self._lineage)

    @cached_property
    def _everybody(self) -> Shelf:
        return Shelf(range(len(self._records)), self._lineage)

    def _lineage(self, position: int) -> Lineage:
        records = [self._records[position]]
        while records[-1].parent in self._parents and len(records) < _MAX_DEPTH:
            records.append(self._parents[records[-1].parent])
        return records
