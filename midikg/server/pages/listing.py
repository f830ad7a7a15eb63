"""Every piece with its winning values, to search, filter and page through."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from midikg.analysis.analysers import SUMMARY
from midikg.model.fields import TITLE, value_key
from midikg.storage.collection import Collection

SOURCES = ("stated", "linked", "predicted", "suggested", "missing")
PAGE_SIZE = 40
_ACCENTS = re.compile("[\u0300-\u036f]")


class Cell(NamedTuple):
    """A piece's values of one field. "suggested" is a prediction too unsure to be asserted."""

    source: str
    values: Sequence[str]


MISSING = Cell("missing", ())


@dataclass(frozen=True)
class Page:
    pieces: Sequence[str]
    total: int
    number: int
    last: int


def folded(text: str) -> str:
    """Return text as it is searched.

    >>> folded("Dvořák")
    'dvorak'
    """
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def whole_number(typed: str) -> int:
    """Return the number in a page's address, or 0 for anything else."""
    return int(typed[:9]) if typed.isdecimal() else 0


def page_of(pieces: Sequence[str], wanted: str) -> Page:
    last = max(1, math.ceil(len(pieces) / PAGE_SIZE))
    number = min(max(whole_number(wanted), 1), last)
    return Page(pieces[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], len(pieces), number, last)


def listing_of(collection: Collection) -> "Listing":
    stamp = collection.manifest.files, collection.facts_stamp
    return collection.remember("listing", stamp, lambda: Listing(collection))


class Listing:
    """`cells` is by field, then piece. `pieces` are in the order of their paths."""

    def __init__(self, collection: Collection) -> None:
        self.paths, facts = collection.paths, collection.facts
        self.pieces = sorted(self.paths, key=lambda piece: self.paths[piece][0].casefold())
        self._links = facts.links
        self._own_words = collection.remember(
            "own words",
            (collection.manifest.files, collection.analysis_stamp(SUMMARY)),
            lambda: {
                piece: folded("\n".join([*self.paths[piece], record.title or "", *record.texts]))
                for piece, record in collection.pieces.items()
            },
        )
        cells: dict[str, dict[str, Cell]] = defaultdict(dict)
        for claim in facts.suggested:
            cells[claim.field].setdefault(claim.piece, Cell("suggested", (claim.value,)))
        for field, pieces in facts.asserted.items():
            for piece, claims in pieces.items():
                source = claims[0].source if claims[0].source in SOURCES else "predicted"
                cells[field][piece] = Cell(source, tuple(claim.value for claim in claims))
        self.cells = dict(sorted(cells.items()))

    def cell(self, field: str, piece: str) -> Cell:
        return self.cells.get(field, {}).get(piece, MISSING)

    def title(self, piece: str) -> str:
        if (cell := self.cell(TITLE, piece)).source in ("stated", "linked"):
            return cell.values[0]
        return PurePosixPath(self.paths[piece][0]).stem.strip() or self.paths[piece][0]

    @cached_property
    def counts(self) -> dict[str, Counter[str]]:
        """How many pieces have each value, by field. A suggestion does not count."""
        return {
            field: Counter(v for c in cells.values() if c.source != "suggested" for v in c.values)
            for field, cells in self.cells.items()
        }

    @cached_property
    def completeness(self) -> dict[str, dict[str, int]]:
        """How many pieces have each field from each source."""
        shares = {}
        for field, cells in self.cells.items():
            found = Counter(cell.source for cell in cells.values())
            found["missing"] = len(self.pieces) - len(cells)
            shares[field] = {source: found[source] for source in SOURCES}
        return shares

    @cached_property
    def fields(self) -> list[str]:
        """The fields but the title. Those that many pieces have, with few values, come first."""

        def rank(field: str) -> float:
            return -(len(self.cells[field]) ** 2) / math.sqrt(len(self.counts[field]) + 10)

        return sorted(self.cells.keys() - {TITLE}, key=lambda field: (rank(field), field))

    @cached_property
    def _words(self) -> dict[str, str]:
        said: dict[str, list[str]] = defaultdict(list)
        for cells in self.cells.values():
            for piece, cell in cells.items():
                said[piece] += cell.values if cell.source != "suggested" else ()
        for link in self._links:
            if link.status == "accepted":
                said[link.source].append(link.target_label)
        return {p: f"{own}\n{folded(' '.join(said[p]))}" for p, own in self._own_words.items()}

    def find(self, text: str, filters: Mapping[str, str]) -> list[str]:
        """Return the pieces with all these words. A filter is a source, or "=" and a value."""
        pieces = self.pieces
        for word in set(folded(text).split()):
            pieces = [piece for piece in pieces if word in self._words[piece]]
        for field, wanted in filters.items():
            pieces = [piece for piece in pieces if _fits(field, self.cell(field, piece), wanted)]
        return pieces


def _fits(field: str, cell: Cell, wanted: str) -> bool:
    if not wanted.startswith("="):
        return cell.source == wanted
    keys = (value_key(field, value) for value in cell.values)
    return cell.source != "suggested" and value_key(field, wanted[1:]) in keys
