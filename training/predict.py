"""Fit `midikg/predict/fitted.json`: python -m training.predict [weights] [strangers]

The data are twelve composers of `classical`, and the songs of `lakh` that are not in the task
`lakh-genre`, with their artists, tagtraum genres and Last.fm tags.
"""

import csv
import hashlib
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import optimize
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import corpora
from benchmarks.mixes import TUNING_COMPOSERS, Mix, Recipe, mixes, only
from benchmarks.tasks import Task, load_task, packed
from midikg.analysis.packed_edges import PackedGraph
from midikg.model.options import LearningOptions
from midikg.predict.classifier import train
from midikg.predict.embedding import PieceEmbedding
from midikg.predict.family_weights import HeldOutLoss, term_triangles
from midikg.predict.fitted import PATH, fitted
from midikg.predict.judging import Judge
from midikg.predict.kernel import TERMS, VECTOR, Kernel
from midikg.predict.strangers import STANDING
from midikg.predict.targets import Targets, group_numbers

_TAGS = {
    *("60s", "70s", "80s", "90s", "00s", "alternative", "blues", "country", "dance", "electronic"),
    *("folk", "funk", "house", "jazz", "mellow", "metal", "oldies", "party", "pop", "punk"),
    *("reggae", "rnb", "rock", "soul", "techno"),
}
# For each task: its weight in the loss, and its first noise and sharpness.
_TASKS = {
    "composer": (1, 0.004, 12),
    "artist": (0.6, 0.004, 12),
    "genre": (0.7, 0.1, 5),
    "tags": (1.5, 0.1, 3),
}
_PRIOR = 3
_VARIED = Recipe(
    classes=(2, 2, 3, 3, 4, 5, 8),
    labelled=(15, 20, 30, 30, 45),
    blank=(5, 15, 15, 30),
    strangers=(5, 15, 15, 30),
)
_RECIPES = (
    *(_VARIED, _VARIED, replace(_VARIED, close=True), replace(_VARIED, multi_valued=True)),
    *(replace(_VARIED, blank=(0,)), replace(_VARIED, strangers=(1, 2, 3))),
    *(replace(_VARIED, labelled=(15,), blank=(60,)), Recipe(blank=(3,), strangers=(4,), later=1)),
    replace(_VARIED, classes=(10, 20), labelled=(10, 20), blank=(3, 8), strangers=(15, 30)),
    *(Recipe(), Recipe(classes=(2, 3, 4), close=True)),
    Recipe(classes=(2, 3, 4), close=True, blank=(0,)),
)
_MIXES_OF_A_RECIPE = 30
_PERIODS = (
    ("Haydn", "Mozart", "Clementi", "Beethoven", "Schubert"),
    ("Tchaikovsky", "Rachmaninov", "Brahms", "Bartok"),
)

Row = dict[str, str]


def tuning_tasks(data: Path) -> dict[str, Task]:
    rows = list(csv.DictReader((data / "lakh/labels.csv").read_text("utf-8").splitlines()))
    files = {row["path"]: (data / "lakh" / row["path"]).read_bytes() for row in rows}
    songs = {hashlib.md5(files[row["path"]]).hexdigest(): row for row in rows}
    reported = {songs[piece]["work"] for piece in load_task(data, "lakh-genre").labels}
    firsts = {songs[piece]["work"]: piece for piece in sorted(songs, reverse=True)}
    kept = sorted(piece for work, piece in firsts.items() if work not in reported)

    def task(values: Callable[[Row], list[str]], of_artist: int, fewest: int, most: int) -> Task:
        made, artists, firsts = Task({}, {}, {}, {}), Counter[str](), Counter[str]()
        sizes = Counter(value for piece in kept for value in values(songs[piece]))
        for piece in kept:
            row = songs[piece]
            own = tuple(value for value in values(row) if value and sizes[value] >= fewest)
            if own and artists[row["artist_group"]] < of_artist and firsts[own[0]] < most:
                artists[row["artist_group"]] += 1
                firsts[own[0]] += 1
                made.files[piece], made.labels[piece] = files[row["path"]], own
                made.groups[piece] = "" if own == (row["artist_group"],) else row["artist_group"]
        return made

    return {
        "composer": only(load_task(data, "classical-composer"), TUNING_COMPOSERS),
        "artist": task(lambda row: [row["artist_group"]], 30, 12, 30),
        "genre": task(lambda row: [row["genre"]], 8, 20, 300),
        "tags": task(lambda row: sorted(_TAGS.intersection(row["tags"].split("|"))), 8, 25, 300),
    }


def fit_weights(tasks: dict[str, Task], graph: PackedGraph) -> dict[str, float]:
    """Minimise the held-out loss of all tasks together, from weights that follow richness."""
    losses, every = [], Kernel([term != VECTOR for term in range(len(TERMS))], 0)
    for task in tasks.values():
        targets = Targets.of(task.labels)
        features = PieceEmbedding.fit({p: graph[p] for p in targets.pieces}).features(graph)
        triangles = term_triangles(every, features.describe(targets.pieces))
        groups = group_numbers(targets.pieces, task.groups)
        losses.append(HeldOutLoss(triangles, targets.truth.toarray(), groups))
    first = np.mean([[_richness(it) ** 0.35 for it in loss.triangles] for loss in losses], axis=0)
    first[-2:] = 0.08 * first[:-2].sum()
    first /= first.sum()

    def cost(steps: np.ndarray) -> tuple[float, np.ndarray]:
        shared, own = steps[:VECTOR], steps[VECTOR:].reshape(-1, 2)
        total, slopes = _PRIOR * shared @ shared / 2, [_PRIOR * shared]
        for loss, (share, *start), step in zip(losses, _TASKS.values(), own, strict=True):
            values = np.append(first * np.exp(shared), start * np.exp(step * [1, 0.1]))
            value, slope = loss(values.astype(np.float32))
            total, slope = total + share * value, share * slope * values
            slopes[0] = slopes[0] + slope[:VECTOR]
            slopes.append(slope[VECTOR:] * [1, 0.1])
        return total, np.concatenate(slopes)

    start = np.zeros(VECTOR + 2 * len(losses))
    found = optimize.minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxfun": 20}).x
    weights = first * np.exp(found[:VECTOR])
    return dict(zip(TERMS, (weights / weights.sum()).round(4).tolist(), strict=False))


def _richness(triangle: np.ndarray) -> float:
    """Return the effective number of dimensions in which the pieces differ."""
    size = int((2 * len(triangle)) ** 0.5)
    square = np.zeros((size, size), np.float32)
    square[np.tril_indices(size)] = triangle
    square += np.tril(square, -1).T
    means = square.mean(axis=0)
    square -= means + (means - means.mean())[:, None]
    own = square.diagonal()
    return float(np.clip(own.sum() ** 2 / max(np.vdot(square, square) - own @ own, 1e-6), 1, 500))


def examples(graph: PackedGraph, task: Task, mix: Mix, later: int) -> Iterator[dict[str, float]]:
    """Yield the signs of each unlabelled piece that would be asserted but for the test."""
    unlabelled = sorted(mix.answers)
    met = [*mix.labels, *([] if later else unlabelled)]
    features = PieceEmbedding.fit({piece: graph[piece] for piece in met}).features(graph)
    options = LearningOptions(closed=True)
    model = train(features, mix.labels, unlabelled, groups=task.groups, options=options)
    sure = {guess.piece for guess in model.guesses(unlabelled) if guess.asserted}
    kinds = Counter(map(bool, mix.answers.values()))
    judge = Judge(model.kernel, model.targets, features, task.groups, closed=False)
    for batch in [[piece] for piece in sorted(sure)] if later else [unlabelled] * bool(sure):
        [panel] = judge.panels(batch, (), 1, labelled=False)
        signs = panel.solve()[2] or {}
        for row, piece in enumerate(batch, len(mix.labels)):
            if piece in sure:
                is_known = bool(mix.answers[piece])
                # Known pieces and strangers weigh alike in each mix, but a lone stranger double.
                weight = (2 if later and not is_known else 1) / kinds[is_known]
                outcome = {"known": is_known, "weight": weight}
                yield {name: float(values[row]) for name, values in signs.items()} | outcome


def all_examples(tasks: dict[str, Task], graph: PackedGraph) -> Iterator[dict[str, float]]:
    sizes = Counter(values[0] for values in tasks["artist"].labels.values())
    artists = only(tasks["artist"], [name for name, size in sizes.items() if size >= 20])
    for seed, recipe in enumerate(_RECIPES):
        for task, share in ((tasks["composer"], 1), (artists, 0.5 * (not recipe.close))):
            for mix in mixes(task, recipe, int(share * _MIXES_OF_A_RECIPE), seed):
                yield from examples(graph, task, mix, recipe.later)
    # Classes that lie far apart, so that a stranger seems a very sure member of the nearest.
    composers = tasks["composer"]
    both = replace(composers, labels=composers.labels | artists.labels)
    circles = (*_PERIODS, sorted({values[0] for values in artists.labels.values()}))
    for blank in (15, 0):
        recipe = Recipe(classes=(2, 3), blank=(blank,), close=True, circles=circles)
        for mix in mixes(both, recipe, _MIXES_OF_A_RECIPE if blank else 10):
            yield from examples(graph, both, mix, 0)


def fit_strangers(tasks: dict[str, Task], graph: PackedGraph) -> dict[str, float]:
    rows = list(all_examples(tasks, graph))
    names = [name for name in rows[0] if name not in ("known", "weight", STANDING)]
    signs, known, weights = (
        np.array([[row[name] for name in columns] for row in rows])
        for columns in (names, ["known"], ["weight"])
    )
    curve = LogisticRegression(fit_intercept=False, max_iter=1000)
    curve.fit(signs, known.ravel(), weights.ravel() / weights.mean())
    return dict(zip(names, curve.coef_[0].round(3).tolist(), strict=True))


def main(names: list[str]) -> None:
    tasks, fits = tuning_tasks(corpora()), {"weights": fit_weights, "strangers": fit_strangers}
    graph = packed({p: task.files[p] for task in tasks.values() for p in task.labels})
    for name in names or fits:
        constants = json.loads(PATH.read_text("utf-8")) | {name: fits[name](tasks, graph)}
        PATH.write_text(json.dumps(constants, indent=1) + "\n", "utf-8")
        fitted.cache_clear()


if __name__ == "__main__":
    main(sys.argv[1:])
