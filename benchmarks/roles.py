"""Track roles: accuracy out of fold, or `speed`, or the `paper` method's variants."""

import hashlib
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import MIDIKG, Row, corpora, markdown, run, seconds, speed_table
from midikg.errors import InputError
from midikg.io.tables import read_table
from midikg.midi.score import read
from midikg.predict.roles import ROLES
from midikg.predict.roles.descriptors import CATEGORIES
from midikg.predict.roles.evaluation import Evaluation, compare, evaluate_model
from midikg.predict.roles.labels import LabelledFile, read_labelled_files
from midikg.predict.roles.learning import Settings, cross_validate, train
from midikg.predict.roles.model import predict_roles
from midikg.predict.roles.paper import PUBLISHED_SETS

NOTES_ONLY = Settings(notes_only=True)
Confidences = dict[LabelledFile, np.ndarray]


def corpus(data: Path, name: str) -> list[LabelledFile]:
    return read_labelled_files(data / f"roles-{name}" / "roles.csv")


def fold_of(file: LabelledFile) -> int:
    """A group's fold follows from its name alone, so it is the same in every table."""
    return int(hashlib.md5(file.group.encode(), usedforsecurity=False).hexdigest(), 16) % 5


def out_of_fold(files: Sequence[LabelledFile], settings: Settings) -> Confidences:
    folds = {file.group: fold_of(file) for file in files}
    return dict(zip(files, cross_validate(files, folds, settings), strict=True))


def scored(files: Sequence[LabelledFile], confidences: Confidences) -> Evaluation:
    return compare(files, [confidences[file] for file in files])


def figures(result: Evaluation) -> str:
    return f"{result.accuracy * 100:.1f} / {result.macro_f1 * 100:.1f}"


def false_melody_solo(result: Evaluation) -> str:
    wrong = sum(row["melody+solo"] for row in result.confusion.values())
    return f"{wrong} of {result.parts:,} ({wrong / result.parts:.1%})"


def peer_results(data: Path, name: str) -> dict[str, bool]:
    table = read_table(data / f"roles-{name}" / "peer_lucainiaoge.csv")
    return {row["path"]: row["result"] == "hit" for row in table.rows}


def accuracy(data: Path) -> None:
    jazz, sixth, pop, pop909 = (corpus(data, n) for n in ("jazz", "jazz-model", "pop", "pop909"))
    all_jazz, everything = jazz + sixth, jazz + sixth + pop
    runs = {
        "Notes alone": out_of_fold(everything, NOTES_ONLY),
        "Notes alone, no other genre": out_of_fold(all_jazz, NOTES_ONLY)
        | out_of_fold(pop, NOTES_ONLY),
        "With programs and drum channel": out_of_fold(everything, Settings()),
    }
    subsets = {
        "jazz + jazz-model": all_jazz,
        "pop": pop,
        "jazz alone": jazz,
        "jazz + jazz-model, fold 0": [file for file in all_jazz if fold_of(file) == 0],
        "pop, fold 0": [file for file in pop if fold_of(file) == 0],
    }
    rows = [
        [name, *(figures(scored(files, each)) for each in runs.values())]
        for name, files in subsets.items()
    ]
    unseen = evaluate_model(pop909, train(everything, NOTES_ONLY)), evaluate_model(pop909)
    rows.append(["pop909, never trained on", figures(unseen[0]), "", figures(unseen[1])])
    rows.append(
        ["False melody+solo in jazz", *(false_melody_solo(scored(jazz, r)) for r in runs.values())]
    )
    for name, files in {"jazz": jazz, "pop": pop}.items():
        peer = peer_results(data, name)
        sample = [file for file in files if file.path in peer]
        beside = f"the peer's {len(sample)} files (peer: {np.mean(list(peer.values())):.1%})"
        for label, chosen in {beside: sample, "all files": files}.items():
            firsts = (f"{scored(chosen, each).melody_first:.1%}" for each in runs.values())
            rows.append([f"Melody first, {name}, {label}", *firsts])
    results = [scored(everything, each) for each in runs.values()]
    rows.append(["Labelled parts asserted", *(f"{r.coverage:.1%}" for r in results)])
    rows.append(["Right when asserted", *(f"{r.asserted_accuracy:.1%}" for r in results)])
    print(markdown(["Accuracy / macro-F1, %", *runs], rows))
    for name in ("jazz + jazz-model", "pop"):
        result = scored(subsets[name], runs["Notes alone"])
        lines = ([role, *result.confusion[role].values()] for role in result.f1)
        print("\n" + markdown([f"{name}, notes alone", *ROLES], lines))


def paper(data: Path) -> None:
    genres = {
        "jazz": corpus(data, "jazz") + corpus(data, "jazz-model"),
        "pop": corpus(data, "pop"),
    }
    columns = [(genre, method) for genre in genres for method in ("mlp", "knn")]
    print(markdown(["Descriptors", *(", ".join(column) for column in columns)], []))
    for choice in ("all", *CATEGORIES, "TI+P", "P+PI", *PUBLISHED_SETS, "forward"):
        cells = (
            figures(scored(genres[genre], out_of_fold(genres[genre], Settings(method, choice))))
            for genre, method in columns
        )
        print("|", " | ".join([choice, *cells]), "|", flush=True)


def measure(data: Path) -> list[Row]:
    paths = sorted((data / "lakh").rglob("*.mid"))[::8]
    scores = []
    for path in paths:
        try:
            scores.append(read(path.read_bytes()))
        except InputError:
            continue
    with threadpool_limits(1):
        cpu_s = seconds(lambda: list(map(predict_roles, scores)), 3, time.process_time)
    wall_s = min(run(MIDIKG, "roles", paths[0]).wall_s for _ in range(3))
    return [
        Row(f"Roles of a Lakh file (mean of {len(scores)})", f"{cpu_s / len(scores) * 1e3:.1f} ms"),
        Row("`midikg roles song.mid`", f"{wall_s:.2f} s"),
    ]


if __name__ == "__main__":
    reports = {"": accuracy, "paper": paper, "speed": lambda d: print(speed_table(measure(d)))}
    if (wanted := " ".join(sys.argv[1:])) not in reports:
        raise SystemExit("usage: python -m benchmarks.roles [paper | speed]")
    reports[wanted](corpora())
