"""The one spelling of each value."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from midikg.model.decisions import Decision
from midikg.model.fields import LINK, PERSON_FIELDS, TEXT_FIELDS, value_key

# A field and a value.
Said = tuple[str, str]
ByField = Mapping[str, Sequence[str]]
# Given each field's spellings, the preferred first, it names what each one means.
Meanings = Callable[[ByField], ByField]


def as_spelled(spellings: ByField) -> ByField:
    return spellings


@dataclass(frozen=True)
class Spellings:
    """A value is spelled as the tables do, or else as the reviewer or the other sources do.

    `others` are asserted, and the `doubtful` are not.
    """

    tabled: Sequence[Said]
    decisions: Sequence[Decision]
    others: Sequence[Said]
    doubtful: Sequence[Said]
    meanings: Meanings

    def of(self, field: str, value: str) -> str:
        if field in TEXT_FIELDS:
            return value
        return self._by_key.get(field, {}).get(value_key(field, value), value)

    def hold_under(self, decisions: Sequence[Decision]) -> bool:
        """Whether every value would be spelled as it is, if these were the decisions.

        To tell quickly, only values that are akin to the newly decided ones are looked at.
        """
        changed = (self._novel(decisions) ^ self._own_novel) - self._harmless
        if changed:
            marks = frozenset[str]().union(*map(_marks, changed))
            now, then = (self._among(marks, given) for given in (self.decisions, decisions))
            if any(now.of(*it) != then.of(*it) for it in then._said):
                return False
            self._harmless.update(changed)
        return True

    def _among(self, marks: frozenset[str], decisions: Sequence[Decision]) -> "Spellings":
        def akin(said: Iterable[Said]) -> list[Said]:
            return [it for it in said if not marks.isdisjoint(_marks(it))]

        decided = [it for it in decisions if akin(_decided([it]))]
        said = akin(self.tabled), decided, akin(self.others), akin(self.doubtful)
        return Spellings(*said, self.meanings)

    @cached_property
    def _harmless(self) -> set[Said]:
        return set()

    @cached_property
    def _own_novel(self) -> frozenset[Said]:
        return self._novel(self.decisions)

    def _novel(self, decisions: Iterable[Decision]) -> frozenset[Said]:
        return frozenset(_decided(decisions)) - self._from_sources

    @cached_property
    def _from_sources(self) -> frozenset[Said]:
        return frozenset(it for it in (*self.tabled, *self.others) if self.of(*it) == it[1])

    @cached_property
    def _sure(self) -> list[Said]:
        accepted = _decided(it for it in self.decisions if it.verdict == "accepted" and not it.link)
        return [*self.tabled, *accepted, *self.others]

    @cached_property
    def _said(self) -> list[Said]:
        said = dict.fromkeys([*self._sure, *self.doubtful, *_decided(self.decisions)])
        return [(field, value) for field, value in said if field not in TEXT_FIELDS]

    @cached_property
    def asserted(self) -> ByField:
        """The spellings of all that is asserted, the preferred first."""
        return _by_field(self._sure)

    @cached_property
    def _by_key(self) -> dict[str, dict[str, str]]:
        sure, every = self._preferred(self.asserted), _by_field(self._said)
        if every == self.asserted:
            return sure
        # A mere suggestion takes the spelling of a fact, and never changes what the facts mean.
        return {
            field: {key: own.get(value_key(field, it), it) for key, it in found.items()} | own
            for field, found in self._preferred(every).items()
            for own in [sure.get(field, {})]
        }

    def _preferred(self, spellings: ByField) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        for field, meanings in self.meanings(spellings).items():
            first: dict[str, str] = {}
            pairs = zip(spellings[field], meanings, strict=True)
            found[field] = {value_key(field, it): first.setdefault(of, it) for it, of in pairs}
        return found


@lru_cache(maxsize=1 << 17)
def _marks(said: Said) -> frozenset[str]:
    """Two names are akin if they share the start of a word, and other values if a field."""
    field, value = said
    if field not in PERSON_FIELDS:
        return frozenset([] if field in TEXT_FIELDS else [field])
    letters = unicodedata.normalize("NFKD", value.casefold())
    return frozenset(word[:3] for word in re.findall(r"\w{2,}", letters)) or frozenset([letters])


def _by_field(said: Iterable[Said]) -> ByField:
    """Keep the first of the spellings that differ only in letter case or spacing."""
    firsts: dict[str, dict[str, str]] = defaultdict(dict)
    for field, value in dict.fromkeys(said):
        if field not in TEXT_FIELDS:
            firsts[field].setdefault(value_key(field, value), value)
    return {field: list(spellings.values()) for field, spellings in firsts.items()}


def _decided(decisions: Iterable[Decision]) -> Iterator[Said]:
    for it in decisions:
        if it.link and it.verdict == "accepted":
            yield from ((field, v) for field, values in it.link.facts.items() for v in values)
        elif it.verdict and it.field != LINK and it.field not in TEXT_FIELDS and not it.part:
            yield it.field, it.value
