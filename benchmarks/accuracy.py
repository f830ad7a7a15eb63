"""Accuracy on the tasks' given folds: python -m benchmarks.accuracy [TASK]..."""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.harness import corpora, markdown
from benchmarks.mixes import TUNING_COMPOSERS
from benchmarks.tasks import Task, load_task
from midikg import Project
from midikg.io.tables import write_table

TASKS = (
    *("genre8-genre", "classical-composer", "classical-form"),
    *("lakh-genre", "lakh-tag-mbz", "lakh-tag-echo", "musedata-movement"),
)
COLUMNS = (
    *("Task", "Pieces", "Majority", "Accuracy", "Macro-F1", "Exported vectors"),
    *("Calibration error", "Asserted", "Of those, right"),
)


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def project_of(task: Task, folder: Path) -> Project:
    """The files are named by hash, so that only their content can tell anything."""
    (folder / "midi").mkdir()
    rows = []
    for piece, content in task.files.items():
        (folder / "midi" / f"{piece}.mid").write_bytes(content)
        cells = f"{piece}.mid", task.labels[piece][0], task.groups[piece], task.folds[piece]
        rows.append(dict(zip(("path", "label", "group", "fold"), cells, strict=True)))
    write_table(folder / "labels.csv", list(rows[0]), rows)
    project = Project(folder / "task.kg")
    project.add(folder / "midi", labels=folder / "labels.csv")
    project.embed()
    return project


def task_rows(data: Path, name: str) -> list[list[object]]:
    task = load_task(data, name)
    with tempfile.TemporaryDirectory() as folder:
        project = project_of(task, Path(folder))
        result = project.evaluate(
            "label", folds="fold", group="group", unseen=True, evidence="music"
        )
        linear = project.evaluate("label", folds="fold", group="group", vectors=project.vectors())
    found = result.to_dict()
    rows: list[list[object]] = [
        [
            name,
            found["pieces"],
            percent(found["majority_baseline"]),
            f"{percent(found['accuracy'])} ± {percent(found['accuracy_std'])}",
            *map(percent, (found["macro_f1"], linear.accuracy)),
            f"{found['calibration_error']:.3f}",
            *map(percent, (found["coverage"], found["asserted_precision"])),
        ]
    ]
    if name == "classical-composer":
        untuned = [it.right for it in result.outcomes if it.truth[0] not in TUNING_COMPOSERS]
        rows.append(["its ten untuned composers", len(untuned), "", percent(fmean(untuned))])
    return rows


def main(names: list[str]) -> None:
    print(markdown(COLUMNS, []), flush=True)
    for name in names or TASKS:
        print(*markdown(COLUMNS, task_rows(corpora(), name)).splitlines()[2:], sep="\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
