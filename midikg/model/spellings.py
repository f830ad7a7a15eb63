"""The one spelling of each value."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from midikg.model.decisions import Decision
from midikg.model.fields import LINK, TEXT_FIELDS, value_key

# A field and a value.
Said = tuple[str, str]
# Given a field and its spellings, the preferred first, it names what each one means.
Meanings = Callable[[str, Sequence[str]], Sequence[str]]


def as_spelled(field: str, spellings: Sequence[str]) -> Sequence[str]:
    return spellings


@dataclass(frozen=True)
class Spellings:
    """A value is spelled as the tables do, or else as the reviewer or the other sources do."""

    tabled: Sequence[Said]
    decisions: Sequence[Decision]
    others: Sequence[Said]
    meanings: Meanings

    def of(self, field: str, value: str) -> str:
        if field in TEXT_FIELDS:
            return value
        return self._by_key.get(field, {}).get(value_key(field, value), value)

    def hold_under(self, decisions: Sequence[Decision]) -> bool:
        """Whether every value would be spelled as it is, if these were the decisions."""
        if (novel := self._novel(decisions)) not in self._verdicts:
            then = replace(self, decisions=decisions)
            self._verdicts[novel] = all(self.of(*it) == then.of(*it) for it in then._said)
        return self._verdicts[novel]

    @cached_property
    def _verdicts(self) -> dict[frozenset[Said], bool]:
        return {self._novel(self.decisions): True}

    def _novel(self, decisions: Iterable[Decision]) -> frozenset[Said]:
        return frozenset(_decided(decisions)) - self._from_sources

    @cached_property
    def _from_sources(self) -> frozenset[Said]:
        return frozenset(it for it in (*self.tabled, *self.others) if self.of(*it) == it[1])

    @cached_property
    def _said(self) -> list[Said]:
        accepted = _decided(it for it in self.decisions if it.verdict == "accepted" and not it.link)
        said = dict.fromkeys([*self.tabled, *accepted, *self.others, *_decided(self.decisions)])
        return [(field, value) for field, value in said if field not in TEXT_FIELDS]

    @cached_property
    def _by_key(self) -> dict[str, dict[str, str]]:
        firsts: dict[str, dict[str, str]] = defaultdict(dict)
        for field, value in self._said:
            firsts[field].setdefault(value_key(field, value), value)
        for field, spellings in firsts.items():
            preferred: dict[str, str] = {}
            meanings = self.meanings(field, list(spellings.values()))
            for (key, value), meaning in zip(spellings.items(), meanings, strict=True):
                spellings[key] = preferred.setdefault(meaning, value)
        return dict(firsts)


def _decided(decisions: Iterable[Decision]) -> Iterator[Said]:
    for it in decisions:
        if it.link and it.verdict == "accepted":
            yield from ((field, v) for field, values in it.link.facts.items() for v in values)
        elif it.verdict and it.field != LINK and it.field not in TEXT_FIELDS and not it.part:
            yield it.field, it.value
