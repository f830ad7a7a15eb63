"""Versions of one song, found by the rare melodic and harmonic motifs that they share.

Only motifs held by a bounded number of pieces are followed, so the cost is linear.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from midikg.io.arrays import Array
from midikg.mappings.content import ContentGraph
from midikg.mappings.motifs.families import CODE_COUNT, FAMILIES, FAMILY_SHIFT
from midikg.predict.features import look_up

# None of these changes when a piece is transposed, played faster or given other instruments.
TUNE_FAMILIES = ("intervals-4", "steps-2", "chord-change", "roots-4", "outer-degrees")
MAX_HOLDERS = 40
THRESHOLD = 0.2
_IS_TUNE = np.array(
    [c in FAMILIES and FAMILIES[c].name in TUNE_FAMILIES for c in range(CODE_COUNT)]
)


@dataclass(frozen=True, slots=True)
class Version:
    """Two pieces, lesser hash first, and the share of their rare motifs that they have in common."""

    piece: str
    other: str
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class TuneIndex:
    """The pieces that hold each rare motif. A motif too common to tell anything lists none."""

    md5s: Array
    keys: Array
    offsets: Array
    holders: Array
    lengths: Array

    @classmethod
    def build(cls, graph: ContentGraph) -> "TuneIndex":
        rows = [_keys(graph, p).astype(np.uint64) << 32 | row for p, row in graph.rows.items()]
        pairs = np.concatenate([np.empty(0, np.uint64), *rows])
        pairs.sort()
        keys, counts = np.unique_counts((pairs >> 32).astype(np.uint32))
        rare = counts <= MAX_HOLDERS
        holders = pairs[np.repeat(rare, counts)].astype(np.uint32)
        counts *= rare
        squares = np.repeat(_weight(counts, len(graph)) ** 2, counts)
        lengths = np.sqrt(np.bincount(holders, squares, len(graph)))
        return cls(
            graph.md5s, keys, np.append(0, counts.cumsum()).astype(np.uint32), holders, lengths
        )

    def overlaps(self, graph: ContentGraph) -> Iterator[tuple[str, Array, Array]]:
        """Yield each piece, the rows of the indexed pieces that it overlaps, and the cosines."""
        for piece in graph.pieces:
            places, known = look_up(self.keys, _keys(graph, piece))
            starts = self.offsets[places[known]].astype(np.int64)
            counts = self.offsets[places[known] + 1] - starts
            squares = _weight(counts, len(self.md5s)) ** 2
            new = np.count_nonzero(~known) * _weight(np.array(1), len(self.md5s)) ** 2
            entries = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
            rows, index = np.unique_inverse(self.holders[entries])
            shared = np.bincount(index, np.repeat(squares, counts), len(rows))
            length = np.sqrt(squares[counts > 0].sum() + new)
            yield piece, rows, np.minimum(shared / (length * self.lengths[rows]), 1)


def _keys(graph: ContentGraph, piece: str) -> Array:
    nodes = graph.piece(piece)[1]
    tunes = nodes[_IS_TUNE[nodes >> FAMILY_SHIFT]].view(np.uint64)
    keys = np.sort(((tunes ^ tunes >> 31) * np.uint64(0x9E3779B97F4A7C15) >> 32).astype(np.uint32))
    return keys[np.diff(keys, prepend=~keys[:1]) != 0]


def _weight(holders: Array, pieces: int) -> Array:
    return np.log1p(pieces / np.maximum(holders, 1))


def find_versions(graph: ContentGraph, stored: TuneIndex | None = None) -> list[Version]:
    """Return the pairs of versions within `graph`, and between it and the `stored` pieces."""
    indexes = [] if stored is None else [stored]
    if stored is None or not np.isin(graph.md5s, stored.md5s).all():
        indexes.append(TuneIndex.build(graph))
    scores: dict[tuple[str, str], float] = {}
    for index in indexes:
        for piece, rows, cosines in index.overlaps(graph):
            close = cosines >= THRESHOLD
            for other, cosine in zip(
                index.md5s[rows[close]].astype(str), cosines[close], strict=True
            ):
                if other != piece:
                    pair = min(piece, str(other)), max(piece, str(other))
                    scores.setdefault(pair, round(float(cosine), 4))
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
