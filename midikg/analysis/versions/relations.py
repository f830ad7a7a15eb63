"""From two aligned pieces to their matching passages, and to how they are related."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from midikg.analysis.versions.alignment import CHANCE
from midikg.analysis.versions.evidence import Side, Support
from midikg.analysis.versions.fingerprint import TOUCHES
from midikg.io.arrays import Array
from midikg.model.claims import PieceId
from midikg.model.versions import SLICES, Match, Passage, Relation

# An alignment strays into any music in the same key. So a frame speaks for its passage only if its
# harmony and its figures, as shares of what is usual for the pair, add up to this.
_FIRM = 0.8
# A passage is cut to its best stretch, which must be worth so many usual frames.
_FEWEST_FRAMES = 4
# The share of their touches that an edit has in common with its original.
_EDIT_TOUCHES = 0.2
# A whole is covered this much less than its part, and has a stretch of this share left out.
_WHOLE_COVER, _WHOLE_GAP = 0.68, 0.22
# Without such a stretch, it is covered less still.
_SCATTERED_COVER = 0.5
# Two pieces only overlap if each is covered less than this, or has such a stretch left out.
_OVERLAP_COVER, _OVERLAP_GAP = 0.4, 0.42


class _Cover(NamedTuple):
    """The firm passages of a side, as their `firsts` and `stops` among its frames."""

    side: Side
    firsts: Array
    stops: Array

    @property
    def share(self) -> float:
        return (self.stops - self.firsts).sum() / len(self.side.path.frames)

    @property
    def longest_gap(self) -> float:
        count = len(self.side.path.frames)
        return (np.append(self.firsts, count) - np.append(0, self.stops)).max() / count

    def slices(self) -> int:
        middles = (np.arange(SLICES) + 0.5) * self.side.grid.profile.frames / SLICES
        firsts, stops = self.side.grid.edges[self.firsts], self.side.grid.edges[self.stops]
        within = firsts.searchsorted(middles) > stops.searchsorted(middles)
        return int.from_bytes(np.packbits(within, bitorder="little").tobytes(), "little")

    def passages(self) -> list[Passage]:
        grid, other, path, _ = self.side
        here = grid.edges[np.array([self.firsts, self.stops])]
        there = other.edges[np.array([path.frames[self.firsts], path.frames[self.stops - 1] + 1])]
        seconds = grid.profile.fingerprint.seconds(here), other.profile.fingerprint.seconds(there)
        return [passage_of(row) for row in np.concatenate(seconds).T.tolist()]


def passage_of(seconds: Iterable[float]) -> Passage:
    return Passage(*(round(float(second), 1) for second in seconds))


def describe(
    piece: PieceId, other: PieceId, confidence: float, support: Support, other_support: Support
) -> Match:
    first, second = _firm_cover(support), _firm_cover(other_support)
    # The path with more frames also has the places at which it repeats the other piece.
    if (first.stops - first.firsts).sum() >= (second.stops - second.firsts).sum():
        passages = first.passages()
    else:
        passages = sorted(Passage(*found[2:], *found[:2]) for found in second.passages())
    semitones, covers = (first.side.semitones + 5) % 12 - 5, (first.slices(), second.slices())
    relation = _relation(first, second)
    return Match(piece, other, relation, confidence, semitones, tuple(passages), *covers)


def _firm_cover(support: Support) -> _Cover:
    path = support.side.path
    firsts = np.flatnonzero(path.starts)
    breaks = np.append(np.flatnonzero(path.starts | (path.frames < 0)), len(path.frames))
    stops = breaks[breaks.searchsorted(firsts, "right")]
    harmony, (shared, whole) = support.likeness - CHANCE, support.figures.T
    matched = path.frames >= 0
    # Frames of a chance passage share few figures, and so count little towards what is usual.
    usual = max(float(np.average(harmony[matched], weights=shared[matched] + 1e-3)), 0.05)
    rate = shared.sum() / (whole[matched].sum() + 1)
    figures = (shared - _FIRM / 2 * rate * whole) / (shared[matched].mean() + 1e-3)
    # Where the pieces seldom share a figure, it says little that a passage shares none.
    figures *= min(4 * rate, 1)
    totals = np.append(0, (harmony / usual - _FIRM / 2 + figures).cumsum())
    passages = zip(firsts.tolist(), stops.tolist(), strict=True)
    ends = np.array([_best_stretch(totals, *passage) for passage in passages]).T
    worth = totals[ends[1]] - totals[ends[0]]
    return _Cover(support.side, *ends[:, worth >= min(_FEWEST_FRAMES, worth.max())])


def _best_stretch(totals: Array, first: int, stop: int) -> tuple[int, int]:
    """Return the frames, at least one, over which a running sum rises most."""
    totals = totals[first : stop + 1]
    end = (totals[1:] - np.minimum.accumulate(totals[:-1])).argmax() + 1
    return int(first + totals[:end].argmin()), int(first + end)


def _relation(first: _Cover, second: _Cover) -> Relation:
    shares, gaps = (first.share, second.share), (first.longest_gap, second.longest_gap)
    if max(shares) < _OVERLAP_COVER:
        return Relation.OVERLAP
    for whole, part, relation in ((0, 1, Relation.WHOLE), (1, 0, Relation.PART)):
        bar = _WHOLE_COVER if gaps[whole] >= _WHOLE_GAP else _SCATTERED_COVER
        if shares[whole] < bar * shares[part]:
            return relation if gaps[part] < _OVERLAP_GAP else Relation.OVERLAP
    if min(gaps) >= _OVERLAP_GAP:
        return Relation.OVERLAP
    touches = (cover.side.grid.profile.fingerprint.touches for cover in (first, second))
    return Relation.EDIT if _resemblance(*touches) >= _EDIT_TOUCHES else Relation.VERSION


def _resemblance(touches: Array, others: Array) -> float:
    """Estimate the Jaccard index of two sets from their least members."""
    one, other = set(touches.tolist()), set(others.tolist())
    least = sorted(one | other)[:TOUCHES]
    return len(one.intersection(other, least)) / max(len(least), 1)
