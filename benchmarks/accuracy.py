"""Accuracy on the given folds, abstention on unknown composers, and version retrieval.

python -m benchmarks.accuracy [TASK | strangers | versions]...
"""

import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import fmean

from benchmarks.harness import corpora, markdown
from benchmarks.tasks import load_task
from midikg.analysis.content import ContentGraph
from midikg.midi.score import read
from midikg.predict.classifier import train
from midikg.predict.evaluate import evaluate
from midikg.predict.roles.model import predict_roles
from midikg.predict.space import Space

TASKS = (
    *("genre8-genre", "classical-composer", "classical-form"),
    *("lakh-genre", "lakh-tag-mbz", "lakh-tag-echo", "musedata-movement"),
)
COLUMNS = (
    *("Task", "Pieces", "Majority", "Accuracy", "Fold 0", "Macro-F1", "Edges alone"),
    *("Vector alone", "Calibration error", "Asserted", "Of those, right"),
)


def lift(files: Iterable[bytes]) -> ContentGraph:
    scores = map(read, files)
    return ContentGraph.concat(ContentGraph.lift([s], [predict_roles(s)]) for s in scores)


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def task_row(data: Path, name: str) -> list[object]:
    task = load_task(data, name)
    graph = lift(task.files.values())

    @cache
    def space_of(training: tuple[str, ...]) -> Space:
        return Space.fit(graph.take(training))

    def run(inputs):
        # The default method with --unseen, but with one embedding a fold for all three inputs.
        def method(graph, labels, test, *, groups, unseen, seed):
            features = space_of(tuple(labels)).features(graph)
            model = train(features, labels, groups=groups, seed=seed, inputs=inputs)
            return model.predict(features.take(test))

        options = {"groups": task.groups, "folds": task.folds, "unseen": True}
        return evaluate(graph, task.labels, method=method, **options).to_dict()

    both, edges, vector = map(run, ("both", "edges", "vector"))
    shares = both["folds"][0]["accuracy"], both["macro_f1"], edges["accuracy"], vector["accuracy"]
    return [
        name,
        both["pieces"],
        percent(both["majority_baseline"]),
        f"{percent(both['accuracy'])} ± {percent(both['accuracy_std'])}",
        *map(percent, shares),
        f"{both['calibration_error']:.3f}",
        percent(both["coverage"]),
        percent(both["asserted_precision"]),
    ]


def strangers(data: Path) -> str:
    """Leave each composer's pieces unlabelled in turn, and count those given another's name."""
    task = load_task(data, "classical-composer")
    graph = lift(task.files.values())
    features = Space.fit(graph).features(graph)
    named = {}
    for composer in sorted(set(task.labels.values())):
        known = {piece: values for piece, values in task.labels.items() if values != composer}
        model = train(features, known, groups=task.groups)
        left_out = features.take([piece for piece in graph.pieces if piece not in known])
        named[composer[0]] = [prediction.asserted for prediction in model.predict(left_out)]
    worst = sorted(named, key=lambda composer: -fmean(named[composer]))[:4]
    return (
        f"Pieces of a composer left out that are given one: "
        f"{percent(fmean(flag for flags in named.values() for flag in flags))}%; most for "
        + ", ".join(f"{composer} ({percent(fmean(named[composer]))}%)" for composer in worst)
    )


def main(names: list[str]) -> None:
    data, checks = corpora(), {"strangers": strangers}
    names = names or [*TASKS, *checks]
    print(markdown(COLUMNS, []), flush=True)
    for name in names:
        if name in checks:
            print("\n" + checks[name](data), flush=True)
        else:
            print("| " + " | ".join(map(str, task_row(data, name))) + " |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
