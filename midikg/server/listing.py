"""Every piece with its values and its doubts, to search, count and queue.

It is made once for a build. A decision revises only the pieces that it touches.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from midikg.analysis.analysers import ROLES, TEXT
from midikg.mappings.people import Agent, find_people
from midikg.model.claims import SOURCES, PieceId
from midikg.model.fields import LINK, ROLE, TEXT_FIELDS, TITLE
from midikg.model.links import Link
from midikg.model.pieces import part_key
from midikg.model.resolver import Facts
from midikg.server.auditor import Findings
from midikg.server.words import Words, spaced
from midikg.steps.review import class_sizes, doubts, is_unanswered
from midikg.storage.collection import Collection

SUGGESTED, MISSING = "suggested", "missing"
STANDINGS = (*SOURCES, SUGGESTED, MISSING)
# The queue of the audit's findings. No field has a capital letter.
AUDIT = "Audit"
# Many pieces have these, but they say less than who wrote a piece, or what it is.
_DETAILS = ("key", "sequencer", "year")


class FieldCell(NamedTuple):
    """A piece's values of one field, and which of the `STANDINGS` they have."""

    standing: str
    values: Sequence[str]


_EMPTY = FieldCell(MISSING, ())


class Listing:
    """The tables are by field, and `pieces` are in the order of their paths.

    `counts` has the pieces of each asserted value, and `doubted` those of each suggested one.
    `uses` says how useful it is to review each piece that has a doubt, or one of the audit's
    `findings`. `as_built` is the collection before the revisions, as the models know it.
    """

    def __init__(self, collection: Collection, findings: Findings) -> None:
        self.collection, self.paths, self.findings = collection, collection.paths, findings
        self.as_built = collection
        self.pieces = sorted(self.paths, key=lambda piece: self.paths[piece][0].casefold())
        self.cells: dict[str, dict[PieceId, FieldCell]] = defaultdict(dict)
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.doubted: dict[str, Counter[str]] = defaultdict(Counter)
        self.standings: dict[str, Counter[str]] = defaultdict(Counter)
        self.uses: dict[str, dict[PieceId, float]] = defaultdict(dict)
        self.works: dict[PieceId, Sequence[str]] = {}
        self.words: dict[PieceId, Words] = {}
        self._resolved, self._sizes = collection.recent_facts, class_sizes(collection.facts)
        self._batches, self._queues = _batches(collection), dict[str | None, list]()
        self._enter(self.pieces, collection.facts)

    def revised(self, collection: Collection, findings: Findings) -> "Listing":
        """Return the listing of a later state. This one stays as it is, for those who read it."""
        before, now = self.collection.manifest, collection.manifest
        is_same = all(
            getattr(before, it) == getattr(now, it) for it in ("files", "shards", "models")
        )
        if not is_same or collection.recent_facts is not self._resolved:
            return Listing(collection, findings)
        new = copy(self)
        new.collection, new._batches, new._queues = collection, _batches(collection), {}
        for name in ("cells", "counts", "doubted", "standings", "uses"):
            table = copy(getattr(self, name))
            table.update({field: column.copy() for field, column in table.items()})
            setattr(new, name, table)
        new.works, new.words = self.works.copy(), self.words.copy()
        vars(new).pop("fields", None)
        touched = {piece for piece, _ in new._batches ^ self._batches}
        if findings is not self.findings:
            touched |= self.paths.keys() & {*findings, *self.findings}
        new.findings, pieces = findings, list(touched)
        new._strike(pieces)
        new._enter(pieces, collection.facts_about(pieces))
        return new

    def cell(self, field: str, piece: PieceId) -> FieldCell:
        return self.cells.get(field, {}).get(piece, _EMPTY)

    def title(self, piece: PieceId) -> str:
        if (cell := self.cell(TITLE, piece)).standing in SOURCES:
            return cell.values[0]
        return PurePosixPath(self.paths[piece][0]).stem.strip() or self.paths[piece][0]

    def shares(self, field: str) -> dict[str, int]:
        """Return how many pieces have each of the `STANDINGS`."""
        found = self.standings.get(field, Counter())
        return {it: found[it] for it in STANDINGS} | {MISSING: len(self.pieces) - found.total()}

    def filled(self, field: str) -> int:
        return sum(self.shares(field)[source] for source in SOURCES)

    @cached_property
    def fields(self) -> list[str]:
        """The fields whose values pieces share, led by those that tell the most pieces apart."""

        def rank(field: str) -> tuple[float, str]:
            filled, values = self.filled(field), len(self.counts.get(field, ()))
            # A field with one value, or with another for each piece, groups nothing.
            worth = (1 if 1 < values <= filled / 2 else 0.2) * (0.3 if field in _DETAILS else 1)
            return -filled * worth, field

        return sorted(
            (f for f, cells in self.cells.items() if cells and f not in TEXT_FIELDS), key=rank
        )

    @cached_property
    def people(self) -> dict[tuple[str, str], Agent]:
        """Who each value of a field is, as the latest build and the catalogues have it."""
        found = find_people(self._resolved, self.collection.musicians)
        return {(value.field, value.label): it for it in found for value in it.values}

    @cached_property
    def links_to(self) -> dict[str, list[Link]]:
        """The links that were found to each work, whatever has been decided."""
        found = defaultdict(list)
        for link in self._resolved.found_links:
            found[link.target].append(link)
        return dict(found)

    def texts(self, piece: PieceId) -> Iterator[tuple[str, str]]:
        """Yield all that is searched besides the title and the paths, each with what it is."""
        yield from self._values(piece)
        yield from (("in the file", text) for text in self.file_texts(piece))

    def queue(self, field: str | None) -> list[tuple[float, PieceId]]:
        """Return the pieces to review for a field, in order. None stands for all but the roles."""
        if field not in self._queues:
            uses: dict[PieceId, float] = defaultdict(float)
            for name, column in self.uses.items():
                for piece, use in column.items() if self._is_queued(name, field) else ():
                    uses[piece] -= use
            self._queues[field] = sorted(zip(uses.values(), uses, strict=True))
        return self._queues[field]

    @staticmethod
    def _is_queued(name: str, field: str | None) -> bool:
        return name not in (ROLE, AUDIT) if field is None else name == field

    def _values(self, piece: PieceId) -> Iterator[tuple[str, str]]:
        for field in sorted(self.cells):
            if (cell := self.cells[field].get(piece)) and cell.standing != SUGGESTED:
                yield from ((field, value) for value in cell.values)
        yield from (("work", label) for label in self.works.get(piece, ()))

    def file_texts(self, piece: PieceId) -> list[str]:
        summary = self.collection.pieces[piece]
        texts = summary.title, *summary.texts, *self.collection.analysis(TEXT)[piece].lines
        return list(dict.fromkeys(filter(None, texts)))

    def _strike(self, pieces: Iterable[PieceId]) -> None:
        for piece in pieces:
            self.works.pop(piece, None)
            for column in self.uses.values():
                column.pop(piece, None)
            for field, cells in self.cells.items():
                if cell := cells.pop(piece, None):
                    self._count(field, cell, -1)

    def _count(self, field: str, cell: FieldCell, change: int) -> None:
        self.standings[field][cell.standing] += change
        counts = (self.doubted if cell.standing == SUGGESTED else self.counts)[field]
        for value in cell.values:
            counts[value] += change
            if not counts[value]:
                del counts[value]

    def _enter(self, pieces: Sequence[PieceId], facts: Facts) -> None:
        cells = {
            (c.field, c.piece): FieldCell(SUGGESTED, (c.value,)) for c in facts.suggested[::-1]
        }
        for field, column in facts.asserted.items():
            for piece, claims in column.items():
                cells[field, piece] = FieldCell(claims[0].source, [claim.value for claim in claims])
        for (field, piece), cell in cells.items():
            self.cells[field][piece] = cell
            self._count(field, cell, 1)
        for link in facts.links:
            if link.status == "accepted":
                self.works[link.source] = [*self.works.get(link.source, ()), link.target_label]
        for use, it in doubts(facts, self._sizes):
            field, piece = (LINK, it.source) if isinstance(it, Link) else (it.field, it.piece)
            self.uses[field][piece] = max(use, self.uses[field].get(piece, 0))
        self._enter_findings(pieces, facts)
        self._enter_roles(pieces, facts)
        for piece in pieces:
            held = self.words.get(piece)
            values = [*(value for _, value in self._values(piece)), *self.paths[piece]]
            others = held.text[held.facts_end :] if held else spaced(self.file_texts(piece))
            self.words[piece] = Words.of(self.title(piece), values, others)

    def _enter_findings(self, pieces: Iterable[PieceId], facts: Facts) -> None:
        for piece in pieces:
            for it in (it for it in self.findings.get(piece, ()) if is_unanswered(facts, it)):
                for column in (self.uses[it.field], self.uses[AUDIT]):
                    column[piece] = max(it.confidence, column.get(piece, 0))

    def _enter_roles(self, pieces: Iterable[PieceId], facts: Facts) -> None:
        stated, roles = {(it.piece, it.part) for it in facts.roles}, self.collection.analysis(ROLES)
        for piece in pieces:
            for it in (it for it in roles[piece].parts if not it.asserted):
                part = piece, part_key(it.track, it.channel)
                if part not in stated and (*part, it.role) not in facts.rejected_roles:
                    self.uses[ROLE][piece] = max(it.confidence, self.uses[ROLE].get(piece, 0))


def _batches(collection: Collection) -> set[tuple[PieceId, str]]:
    return {(it.piece, it.id) for it in collection.decision_log}
