"""What the report's figures show, in numbers from 0 to 1. The template draws them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from midikg.io.arrays import Array
from midikg.predict.metrics import CrossValidation, FoldOutcome

MAX_MATRIX_CLASSES = 120
MAX_MAP_PIECES = 1500


@dataclass(frozen=True)
class Cell:
    """`share` is of the row's pieces."""

    row: int
    column: int
    pieces: int
    share: float


@dataclass(frozen=True)
class Matrix:
    """Classes go by size. Past the limit, the last row and column stand for `merged` classes."""

    names: Sequence[str]
    cells: Sequence[Cell]
    merged: int


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    path: str
    outcome: FoldOutcome


def confusion_matrix(evaluation: CrossValidation) -> Matrix:
    confusion, sizes = evaluation.confusion(), Counter[str]()
    for cell in confusion:
        sizes.update({cell["predicted"]: 0} | {cell["true"]: cell["pieces"]})
    names = sorted(sizes, key=lambda name: (-sizes[name], name))
    places = {name: min(place, MAX_MATRIX_CLASSES - 1) for place, name in enumerate(names)}
    counts, totals = Counter[tuple[int, int]](), Counter[int]()
    for cell in confusion:
        counts[places[cell["true"]], places[cell["predicted"]]] += cell["pieces"]
        totals[places[cell["true"]]] += cell["pieces"]
    merged = len(names) - MAX_MATRIX_CLASSES + 1 if len(names) > MAX_MATRIX_CLASSES else 0
    if merged:
        names = [*names[:-merged], f"({merged} smaller classes)"]
    cells = [Cell(row, column, n, n / totals[row]) for (row, column), n in sorted(counts.items())]
    return Matrix(names, cells, merged)


def map_sample(evaluation: CrossValidation) -> list[FoldOutcome]:
    """Return a sample of bounded size. Hashes order pieces at random, and alike in every run."""
    return sorted(evaluation.outcomes, key=lambda outcome: outcome.piece)[:MAX_MAP_PIECES]


def piece_map(
    outcomes: Sequence[FoldOutcome], vectors: Array, paths: Mapping[str, Sequence[str]]
) -> dict[str, list[Point]]:
    """Return each class's points in a t-SNE map of the vectors, the largest class first."""
    from sklearn.manifold import TSNE
    from sklearn.preprocessing import normalize

    perplexity = min(30, max(1, (len(outcomes) - 1) / 3))
    # The default rate has a floor that flings the points of a small map apart.
    rate = len(outcomes) / 24
    tsne = TSNE(perplexity=perplexity, learning_rate=rate, init="random", random_state=0)
    places = tsne.fit_transform(normalize(vectors))
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    points = defaultdict(list)
    for outcome, (x, y) in zip(outcomes, places.tolist(), strict=True):
        name = outcome.best.value if outcome.right else outcome.truth[0]
        points[name].append(Point(x, y, paths[outcome.piece][0], outcome))
    return dict(sorted(points.items(), key=lambda item: (-len(item[1]), item[0])))
