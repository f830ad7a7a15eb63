"""From claims and decisions to facts. The graph, the table and the pages all show this result."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from midikg.model.claims import Claim, PieceId, Source
from midikg.model.decisions import Decision, settle_links
from midikg.model.fields import LINK, TEXT_FIELDS, WORK_GENRE, value_key
from midikg.model.links import Link

REVIEW = "review"
# An unasserted claim that is less likely than this is kept out of the graph and the review desk.
LEAST_SUGGESTED = 0.25

# By field, then piece.
Cells = dict[str, dict[PieceId, tuple[Claim, ...]]]
Values = dict[str, dict[PieceId, tuple[str, ...]]]
# Given a field and its spellings, the preferred first, it names what each one means.
Meanings = Callable[[str, Sequence[str]], Sequence[str]]


def as_spelled(field: str, spellings: Sequence[str]) -> Sequence[str]:
    return spellings


@dataclass(frozen=True)
class Facts:
    """What stands, given the user's `labels`, the links, the other claims and the decisions.

    For one field of one piece, stated beats linked, and both beat what midikg has inferred. Every
    claim that comes out has the one spelling of its value.
    """

    labels: Sequence[Claim] = ()
    found_links: Sequence[Link] = ()
    inferred: Sequence[Claim] = ()
    decisions: Sequence[Decision] = ()
    meanings: Meanings = as_spelled

    @cached_property
    def links(self) -> list[Link]:
        """The accepted links and the open candidates, after review."""
        links = settle_links(self.found_links, self.decisions)
        own = {value_key("genre", claim.value) for claim in self.labels if claim.field == "genre"}
        brought = {value_key("genre", v) for link in links for v in link.facts.get("genre", ())}
        if not own or own & brought:
            return links
        return [
            replace(x, facts={WORK_GENRE if f == "genre" else f: v for f, v in x.facts.items()})
            for x in links
        ]

    @cached_property
    def stated(self) -> Cells:
        """A table's values, and accepted ones where no table gives the piece any."""
        return _overlay(self._cells(self._table_claims), self._cells(self._accepted_claims))

    @cached_property
    def linked(self) -> Cells:
        """What accepted links bring in, where nothing is stated."""
        return self._cells(self._open(self._link_claims, self.stated))

    @cached_property
    def known(self) -> Values:
        """The stated and linked values: all that does not rest on midikg's own inference."""
        return values_of(self._known_cells)

    @cached_property
    def standing(self) -> Cells:
        """The inferred claims that no known value or rejection has overtaken, the surest first.

        Only the source of the surest asserted claim asserts; the others suggest.
        """
        ranked = sorted(self.inferred, key=lambda claim: (not claim.asserted, -claim.confidence))
        cells = self._cells(self._open(ranked, self._known_cells))
        for pieces in cells.values():
            for piece, (first, *others) in pieces.items():
                if others:
                    rest = (
                        replace(c, asserted=False) if c.source != first.source else c
                        for c in others
                    )
                    pieces[piece] = (first, *rest)
        return cells

    @cached_property
    def asserted(self) -> Cells:
        """The claims that are facts: those that become plain triples and cells of the table."""
        sure = {
            field: {p: tuple(c for c in cs if c.asserted) for p, cs in cells if cs[0].asserted}
            for field, cells in ((field, pieces.items()) for field, pieces in self.standing.items())
        }
        return _overlay(self._known_cells, sure)

    @cached_property
    def suggested(self) -> list[Claim]:
        """The unasserted claims that are worth a reviewer's time."""
        return [
            claim
            for pieces in self.standing.values()
            for claims in pieces.values()
            for claim in claims
            if not claim.asserted
            and claim.confidence >= LEAST_SUGGESTED
            and claim.source == claims[0].source
        ]

    @cached_property
    def roles(self) -> list[Claim]:
        """The stated roles of parts."""
        return [claim for claim in self.labels if claim.part]

    def training(self, field: str) -> dict[PieceId, tuple[str, ...]]:
        """Return the labels to learn from: never a prediction, nor a disputed value."""
        cells = self._known_cells.get(field, {})
        return {p: self.known[field][p] for p in sorted(cells) if not cells[p][0].disputed}

    def rejected(self, field: str) -> dict[PieceId, set[str]]:
        """Return the values that each piece is known not to have."""
        return self._rejected.get(field, {})

    def source_of(self, field: str, piece: PieceId) -> Source | None:
        claims = self.asserted.get(field, {}).get(piece)
        return claims[0].source if claims else None

    def spelling(self, field: str, value: str) -> str:
        """Return the one spelling of a value: that of the tables, if they have it."""
        if field in TEXT_FIELDS:
            return value
        return self._spellings.get(field, {}).get(value_key(field, value), value)

    @cached_property
    def _table_claims(self) -> list[Claim]:
        return [claim for claim in self.labels if not claim.part]

    @cached_property
    def _accepted_claims(self) -> list[Claim]:
        return [
            Claim(it.piece, it.field, it.value, "stated", origin=REVIEW)
            for it in self.decisions
            if it.field != LINK and it.verdict == "accepted"
        ]

    @cached_property
    def _link_claims(self) -> list[Claim]:
        return [claim for x in self.links if x.status == "accepted" for claim in x.claims()]

    @cached_property
    def _known_cells(self) -> Cells:
        return _overlay(self.stated, self.linked)

    @cached_property
    def _rejected(self) -> dict[str, dict[PieceId, set[str]]]:
        rejected: dict[str, dict[PieceId, set[str]]] = defaultdict(dict)
        for it in self.decisions:
            if it.field != LINK and it.verdict == "rejected":
                values = rejected[it.field].setdefault(it.piece, set())
                values.add(self.spelling(it.field, it.value))
        return dict(rejected)

    @cached_property
    def _spellings(self) -> dict[str, dict[str, str]]:
        # The newest table comes first. Other sources take their commonest spelling.
        said = dict.fromkeys((c.field, c.value) for c in self._table_claims + self._accepted_claims)
        for claims in (self._link_claims, self.inferred, self.decisions):
            counts = Counter((claim.field, claim.value) for claim in claims)
            said |= dict.fromkeys(pair for pair, _ in counts.most_common())
        firsts: dict[str, dict[str, str]] = defaultdict(dict)
        for field, value in said:
            if field != LINK and field not in TEXT_FIELDS:
                firsts[field].setdefault(value_key(field, value), value)
        for field, spellings in firsts.items():
            preferred: dict[str, str] = {}
            meanings = self.meanings(field, list(spellings.values()))
            for (key, value), meaning in zip(spellings.items(), meanings, strict=True):
                spellings[key] = preferred.setdefault(meaning, value)
        return dict(firsts)

    def _open(self, claims: Iterable[Claim], stronger: Cells) -> Iterable[Claim]:
        for claim in claims:
            if claim.piece not in stronger.get(claim.field, ()):
                refused = self.rejected(claim.field).get(claim.piece)
                if not refused or self.spelling(claim.field, claim.value) not in refused:
                    yield claim

    def _cells(self, claims: Iterable[Claim]) -> Cells:
        cells: Cells = defaultdict(dict)
        for claim in claims:
            value, held = self.spelling(claim.field, claim.value), cells[claim.field]
            earlier = held.get(claim.piece, ())
            key = earlier and value_key(claim.field, value)
            if all(key != value_key(claim.field, other.value) for other in earlier):
                spelled = claim if value == claim.value else replace(claim, value=value)
                held[claim.piece] = (*earlier, spelled)
        return dict(cells)


def values_of(cells: Mapping[str, Mapping[PieceId, Sequence[Claim]]]) -> Values:
    return {
        field: {piece: tuple(claim.value for claim in claims) for piece, claims in pieces.items()}
        for field, pieces in cells.items()
    }


def _overlay(winner: Cells, loser: Cells) -> Cells:
    joined = {field: loser.get(field, {}) | winner.get(field, {}) for field in winner | loser}
    return {field: cells for field, cells in joined.items() if cells}
