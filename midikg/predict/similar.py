"""The pieces most like a given one: other versions of its song first, then the same style."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from midikg.io.arrays import Array
from midikg.mappings.content import ContentGraph
from midikg.predict.space import Space
from midikg.predict.versions import THRESHOLD, TuneIndex

# The share of the score that comes from the vectors; the rest comes from shared rare motifs.
STYLE_SHARE = 0.03


@dataclass(frozen=True, slots=True)
class Neighbour:
    """`style` is the cosine of the vectors, `tune` that of the rare motifs, `score` their blend."""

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
    sources: list[tuple[TuneIndex, Array]] = [(space.tunes, space.vectors)]
    if later is not None and len(later):
        sources.append((TuneIndex.build(later), space.features(later).vectors))
    vectors = space.features(queries).vectors
    found: dict[str, dict[str, Neighbour]] = {piece: {} for piece in queries.pieces}
    for index, known in sources:
        names = index.pieces
        allowed = np.flatnonzero([among is None or name in among for name in names])
        for vector, (piece, rows, cosines) in zip(vectors, index.overlaps(queries), strict=True):
            style, tune = known @ vector, np.zeros(len(known))
            tune[rows] = cosines
            score = STYLE_SHARE * np.maximum(style, 0) + (1 - STYLE_SHARE) * tune
            for row in allowed[np.argsort(-score[allowed], kind="stable")[: count + 1]]:
                if names[row] != piece:
                    figures = (round(float(column[row]), 4) for column in (score, style, tune))
                    found[piece].setdefault(names[row], Neighbour(names[row], *figures))
    return {
        piece: sorted(near.values(), key=lambda n: (-n.score, n.piece))[:count]
        for piece, near in found.items()
    }
