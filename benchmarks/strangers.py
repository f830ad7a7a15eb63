"""How often a piece of an unlabelled composer is given a labelled one's name."""

import argparse
from collections.abc import Iterable
from statistics import fmean

from benchmarks.harness import corpora, markdown
from benchmarks.mixes import TUNING_COMPOSERS, Mix, Recipe, mixes, only
from benchmarks.tasks import Task, load_task, packed
from midikg.analysis.packed_edges import PackedGraph
from midikg.predict.classifier import train
from midikg.predict.embedding import PieceEmbedding
from midikg.predict.opinions import Guess

RECIPES = {
    "Two to six classes": Recipe(),
    "Two classes": Recipe(classes=(2,)),
    "Nine classes": Recipe(classes=(9,)),
    "Close neighbours": Recipe(classes=(2, 3, 4), close=True),
    "Two values a piece": Recipe(classes=(3, 4, 5, 6), multi_valued=True),
    "No strangers": Recipe(strange=(0,)),
    "Only strangers": Recipe(blank=(0,)),
    "Only close neighbours": Recipe(classes=(2, 3, 4), close=True, blank=(0,)),
    "Two strangers of a class": Recipe(strangers=(2,)),
    "15 labelled and 60 blank a class": Recipe(labelled=(15,), blank=(60,)),
    "Added later, or `--model`": Recipe(later=1000),
    "Added later, one alone": Recipe(blank=(3,), strangers=(4,), later=1),
}
COLUMNS = (
    "Mix",
    "Strangers asserted",
    "Known asserted",
    "Of the known, right",
    "Expected",
    "Right",
)


def guesses(graph: PackedGraph, task: Task, mix: Mix, later: int) -> list[Guess]:
    pieces, unlabelled = [*mix.labels], list(mix.answers)
    at_once = [] if later else unlabelled
    features = PieceEmbedding.fit({p: graph[p] for p in pieces + at_once}).features(graph)
    model = train(features, mix.labels, at_once, groups=task.groups)
    batches = (
        [unlabelled[at : at + later] for at in range(0, len(unlabelled), later)]
        if later
        else [at_once]
    )
    return [
        guess
        for batch in batches
        for guess in model.asked_about(batch, features, task.groups).guesses(batch)
    ]


def figures(results: Iterable[tuple[Mix, list[Guess]]]) -> list[str]:
    """The shares asserted are means over the mixes. The others are over all guesses."""
    columns: list[list[float]] = [[] for _ in COLUMNS[1:]]
    for mix, made in results:
        asserted = {guess.piece for guess in made if guess.asserted}
        for column, is_known in zip(columns, (False, True), strict=False):
            if flags := [p in asserted for p, it in mix.answers.items() if bool(it) == is_known]:
                column.append(fmean(flags))
        answers = mix.answers
        columns[2] += (g.value in answers[g.piece] for g in made if g.asserted and answers[g.piece])
        columns[3] += (guess.confidence for guess in made)
        columns[4] += (guess.value in answers[guess.piece] for guess in made)
    return [f"{100 * fmean(column):.1f}" if column else "" for column in columns]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--composers", choices=["untuned", "tuning", "all"], default="untuned")
    parser.add_argument("--mixes", type=int, default=40)
    options = parser.parse_args()
    task = load_task(corpora(), "classical-composer")
    everyone = {values[0] for values in task.labels.values()}
    chosen = {
        "untuned": everyone - {*TUNING_COMPOSERS},
        "tuning": TUNING_COMPOSERS,
        "all": everyone,
    }
    task = only(task, sorted(chosen[options.composers]))
    graph = packed({piece: task.files[piece] for piece in task.labels})
    print(markdown(COLUMNS, []), flush=True)
    for seed, (name, recipe) in enumerate(RECIPES.items(), 1000):
        drawn = mixes(task, recipe, options.mixes, seed)
        row = figures((mix, guesses(graph, task, mix, recipe.later)) for mix in drawn)
        print(markdown(COLUMNS, [[name, *row]]).splitlines()[-1], flush=True)


if __name__ == "__main__":
    main()
