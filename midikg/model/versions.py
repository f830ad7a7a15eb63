"""How pieces are related by their music, and the groups of versions that follow from it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import combinations
from math import comb
from typing import NamedTuple

from midikg.model.claims import PieceId
from midikg.model.partitions import Forest

# A match tells which of so many equal slices of each piece it covers.
SLICES = 60
# A match that is less likely than this is neither kept nor shown.
LIKELY = 0.5
# Two matches that cover different slices of a piece, each at least so many, show it to be a whole.
_FEWEST_SLICES, _MOST_SHARED = 5, 0.6
# What it holds is covered better than this piece by at least so many slices.
_MARGIN = 6


class Relation(StrEnum):
    """What one piece is to another. The first three make them versions of one work."""

    SAME_NOTES = "same notes"
    EDIT = "edit"
    VERSION = "version"
    PART = "part"
    WHOLE = "whole"
    OVERLAP = "overlap"

    @property
    def is_version(self) -> bool:
        return self in (Relation.SAME_NOTES, Relation.EDIT, Relation.VERSION)


class Passage(NamedTuple):
    """A stretch of a piece and the stretch of another that matches it, in seconds."""

    start_s: float
    end_s: float
    other_start_s: float
    other_end_s: float

    def __str__(self) -> str:
        return "{:.1f}-{:.1f}={:.1f}-{:.1f}".format(*self)


@dataclass(frozen=True, slots=True)
class Match:
    """What aligning two pieces has shown. `piece` is the `relation` of `other`.

    `confidence` is the chance that they share a work, and `other` is `semitones` higher, from -6
    to 6. Each cover has a bit for each of the `SLICES` of its piece.
    """

    piece: PieceId
    other: PieceId
    relation: Relation
    confidence: float
    semitones: int | None = None
    passages: tuple[Passage, ...] = ()
    cover: int = 0
    other_cover: int = 0

    def as_version(self) -> "Match":
        """Return the match as one of versions, as the rest of their group shows them to be."""
        return self if self.relation.is_version else replace(self, relation=Relation.VERSION)

    def seen_from(self, piece: PieceId) -> "Match":
        """Return the match with this one of its two pieces as `piece`."""
        if piece == self.piece:
            return self
        opposite = {Relation.PART: Relation.WHOLE, Relation.WHOLE: Relation.PART}
        return Match(
            self.other,
            self.piece,
            opposite.get(self.relation, self.relation),
            self.confidence,
            self.semitones and -self.semitones,
            tuple(sorted(Passage(*passage[2:], *passage[:2]) for passage in self.passages)),
            self.other_cover,
            self.cover,
        )


@dataclass(frozen=True)
class Versions:
    """The matches of a collection, and its `groups` of versions, each with the best piece first.

    A match is asserted if its confidence reaches `precision`. Not every two pieces of a group have
    been aligned, so that the matches grow with the pieces and not with their pairs.
    """

    precision: float = 1.0
    matches: tuple[Match, ...] = ()
    groups: tuple[tuple[PieceId, ...], ...] = ()

    @cached_property
    def group_of(self) -> dict[PieceId, tuple[PieceId, ...]]:
        """The group of each piece that has another version."""
        return {piece: group for group in self.groups for piece in group}

    @cached_property
    def matches_of(self) -> dict[PieceId, list[Match]]:
        """The stored matches of each piece, whichever way round they stand."""
        found = defaultdict(list)
        for match in self.matches:
            found[match.piece].append(match)
            found[match.other].append(match)
        return dict(found)

    @property
    def pair_count(self) -> int:
        return sum(comb(len(group), 2) for group in self.groups)

    def are_versions(self, piece: PieceId, other: PieceId) -> bool:
        group = self.group_of.get(piece)
        return group is not None and piece != other and group is self.group_of.get(other)

    def is_asserted(self, match: Match) -> bool:
        """A doubtful match between two versions is borne out by the rest of their group."""
        if match.relation.is_version:
            return self.are_versions(match.piece, match.other)
        return match.confidence >= self.precision

    def confidences(self, piece: PieceId) -> dict[PieceId, float]:
        """Return the other versions of a piece, each with the weakest link of the best chain."""
        found: dict[PieceId, float] = {}
        frontier = [(-1.0, piece)]
        while frontier:
            doubt, reached = heapq.heappop(frontier)
            if reached not in found:
                found[reached] = -doubt
                for match in self.matches_of.get(reached, ()):
                    if self.are_versions(match.piece, match.other):
                        ahead = match.other if match.piece == reached else match.piece
                        heapq.heappush(frontier, (max(doubt, -match.confidence), ahead))
        del found[piece]
        return found

    def pairs(self) -> Iterator[tuple[PieceId, PieceId]]:
        """Yield every two versions once. Large groups have very many."""
        for group in self.groups:
            yield from combinations(group, 2)

    def held_together(
        self, named: Mapping[PieceId, Iterable[str]] | None = None
    ) -> dict[PieceId, str]:
        """Name the sets of pieces that a test set must not split: those that likely share music.

        Pieces that share a `named` group stay together too. Those that stand alone are left out.
        """
        firsts: dict[str, PieceId] = {}
        links = [(match.piece, match.other) for match in self.matches]
        for piece, names in (named or {}).items():
            links += [(piece, firsts.setdefault(name, piece)) for name in names]
        return {piece: min(group) for group in connect(links) for piece in group}


def connect(links: Iterable[tuple[PieceId, PieceId]]) -> list[list[PieceId]]:
    """Return the sets of pieces that chains of links join, all in order."""
    forest, groups = Forest(), defaultdict(list)
    for link in links:
        forest.join(*link)
    for piece in sorted(forest.parents):
        groups[forest.root(piece)].append(piece)
    return list(groups.values())


def tell_wholes(matches: Sequence[Match]) -> list[Match]:
    """Return the matches, in which a piece that holds two works is a version of neither.

    Alone, a sonata's long first movement looks like a version of the sonata with a cut. That
    another piece matches the rest of the sonata tells otherwise.
    """
    held: dict[PieceId, set[int]] = defaultdict(set)
    for match in matches:
        if match.relation is not Relation.OVERLAP:
            slices = match.cover.bit_count(), match.other_cover.bit_count()
            if _FEWEST_SLICES <= slices[0] <= slices[1] - _MARGIN:
                held[match.piece].add(match.cover)
            elif _FEWEST_SLICES <= slices[1] <= slices[0] - _MARGIN:
                held[match.other].add(match.other_cover)

    def holds_more(piece: PieceId, cover: int) -> bool:
        return any(
            (cover & other).bit_count() <= _MOST_SHARED * min(cover.bit_count(), other.bit_count())
            for other in held.get(piece, ())
        )

    def told(match: Match) -> Match:
        if not match.relation.is_version or (match.piece not in held and match.other not in held):
            return match
        whole = holds_more(match.piece, match.cover)
        part = holds_more(match.other, match.other_cover)
        if whole and part:
            return replace(match, relation=Relation.OVERLAP)
        surplus = match.other_cover.bit_count() - match.cover.bit_count()
        if (whole and surplus >= _MARGIN) or (part and -surplus >= _MARGIN):
            return replace(match, relation=Relation.WHOLE if whole else Relation.PART)
        return match

    return [told(match) for match in matches]
