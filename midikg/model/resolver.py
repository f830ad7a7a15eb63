"""From claims and decisions to facts. The graph, the table and the pages all show this result."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby

from midikg.model.claims import Claim, PieceId, Source
from midikg.model.decisions import Decision, cell_stamp, settle_links
from midikg.model.fields import LINK, TEXT_FIELDS, TITLE, WORK_GENRE, value_key
from midikg.model.links import Link
from midikg.model.spellings import Meanings, Said, Spellings, as_spelled

REVIEW = "review"
# An unasserted claim that is less likely than this is kept out of the graph and the review desk.
LEAST_SUGGESTED = 0.3
# What was read is learned from only if it is this likely.
_TEACHES = 0.9

# By field, then piece.
Cells = dict[str, dict[PieceId, tuple[Claim, ...]]]
Values = dict[str, dict[PieceId, tuple[str, ...]]]


@dataclass(frozen=True)
class Facts:
    """What stands, given the user's `labels`, the links, the other claims and the decisions.

    For one field of one piece, stated beats linked, and both beat what midikg has inferred. Every
    claim that comes out has the one spelling of its value. Spellings and `_genre_field` are all
    that one piece's facts take from the others, so the facts `about` a few use the `whole`'s.
    """

    labels: Sequence[Claim] = ()
    found_links: Sequence[Link] = ()
    inferred: Sequence[Claim] = ()
    decisions: Sequence[Decision] = ()
    meanings: Meanings = as_spelled
    whole: "Facts | None" = None

    def about(self, pieces: Iterable[PieceId], decisions: Sequence[Decision]) -> "Facts":
        """Return the facts of some pieces under these decisions, without reading the others."""
        held = [self._by_piece[piece] for piece in pieces if piece in self._by_piece]
        labels, links, inferred = ([row for it in held for row in it[kind]] for kind in range(3))
        given = {"labels": labels, "found_links": links, "inferred": inferred}
        return replace(self, **given, decisions=decisions, whole=self)  # type: ignore[arg-type]

    @cached_property
    def links(self) -> list[Link]:
        """The accepted links and the open candidates, after review."""
        links, field = settle_links(self.found_links, self.decisions), self._genre_field
        if field == "genre":
            return links
        return [
            replace(x, facts={field if f == "genre" else f: v for f, v in x.facts.items()})
            for x in links
        ]

    @cached_property
    def stated(self) -> Cells:
        """Accepted values, and the values of tables that no decision overrules."""
        accepted, tabled = self._accepted_cells, self._cells(self._table_claims)
        for field, piece in {(it.field, it.piece) for it in self._in_force if it.cell}:
            if claims := tabled.get(field, {}).pop(piece, None):
                tabled[field] |= self._cells(self._open(claims, accepted)).get(field, {})
        return _joined(accepted, tabled)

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
        return _joined(self._known_cells, sure)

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
        """The stated roles of parts: the accepted, and those of tables that stand."""
        decided = [it for it in self._in_force if it.part]
        accepted = {
            (it.piece, it.part): _as_claim(it) for it in decided if it.verdict == "accepted"
        }
        tabled = (c for c in self.labels if c.part and (c.piece, c.part) not in accepted)
        left = (c for c in tabled if (c.piece, c.part, c.value) not in self.rejected_roles)
        return [*accepted.values(), *left]

    @cached_property
    def rejected_roles(self) -> set[tuple[PieceId, str, str]]:
        """The piece, part and role of each."""
        decided = (it for it in self._in_force if it.part and it.verdict == "rejected")
        return {(it.piece, it.part, it.value) for it in decided}

    def tabled(self, piece: PieceId, field: str, part: str = "") -> list[Claim]:
        """Return what the tables say, whatever has been decided."""
        return self._labels_by_cell.get((piece, field, part), [])

    def is_in_force(self, decision: Decision) -> bool:
        """A table that has had its say since is the later word."""
        return decision.cell == cell_stamp(
            self.tabled(decision.piece, decision.field, decision.part)
        )

    def training(self, field: str) -> dict[PieceId, tuple[str, ...]]:
        """Return the labels to learn from: never a prediction, nor a disputed value."""
        cells = self._known_cells.get(field, {})
        return {p: self.known[field][p] for p in sorted(cells) if not cells[p][0].disputed}

    def read(self, field: str) -> list[Claim]:
        """Return what is inferred of a field, whether or not a value is known."""
        return [self.respelled(claim) for claim in self._read.get(field, ())]

    def teaching(self, field: str) -> dict[PieceId, tuple[str, ...]]:
        """Return the labels to learn from, and what text and names say surely of other pieces."""
        taught = self.training(field)
        for piece, claims in (
            self._cells(self._open(self._sure_reads(field), {})).get(field, {}).items()
        ):
            if piece not in self.known.get(field, ()):
                taught[piece] = tuple(claim.value for claim in claims)
        return dict(sorted(taught.items()))

    def _sure_reads(self, field: str) -> list[Claim]:
        read = (it for it in self._read.get(field, ()) if it.source in ("text", "name"))
        return [it for it in read if it.asserted and it.confidence >= _TEACHES]

    @cached_property
    def _read(self) -> dict[str, list[Claim]]:
        found = defaultdict(list)
        for claim in self.inferred:
            found[claim.field].append(claim)
        return dict(found)

    def respelled(self, claim: Claim) -> Claim:
        value = self.spelling(claim.field, claim.value)
        return claim if value == claim.value else replace(claim, value=value)

    def rejected(self, field: str) -> dict[PieceId, set[str]]:
        """Return the values that each piece is known not to have."""
        return self._rejected.get(field, {})

    def source_of(self, field: str, piece: PieceId) -> Source | None:
        claims = self.asserted.get(field, {}).get(piece)
        return claims[0].source if claims else None

    def spelling(self, field: str, value: str) -> str:
        """Return the one spelling of a value: that of the tables, if they have it."""
        return self.spellings.of(field, value)

    @cached_property
    def spellings(self) -> Spellings:
        if self.whole:
            return self.whole.spellings
        # The newest table comes first, and each source takes its commonest spelling.
        tables = groupby(self._table_claims, lambda claim: claim.origin)
        tabled = [said for _, claims in tables for said in _commonest_first(claims)]
        sure = _commonest_first(claim for claim in self.inferred if claim.asserted)
        others = _commonest_first(self._link_claims) + sure
        doubtful = _commonest_first(claim for claim in self.inferred if not claim.asserted)
        return Spellings(tabled, self.decisions, others, doubtful, self.meanings)

    @cached_property
    def known_spellings(self) -> dict[Said, str]:
        """What tables, reviewers and accepted links say, and the spelling that each gets."""
        claims = chain(self._table_claims, map(_as_claim, self._accepted), self._link_claims)
        said = dict.fromkeys((it.field, it.value) for it in claims if it.field not in TEXT_FIELDS)
        return {pair: self.spelling(*pair) for pair in said}

    @cached_property
    def _table_claims(self) -> list[Claim]:
        return [claim for claim in self.labels if not claim.part]

    @cached_property
    def _labels_by_cell(self) -> dict[tuple[PieceId, str, str], list[Claim]]:
        cells = defaultdict(list)
        for claim in self.labels:
            cells[claim.piece, claim.field, claim.part].append(claim)
        return dict(cells)

    @cached_property
    def _by_piece(self) -> dict[PieceId, tuple[list[Claim], list[Link], list[Claim]]]:
        held: dict[PieceId, tuple[list[Claim], list[Link], list[Claim]]]
        held = defaultdict(lambda: ([], [], []))
        for claim in self.labels:
            held[claim.piece][0].append(claim)
        for link in self.found_links:
            held[link.source][1].append(link)
        for claim in self.inferred:
            held[claim.piece][2].append(claim)
        return dict(held)

    @cached_property
    def _in_force(self) -> list[Decision]:
        decided = (it for it in self.decisions if it.field != LINK and it.verdict)
        return list(filter(self.is_in_force, decided))

    @cached_property
    def _accepted(self) -> list[Decision]:
        return [it for it in self._in_force if it.verdict == "accepted" and not it.part]

    @cached_property
    def _accepted_cells(self) -> Cells:
        return self._cells(map(_as_claim, self._accepted))

    @cached_property
    def _beside(self) -> dict[tuple[str, PieceId], Source | None]:
        return {(it.field, it.piece): it.beside for it in self._accepted}

    @cached_property
    def _genre_field(self) -> str:
        if self.whole:
            return self.whole._genre_field
        own = self._genres(claim.value for claim in self.labels if claim.field == "genre")
        brought = self._genres(it for x in self.found_links for it in x.facts.get("genre", ()))
        return WORK_GENRE if own and own.isdisjoint(brought) else "genre"

    def _genres(self, texts: Iterable[str]) -> set[str]:
        meant = self.meanings({"genre": list(set(texts))})["genre"]
        return {value_key("genre", genre) for genre in meant}

    @cached_property
    def _link_claims(self) -> list[Claim]:
        claims = [claim for x in self.links if x.status == "accepted" for claim in x.claims()]
        # Each catalogue words a title in its own way, and one is enough.
        titles = {claim.piece: claim for claim in reversed(claims) if claim.field == TITLE}
        return [claim for claim in claims if claim.field != TITLE or titles[claim.piece] is claim]

    @cached_property
    def _known_cells(self) -> Cells:
        return _joined(self.stated, self.linked)

    @cached_property
    def _rejected(self) -> dict[str, dict[PieceId, set[str]]]:
        rejected: dict[str, dict[PieceId, set[str]]] = defaultdict(dict)
        for it in self._in_force:
            if it.verdict == "rejected" and not it.part:
                values = rejected[it.field].setdefault(it.piece, set())
                values.add(self.spelling(it.field, it.value))
        return dict(rejected)

    def _open(self, claims: Iterable[Claim], stronger: Cells) -> Iterable[Claim]:
        """Yield the claims that neither a rejection nor a stronger value keeps out."""
        for claim in claims:
            field, piece = claim.field, claim.piece
            held = stronger.get(field, {}).get(piece, ())
            if held and not (claim.asserted and self._beside.get((field, piece)) == claim.source):
                continue
            refused = self.rejected(field).get(piece, ())
            if held or refused:
                value = self.spelling(field, claim.value)
                if value in refused or any(value == other.value for other in held):
                    continue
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


def _commonest_first(claims: Iterable[Claim]) -> list[Said]:
    counts = Counter((claim.field, claim.value) for claim in claims)
    return sorted(counts, key=lambda said: (-counts[said], len(said[1])))


def _as_claim(accepted: Decision) -> Claim:
    return Claim(
        accepted.piece, accepted.field, accepted.value, "stated", origin=REVIEW, part=accepted.part
    )


def _joined(stronger: Cells, weaker: Cells) -> Cells:
    joined = {}
    for field in stronger | weaker:
        first, second = stronger.get(field, {}), weaker.get(field, {})
        both = {piece: first[piece] + second[piece] for piece in first.keys() & second.keys()}
        joined[field] = second | first | both
    return {field: cells for field, cells in joined.items() if cells}
