"""A labelled task of the corpora, with its given folds."""

import csv
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from midikg.analysis.analysers import EDGES, HARMONY, ROLES
from midikg.analysis.packed_edges import PackedEdges
from midikg.midi.score import read


@dataclass(frozen=True)
class Task:
    """Everything is keyed by piece, in the order of the paths."""

    files: dict[str, bytes]
    labels: dict[str, tuple[str, ...]]
    groups: dict[str, str]
    folds: dict[str, str]


def load_task(data: Path, name: str) -> Task:
    task = Task({}, {}, {}, {})
    lines = (data / "tasks" / f"{name}.csv").read_text("utf-8").splitlines()
    for row in sorted(csv.DictReader(lines), key=lambda row: row["path"]):
        content = (data / row["path"]).read_bytes()
        piece = hashlib.md5(content).hexdigest()
        task.files[piece], task.labels[piece] = content, (row["label"],)
        task.groups[piece], task.folds[piece] = row["group"], row["fold"]
    return task


def packed(files: Mapping[str, bytes]) -> dict[str, PackedEdges]:
    scores = ((piece, read(content)) for piece, content in files.items())
    return {piece: EDGES(score, ROLES(score), HARMONY(score)) for piece, score in scores}
