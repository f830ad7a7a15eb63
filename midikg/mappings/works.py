"""The works that the pieces encode, as far as some layers show them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from midikg.model.claims import Claim, PieceId
from midikg.model.decisions import ACCEPTED_IN_REVIEW
from midikg.model.digests import digest
from midikg.model.fields import TITLE, WORK_GENRE
from midikg.model.links import Link
from midikg.model.partitions import Forest
from midikg.model.resolver import Facts
from midikg.ontology.terms import iri, minted

# Layers go by their rank here. A triple lies in the weakest layer that it rests on.
RANKED_LAYERS = ("core", "stated", "linked", "predicted")
STATED, LINKED, PREDICTED = 1, 2, 3
WORKS = minted("work") + "/"
GENRE_FIELDS = ("genre", "form", WORK_GENRE)
_WORK_FIELDS = (TITLE, "composer", "artist", "key", "casting", *GENRE_FIELDS)


def layer_of(claim: Claim) -> int:
    return {"stated": STATED, "linked": LINKED}.get(claim.source, PREDICTED)


def _layer_of_link(link: Link) -> int:
    return STATED if link.reason == ACCEPTED_IN_REVIEW else LINKED


@dataclass(eq=False)
class PublishedWork:
    """`pieces`, `records` and `wholes` come each with its layer. A whole may have only `parts`."""

    key: str
    pieces: dict[PieceId, int] = field(default_factory=dict)
    records: dict[str, int] = field(default_factory=dict)
    labels: list[tuple[str, int]] = field(default_factory=list)
    wholes: dict["PublishedWork", int] = field(default_factory=dict)
    parts: dict[PieceId, int] = field(default_factory=dict)

    def term(self, *steps: str) -> str:
        return iri(WORKS + "/".join((self.key, *steps)))

    @property
    def layer(self) -> int:
        return min([*self.pieces.values(), *self.parts.values()])


class Works:
    """Pieces are one work if they are linked to one record, or are versions of one another."""

    def __init__(
        self, facts: Facts, groups: Iterable[Sequence[PieceId]], layers: Collection[int]
    ) -> None:
        self._cells, self._layers = facts.asserted, layers
        self.by_key: dict[str, PublishedWork] = {}
        self.by_piece: dict[PieceId, PublishedWork] = {}
        links = [x for x in facts.links if x.status == "accepted" and _layer_of_link(x) in layers]
        links.sort(key=lambda link: (link.target, link.source))
        by_record = self._add_records(links)
        for group in groups if PREDICTED in layers else ():
            self._add_versions(group)
        for piece in sorted(
            {piece for name in _WORK_FIELDS for piece in self._cells.get(name, ())}
        ):
            claims = [claim for name in _WORK_FIELDS for claim in self.claims(piece, name)]
            if claims and piece not in self.by_piece:
                self._add(piece, piece, min(map(layer_of, claims)))
        for link in (link for link in links if link.relation == "part"):
            whole, layer = by_record[link.target], _layer_of_link(link)
            part = self.by_piece.get(link.source) or self._add(link.source, link.source, layer)
            whole.parts[link.source] = layer
            if part is not whole:
                part.wholes.setdefault(whole, max(layer, part.pieces[link.source]))

    def claims(self, piece: PieceId, name: str) -> list[Claim]:
        """Return a piece's facts of one field, in the chosen layers."""
        cells = self._cells.get(name)
        return [it for it in cells.get(piece, ()) if layer_of(it) in self._layers] if cells else []

    def values(self, work: PublishedWork, name: str) -> list[tuple[str, int]]:
        """Return what the strongest source says of a work's pieces, the commonest value first."""
        pieces = work.pieces or (work.parts if name == "composer" else {})
        claims = [claim for piece in pieces for claim in self.claims(piece, name)]
        if len(claims) < 2:
            return [(it.value, max(layer_of(it), pieces[it.piece])) for it in claims]
        strongest, layers = min(map(layer_of, claims)), defaultdict(list)
        for claim in claims:
            if layer_of(claim) == strongest:
                layers[claim.value].append(max(strongest, pieces[claim.piece]))
        return [(it, min(layers[it])) for it in sorted(layers, key=lambda it: -len(layers[it]))]

    def title(self, work: PublishedWork) -> Iterator[tuple[str, int]]:
        """Yield one title if there is any: the stated, or a catalogue's, or the files' own."""
        own = self.values(work, TITLE)[:1]
        is_stated = own and any(it.source == "stated" for it in self._all(work, TITLE))
        yield from own if is_stated else work.labels[:1] or own

    def key(self, work: PublishedWork) -> Iterator[tuple[str, int]]:
        """A file may be transposed, so the key that is heard in it is not taken for the work's."""
        keys = self.values(work, "key")
        if len(keys) == 1 and any(layer_of(it) < PREDICTED for it in self._all(work, "key")):
            yield from keys

    def _all(self, work: PublishedWork, name: str) -> Iterator[Claim]:
        return (claim for piece in work.pieces for claim in self.claims(piece, name))

    def _add(self, key: str, piece: PieceId, layer: int) -> PublishedWork:
        work = self.by_piece[piece] = self.by_key.setdefault(key, PublishedWork(key))
        work.pieces[piece] = min(layer, work.pieces.get(piece, layer))
        return work

    def _add_records(self, links: Sequence[Link]) -> dict[str, PublishedWork]:
        """A piece that is linked to two catalogues shows that their records are one work."""
        same, firsts = Forest(), dict[PieceId, str]()
        for link in links:
            if link.relation == "same":
                same.join(firsts.setdefault(link.source, link.target), link.target)
        keys, found = dict[str, str](), {}
        for link in links:
            key, layer = (
                keys.setdefault(same.root(link.target), digest(link.target)),
                _layer_of_link(link),
            )
            work = found[link.target] = self.by_key.setdefault(key, PublishedWork(key))
            if link.target not in work.records and link.target_label not in ("", link.target):
                work.labels.append((link.target_label, layer))
            work.records[link.target] = min(layer, work.records.get(link.target, layer))
            if link.relation == "same":
                self._add(key, link.source, layer)
        return found

    def _add_versions(self, group: Sequence[PieceId]) -> None:
        linked = Counter(self.by_piece[piece].key for piece in group if piece in self.by_piece)
        others = [piece for piece in group if piece not in self.by_piece]
        for piece in others:
            self._add(next(iter(linked)) if len(linked) == 1 else min(others), piece, PREDICTED)
