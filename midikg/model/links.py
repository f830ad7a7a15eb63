"""Links from pieces, or from any records, to the works of a catalogue."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from midikg.model.claims import Claim
from midikg.model.fields import TITLE
from midikg.model.people import Musician

Status = Literal["accepted", "review"]
Relation = Literal["same", "part"]
Agreement = Literal["agree", "partial", "differ", "missing"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """One finding about a field: what the source and the target say, and its `meaning` in words.

    `weight` is what it adds to the natural logarithm of the link's odds, or takes from it.
    """

    field: str
    source: str
    target: str
    verdict: Agreement
    weight: float = 0.0
    meaning: str = ""

    def __str__(self) -> str:
        sign = {"agree": "=", "partial": "~", "differ": "≠", "missing": "|"}[self.verdict]
        if not self.meaning:
            return f"{self.field}: {self.source or '?'} {sign} {self.target or '?'}"
        values = f" {sign if self.verdict != 'missing' else '/'} ".join(
            dict.fromkeys(filter(None, (self.source, self.target)))
        )
        return f"{self.meaning}{f' ({values})' if values else ''} {self.weight:+.1f}"


@dataclass(frozen=True, slots=True)
class Link:
    """A source that is the target (`same`), or a movement or one work of it (`part`).

    `score` is the probability that the link is right, relation included. `reason` says why a link
    is left to review. `facts` maps a field to the labels that the link brings in once accepted.
    In a project, `people` are those of its composers and artists who have an IRI.
    """

    source: str
    target: str
    target_label: str = ""
    catalogue: str = ""
    status: Status = "accepted"
    relation: Relation = "same"
    score: float = 1.0
    evidence: tuple[Evidence, ...] = ()
    facts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    source_label: str = ""
    reason: str = ""
    people: tuple[Musician, ...] = ()

    @property
    def explanation(self) -> str:
        """The evidence on one line."""
        return "; ".join([*map(str, self.evidence), *filter(None, [self.reason])])

    def claims(self) -> Iterator[Claim]:
        """Yield what the link says of its source's fields."""
        reasons = (f"the link to “{self.target_label or self.target}” in {self.catalogue} says so",)
        standing = self.score, self.status == "accepted", self.catalogue, reasons
        is_titled = self.relation == "same" and self.target_label not in ("", self.target)
        for name, values in {TITLE: [self.target_label] * is_titled, **self.facts}.items():
            for value in values:
                yield Claim(self.source, name, value, "linked", *standing)
