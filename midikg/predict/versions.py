"""Versions of one song, found by the rare melodic phrases that they share.

Only phrases held by a bounded number of pieces are followed, so the cost is linear.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from midikg.analysis.content import ContentGraph, Edges
from midikg.analysis.motifs.families import FAMILY_SHIFT, PHRASE_FAMILIES, TIMED_PHRASE
from midikg.analysis.note_groups import scramble
from midikg.io.arrays import Array
from midikg.predict.features import look_up

# A phrase that more pieces hold is common stock.
MAX_HOLDERS = 40
THRESHOLD = 0.08
# Every piece counts as having this many more phrases of its own, so that a few shared by chance
# do not make two short pieces alike.
_UNSHARED = 40
_BATCH = 1024
_PHRASE_IDS = np.array([PHRASE_FAMILIES[0].code, PHRASE_FAMILIES[-1].code + 1]) << FAMILY_SHIFT


@dataclass(frozen=True, slots=True)
class Version:
    """Two pieces, lesser hash first, and the cosine of their rare phrases."""

    piece: str
    other: str
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class TuneIndex:
    """The pieces that hold each rare phrase. A phrase too common to tell anything lists none."""

    md5s: Array
    keys: Array
    offsets: Array
    holders: Array
    lengths: Array

    @cached_property
    def pieces(self) -> tuple[str, ...]:
        return tuple(self.md5s.astype(str).tolist())

    @classmethod
    def build(cls, graph: ContentGraph) -> "TuneIndex":
        rows = enumerate(graph.edges.values())
        pairs = np.concatenate(
            [np.empty(0, np.uint64), *(_keys(e).astype(np.uint64) << 32 | row for row, e in rows)]
        )
        pairs.sort()
        keys, counts = np.unique_counts((pairs >> 32).astype(np.uint32))
        rare = counts <= MAX_HOLDERS
        holders = pairs[np.repeat(rare, counts)].astype(np.uint32)
        counts *= rare
        offsets = np.append(0, counts.cumsum()).astype(np.uint32)
        totals = np.bincount(holders, np.repeat(_weight(counts), counts), len(graph))
        return cls(np.array(graph.pieces, "S32"), keys, offsets, holders, _length(totals))

    def versions(self) -> Iterator[tuple[int, int, float]]:
        """Yield the rows and the cosine of each pair of versions among the indexed pieces."""
        counts: Array = np.diff(self.offsets.astype(np.int64))
        holders, counts = self.holders[np.repeat(counts > 1, counts)], counts[counts > 1]
        weights = np.repeat(np.sqrt(_weight(counts)), counts) / self.lengths[holders]
        arrays = weights.astype(np.float32), holders.astype(np.int32), np.append(0, counts.cumsum())
        by_phrase = sparse.csr_array(arrays, shape=(len(counts), len(self.md5s)))
        by_piece = by_phrase.T.tocsr()
        for start in range(0, len(self.md5s), _BATCH):
            cosines = (by_piece[start : start + _BATCH] @ by_phrase).tocoo()
            for at in np.flatnonzero(
                (cosines.data >= THRESHOLD) & (cosines.row + start < cosines.col)
            ):
                yield cosines.row[at] + start, cosines.col[at], cosines.data[at]

    def overlaps(self, graph: ContentGraph) -> Iterator[tuple[str, Array, Array]]:
        """Yield each piece, the rows of the indexed pieces that it overlaps, and the cosines."""
        for piece, edges in graph.edges.items():
            places, known = look_up(self.keys, _keys(edges))
            starts = self.offsets[places[known]].astype(np.int64)
            counts = self.offsets[places[known] + 1] - starts
            weights = _weight(counts)
            entries = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
            rows, index = np.unique_inverse(self.holders[entries])
            shared = np.bincount(index, np.repeat(weights, counts), len(rows))
            length = _length(weights[counts > 0].sum() + np.count_nonzero(~known))
            yield piece, rows, shared / (length * self.lengths[rows])


def _keys(edges: Edges) -> Array:
    """Return 32-bit hashes of a piece's phrases, which halve the index."""
    phrases = edges.nodes[slice(*np.searchsorted(edges.nodes, _PHRASE_IDS))]
    timed = phrases >> FAMILY_SHIFT == TIMED_PHRASE.code
    # In an even rhythm, a timed phrase is only four intervals, which is too few to tell a tune.
    gaps = np.array(TIMED_PHRASE.values(phrases)[1::2])
    phrases = phrases[~(timed & (gaps == gaps[0]).all(axis=0))]
    keys = np.sort((scramble(phrases.view(np.uint64)) >> 32).astype(np.uint32))
    return keys[np.diff(keys, prepend=~keys[:1]) != 0]


def _weight(holders: Array) -> Array:
    """Return 1 for a phrase that one or two pieces hold, and less for a commoner one."""
    return np.log1p(MAX_HOLDERS / np.maximum(holders, 2)) / np.log1p(MAX_HOLDERS / 2)


def _length(total_weight: Array) -> Array:
    return np.sqrt(total_weight + _UNSHARED)


def find_versions(graph: ContentGraph, stored: TuneIndex | None = None) -> list[Version]:
    """Return the pairs of versions within `graph`, and between it and the `stored` pieces."""
    whole = stored is not None and set(stored.pieces) == set(graph.pieces)
    index = stored if stored is not None and whole else TuneIndex.build(graph)
    found = [
        (index.pieces[one], index.pieces[two], cosine) for one, two, cosine in index.versions()
    ]
    if stored is not None and not whole:
        for piece, rows, cosines in stored.overlaps(graph):
            close = np.flatnonzero(cosines >= THRESHOLD)
            found += ((piece, stored.pieces[rows[at]], cosines[at]) for at in close)
    scores = {(min(a, b), max(a, b)): round(float(score), 4) for a, b, score in found if a != b}
    return [Version(*pair, score) for pair, score in sorted(scores.items())]


def merge_groups(
    pieces: Sequence[str], groups: Mapping[str, str], versions: Iterable[Version]
) -> Array:
    """Number the pieces so that a named group, or a chain of versions, shares one number."""
    from scipy.sparse.csgraph import connected_components

    rows = {piece: row for row, piece in enumerate(pieces)}
    firsts: dict[str, int] = {}
    pairs = [(row, firsts.setdefault(groups[p], row)) for p, row in rows.items() if groups.get(p)]
    pairs += [
        (rows[v.piece], rows[v.other]) for v in versions if v.piece in rows and v.other in rows
    ]
    sources, targets = np.array(pairs, np.intp).reshape(-1, 2).T
    links = sparse.coo_array((np.ones(len(pairs)), (sources, targets)), (len(rows), len(rows)))
    return connected_components(links, directed=False)[1]
