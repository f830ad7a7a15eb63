"""Building the demo's projects in a folder of their own."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from midikg.demo import corpus
from midikg.demo.scoring import MarkedCell, marks
from midikg.demo.staging import StagedFile, staged_files, write_midi
from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.io.tables import write_table
from midikg.io.workers import Cluster
from midikg.project import Project
from midikg.reports import BuildReport

QUERY = """\
SELECT ?composer (COUNT(?piece) AS ?pieces) (COUNT(?work) AS ?linked)
       (ROUND(SUM(?seconds) / 60) AS ?minutes) {
  ?piece mk:composer/rdfs:label ?composer ; mk:durationSeconds ?seconds .
  OPTIONAL { ?piece mk:encodes ?work }
} GROUP BY ?composer ORDER BY DESC(?pieces) ?composer
"""
_LABELLED_ONE_IN = 2
_MARKER = ".midikg-demo-2"


@dataclass(frozen=True)
class Stage:
    """A build, the rows of its table by path, and their marks."""

    project: Project
    report: BuildReport
    rows: Mapping[str, Mapping[str, Any]]
    marks: Sequence[MarkedCell]


@dataclass(frozen=True)
class Demo:
    files: Sequence[StagedFile]
    unlabelled: Stage
    labelled: Stage


def run_demo(folder: Path, workers: int | None = None) -> Demo:
    """Fill `folder` with midi/ and its tables, and build it without labels and then with some."""
    corpus.corpus_folder()
    _claim(folder)
    files = staged_files(corpus.demo_works())
    write_midi(files, folder / "midi", Cluster(workers))
    _write_inputs(folder, files)

    def build(name: str, labels: Sequence[Path]) -> Stage:
        project = Project(folder / name, workers=workers)
        report = project.build(folder / "midi", labels=labels, catalogues=folder / "catalogue.ttl")
        table = project.table()
        rows = {row[0]: dict(zip(table.columns, row, strict=True)) for row in table.rows}
        return Stage(project, report, rows, list(marks(files, rows)))

    unlabelled = build("no-labels.kg", ())
    if not (folder / "music.kg").exists():
        shutil.copytree(folder / "no-labels.kg", folder / "music.kg")
    return Demo(files, unlabelled, build("music.kg", [folder / "labels.csv"]))


def _claim(folder: Path) -> None:
    if (folder / _MARKER).is_file():
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} exists and this demo did not make it; name a new folder: midikg demo FOLDER"
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()


def _write_inputs(folder: Path, files: Sequence[StagedFile]) -> None:
    """A rerun keeps whatever the user has changed in these files since."""
    originals = [it for it in files if not it.original]
    tables: dict[str, tuple[Sequence[str], Sequence[Sequence[str]]]] = {
        "labels.csv": (
            ("path", "genre"),
            [(it.path, it.work.genre) for it in originals[::_LABELLED_ONE_IN]],
        ),
        "truth.csv": (
            ("path", "title", "composer", "genre", "sequencer"),
            [
                (it.path, it.work.title, it.work.composer, it.work.genre, it.sequencer)
                for it in files
            ],
        ),
    }
    for name, (columns, rows) in tables.items():
        if not (folder / name).exists():
            write_table(folder / name, columns, rows)
    works = Path(__file__).with_name("catalogue.ttl").read_bytes()
    for name, data in (("catalogue.ttl", works), ("query.rq", QUERY.encode())):
        if not (folder / name).exists():
            with writing(folder / name) as stream:
                stream.write(data)
