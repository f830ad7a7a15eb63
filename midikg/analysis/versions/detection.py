"""Find the versions in a collection.

In each round, a group of versions is aligned with the groups that share most of its phrases, until
a few have failed. The groups that change take part in the next round. Since groups stand where
their pieces did, neither the results nor the cost depend on how many copies a song has.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from midikg.analysis.versions.candidates import propose
from midikg.analysis.versions.comparison import Comparer
from midikg.analysis.versions.fingerprint import Fingerprint
from midikg.model.claims import PieceId
from midikg.model.partitions import Forest
from midikg.model.versions import LIKELY, Match, Versions, connect, tell_wholes

# A group gives up after so many failures, and tries another group with so many pairs of pieces.
_PATIENCE, _TRIES = 3, 2
# A piece's best candidate is always tried, and the others if they stand out so far from its last.
_STANDING_OUT = 1.5
# All pairs of a group of up to this size are aligned. A larger one has the matches that formed it.
_FULLY_ALIGNED = 5
_MOST_ROUNDS = 20

Pair = tuple[PieceId, PieceId]


def detect(
    fingerprints: Mapping[PieceId, Fingerprint],
    precision: float,
    earlier: Versions | None = None,
    new: Collection[PieceId] | None = None,
    *,
    comparer: Comparer | None = None,
) -> Versions:
    """Return the versions among these pieces.

    Given the `earlier` result, only the `new` pieces are searched for, and those whose versions
    have left the collection.
    """
    search = _Search(fingerprints, precision, comparer or Comparer(fingerprints))
    active = set(fingerprints if new is None else new)
    for match in earlier.matches if earlier else ():
        if match.piece in fingerprints and match.other in fingerprints:
            search.compared[match.piece, match.other] = match
        else:
            active |= {match.piece, match.other} & fingerprints.keys()
    versions = search.versions()
    for _ in range(_MOST_ROUNDS):
        if not active:
            break
        proposals = search.proposals(versions, active)
        search.try_out(proposals, versions)
        before, versions = versions, search.versions()
        # Filling in waits until the groups stand still, and seldom moves them again.
        if versions.groups == before.groups and search.fill_in(versions):
            versions = search.versions()
        regrouped = set(before.groups).symmetric_difference(versions.groups)
        active = {piece for group in regrouped for piece in group}
        active |= {piece for _, piece, other in proposals if other in active}
    return versions


def place(
    piece: PieceId, fingerprints: Mapping[PieceId, Fingerprint], versions: Versions
) -> Versions:
    """Return the part of the `versions` that a further piece would touch, with that piece in it."""
    search = _Search(fingerprints, versions.precision, Comparer(fingerprints))
    for _, _, other in search.proposals(versions, [piece]):
        if search.compare(piece, other):
            for member in versions.group_of.get(other, (other,)):
                search.compared |= {
                    (m.piece, m.other): m for m in versions.matches_of.get(member, ())
                }
    search.fill_in(search.versions())
    return search.versions()


class _Search:
    def __init__(
        self, fingerprints: Mapping[PieceId, Fingerprint], precision: float, comparer: Comparer
    ) -> None:
        self.fingerprints, self.precision, self.comparer = fingerprints, precision, comparer
        self.pieces = sorted(fingerprints)
        self.rows = {piece: row for row, piece in enumerate(self.pieces)}
        self.compared: dict[Pair, Match | None] = {}
        self._merits: dict[PieceId, tuple[bool, bool, int]] = {}

    def compare(self, piece: PieceId, other: PieceId) -> Match | None:
        pair = min(piece, other), max(piece, other)
        if pair not in self.compared:
            self.compared[pair] = self.comparer.match(*pair, LIKELY)
        return self.compared[pair]

    def joins(self, match: Match) -> bool:
        return match.relation.is_version and match.confidence >= self.precision

    def versions(self) -> Versions:
        found = sorted(filter(None, self.compared.values()), key=lambda m: (m.piece, m.other))
        matches = tell_wholes(found)
        groups = connect((match.piece, match.other) for match in matches if self.joins(match))
        ranked = (tuple(sorted(group, key=self._merit, reverse=True)) for group in groups)
        grouped = Versions(self.precision, (), tuple(ranked))
        told = (m.as_version() if grouped.are_versions(m.piece, m.other) else m for m in matches)
        return Versions(self.precision, tuple(told), grouped.groups)

    def _merit(self, piece: PieceId) -> tuple[bool, bool, int]:
        if piece not in self._merits:
            self._merits[piece] = self.fingerprints[piece].merit()
        return self._merits[piece]

    def proposals(
        self, versions: Versions, active: Iterable[PieceId]
    ) -> list[tuple[float, PieceId, PieceId]]:
        groups = np.arange(len(self.pieces))
        for group in versions.groups:
            groups[[self.rows[piece] for piece in group]] = self.rows[group[0]]
        queries = np.array(sorted(self.rows[piece] for piece in active))
        phrases = [self.fingerprints[piece].phrases for piece in self.pieces]
        others, scores = propose(phrases, groups, queries)
        kept = scores > _STANDING_OUT * scores[:, -1:]
        kept[:, 0] = others[:, 0] >= 0
        columns = scores[kept], queries[kept.nonzero()[0]], others[kept]
        return [
            (score, self.pieces[row], self.pieces[other])
            for score, row, other in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def try_out(
        self, proposals: Sequence[tuple[float, PieceId, PieceId]], versions: Versions
    ) -> None:
        forest, by_group = Forest(), defaultdict(list)
        for group in versions.groups:
            for piece in group:
                forest.join(piece, group[0])
        for _, piece, other in sorted(proposals, key=lambda proposal: -proposal[0]):
            by_group[forest.root(piece)].append((piece, other))
        failed: dict[PieceId, Counter[PieceId]] = defaultdict(Counter)
        settled: set[frozenset[PieceId]] = set()
        for pairs in by_group.values():
            for piece, other in pairs:
                own, theirs = forest.root(piece), forest.root(other)
                failures = failed[own]
                if own == theirs or frozenset((own, theirs)) in settled:
                    continue
                if failures[theirs] >= (
                    _TRIES if theirs in failures else len(failures) < _PATIENCE
                ):
                    continue
                match = self.compare(piece, other)
                if match and self.joins(match):
                    forest.join(piece, other)
                elif match and match.confidence >= self.precision:
                    settled.add(frozenset((own, theirs)))
                else:
                    failures[theirs] += 1

    def fill_in(self, versions: Versions) -> bool:
        """Align the pairs that the groups imply, and tell whether any was new."""
        count = len(self.compared)
        for piece, other in _implied_pairs(versions):
            self.compare(piece, other)
        return len(self.compared) > count


def _implied_pairs(versions: Versions) -> Iterator[Pair]:
    for group in versions.groups:
        if len(group) <= _FULLY_ALIGNED:
            yield from combinations(group, 2)
    # What holds one version of a work holds the others.
    done = set()
    for match in versions.matches:
        if not match.relation.is_version and versions.is_asserted(match):
            one, two = (versions.group_of.get(it, (it,)) for it in (match.piece, match.other))
            if one is not two and (ends := frozenset((one[0], two[0]))) not in done:
                done.add(ends)
                yield from ((piece, two[0]) for piece in one)
                yield from ((one[0], other) for other in two)
