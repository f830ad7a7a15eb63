"""The pieces most like a given one: other versions of its song first, then the same style."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from midikg.analysis.content import ContentGraph
from midikg.io.arrays import Array
from midikg.predict.space import Space
from midikg.predict.versions import THRESHOLD, TuneIndex

# The same style counts for as much as this cosine of rare phrases.
_STYLE_WORTH = 0.01
# What a piece shares with the tenth most like it is taken for chance, up to this cosine.
_CHANCE_RANK, _MOST_CHANCE = 10, 0.03


@dataclass(frozen=True, slots=True)
class Neighbour:
    """`style` is the cosine of the vectors, and `tune` that of the rare phrases.

    `score` blends them, from 0 to 1. Style alone reaches 0.5; more needs shared phrases.
    """

    piece: str
    score: float
    style: float
    tune: float

    @property
    def version(self) -> bool:
        return self.tune >= THRESHOLD


def similar(
    space: Space,
    queries: ContentGraph,
    count: int = 10,
    *,
    later: ContentGraph | None = None,
    among: Collection[str] | None = None,
) -> dict[str, list[Neighbour]]:
    """Return the nearest other pieces of each query, best first.

    The candidates are the pieces that `space` was fitted on and those added `later`, or only
    those of them that are in `among`.
    """
    indexes, vectors = [space.tunes], space.vectors
    if later is not None and (added := sorted(set(later.pieces) - set(space.pieces))):
        later = later.take(added)
        indexes.append(TuneIndex.build(later))
        vectors = np.vstack([vectors, space.features(later).vectors])
    names = np.array([piece for index in indexes for piece in index.pieces])
    allowed = np.array([among is None or name in among for name in names.tolist()])
    overlaps = zip(*(index.overlaps(queries) for index in indexes), strict=True)
    found = {}
    for piece, vector, shares in zip(
        queries.pieces, space.features(queries).vectors, overlaps, strict=True
    ):
        tune = np.concatenate(
            [
                np.bincount(rows, cosines, len(index.pieces))
                for index, (_, rows, cosines) in zip(indexes, shares, strict=True)
            ]
        )
        rows = np.flatnonzero(allowed & (names != piece))
        found[piece] = _ranked(names[rows], (vectors @ vector)[rows], tune[rows], count)
    return found


def _ranked(pieces: Array, style: Array, tune: Array, count: int) -> list[Neighbour]:
    chance = min(np.sort(np.pad(tune, (0, _CHANCE_RANK)))[-_CHANCE_RANK], _MOST_CHANCE)
    evidence = np.maximum(tune - chance, 0) / _STYLE_WORTH + np.maximum(style, 0)
    columns = evidence / (1 + evidence), style, tune
    return [
        Neighbour(str(pieces[row]), *(round(float(column[row]), 4) for column in columns))
        for row in np.argsort(-evidence, kind="stable")[:count]
    ]
