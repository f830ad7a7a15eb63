"""What is known about pieces, and which source wins: stated, then linked, then predicted."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

TITLE = "title"
# The field of a decision that is about a link; its value is then the IRI of the work.
LINK = ""
# pandas writes 12 as 12.0 in a column that has gaps.
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")

Verdict = Literal["accepted", "rejected"]
# Field, then piece, then values.
Values = dict[str, dict[str, tuple[str, ...]]]
# A link as `linking` writes it to JSON, with its `explanation` and whether it was `decided`.
LinkRow = dict[str, Any]


def digest(*parts: object) -> str:
    """Return a short, stable name for these values."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()


@lru_cache(maxsize=1 << 16)
def value_key(text: str) -> str:
    """Return the form that all spellings of one value share.

    >>> value_key("BACH "), value_key("Bach")
    ('bach', 'bach')
    """
    key = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(key)) else key


@dataclass(frozen=True)
class Label:
    """What a table says about one field of one piece. Disputed: its rows disagreed."""

    piece: str
    field: str
    values: Sequence[str]
    table: str
    disputed: bool = False


@dataclass(frozen=True)
class StatedRole:
    piece: str
    track: int
    channel: int
    role: str
    table: str


@dataclass(frozen=True)
class Decision:
    """A reviewer's verdict. One on a link keeps the link, so that it outlives any rerun."""

    piece: str
    field: str
    value: str
    verdict: Verdict
    link: LinkRow | None = None

    @property
    def id(self) -> str:
        return digest(self.piece, self.field, value_key(self.value))


@dataclass(frozen=True)
class Predicted:
    """A predicted value; only an asserted one is also a plain triple."""

    piece: str
    field: str
    value: str
    confidence: float
    asserted: bool


@dataclass(frozen=True)
class Facts:
    """The known values, given the labels, the decisions and the links that stand."""

    labels: Sequence[Label]
    decisions: Sequence[Decision]
    links: Sequence[LinkRow]

    @cached_property
    def rejected(self) -> set[tuple[str, str, str]]:
        return {
            (d.piece, d.field, value_key(d.value))
            for d in self.decisions
            if d.verdict == "rejected"
        }

    @cached_property
    def stated(self) -> Values:
        """A table's values, and accepted ones where no table gives the piece any."""
        accepted = self._gather(
            (d.piece, d.field, d.value)
            for d in self.decisions
            if d.field != LINK and d.verdict == "accepted"
        )
        stated = self._gather((x.piece, x.field, v) for x in self.labels for v in x.values)
        return _overlay(stated, accepted)

    @cached_property
    def linked(self) -> Values:
        """What accepted links bring in, where nothing is stated."""
        return self._gather(
            (link["source"], field, value)
            for link in self.links
            if link["status"] == "accepted"
            for field, value in supplied(link)
            if link["source"] not in self.stated.get(field, ())
            and (link["source"], field, value_key(value)) not in self.rejected
        )

    @cached_property
    def known(self) -> Values:
        return _overlay(self.stated, self.linked)

    def training(self, field: str) -> dict[str, tuple[str, ...]]:
        """Return the labels to learn from: never a prediction, nor a disputed value."""
        disputed = {x.piece for x in self.labels if x.disputed and x.field == field}
        known = self.known.get(field, {})
        return {piece: known[piece] for piece in sorted(known) if piece not in disputed}

    def standing(self, predictions: Iterable[Predicted]) -> list[Predicted]:
        """Keep the predictions that no known value or rejection has overtaken."""
        return [
            p
            for p in predictions
            if p.piece not in self.known.get(p.field, ())
            and (p.piece, p.field, value_key(p.value)) not in self.rejected
        ]

    def spelling(self, field: str, value: str) -> str:
        """Return the one spelling of a value: that of the tables, if they have it."""
        return self._spellings.setdefault((field, value_key(value)), value)

    @cached_property
    def _spellings(self) -> dict[tuple[str, str], str]:
        return {(x.field, value_key(v)): v for x in reversed(self.labels) for v in x.values}

    def _gather(self, statements: Iterable[tuple[str, str, str]]) -> Values:
        values: Values = defaultdict(dict)
        for piece, field, value in statements:
            spelled = value if field == TITLE else self.spelling(field, value)
            if spelled not in (held := values[field].get(piece, ())):
                values[field][piece] = (*held, spelled)
        return dict(values)


def supplied(link: LinkRow) -> list[tuple[str, str]]:
    """Return the (field, value) pairs that a link would bring in."""
    return [(field, value) for field, values in link["facts"].items() for value in values]


def _overlay(winner: Values, loser: Values) -> Values:
    return {field: loser.get(field, {}) | winner.get(field, {}) for field in winner | loser}
