"""Building the demo's project in a folder of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from midikg.demo import corpus
from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.io.workers import Cluster
from midikg.project import Project
from midikg.reports import BuildReport, Prediction

QUERY = """\
SELECT ?composer (COUNT(?piece) AS ?pieces) (COUNT(?work) AS ?linked)
       (COUNT(?prediction) AS ?predicted) (ROUND(SUM(?seconds) / 60) AS ?minutes) {
  ?piece mk:composer ?value ; mk:durationSeconds ?seconds .
  ?value rdfs:label ?composer .
  OPTIONAL { ?piece mk:encodes ?work }
  OPTIONAL { ?piece mk:prediction ?prediction . ?prediction mk:value ?value }
} GROUP BY ?composer ORDER BY DESC(?pieces) ?composer
"""
_MARKER = ".midikg-demo"


@dataclass(frozen=True)
class Guess:
    """A prediction for a withheld piece, beside the truth."""

    prediction: Prediction
    truth: str

    @property
    def right(self) -> bool:
        return self.prediction.value == self.truth


@dataclass(frozen=True)
class Demo:
    project: Project
    report: BuildReport
    guesses: Sequence[Guess]


def run_demo(folder: Path, workers: int | None = None) -> Demo:
    """Fill `folder` with midi/, labels.csv, catalogue.ttl, query.rq and the project music.kg."""
    corpus.corpus_folder()
    _claim(folder)
    pieces = corpus.demo_pieces()
    midi, labels, catalogue = folder / "midi", folder / "labels.csv", folder / "catalogue.ttl"
    corpus.write_midi(pieces, midi, Cluster(workers))
    # A rerun keeps whatever the user has changed in these files since.
    if not labels.exists():
        corpus.write_labels(pieces, labels)
    _write_if_absent(catalogue, Path(__file__).with_name(catalogue.name).read_bytes())
    _write_if_absent(folder / "query.rq", QUERY.encode())

    project = Project(folder / "music.kg", workers=workers)
    report = project.build(midi, labels=labels, catalogues=catalogue, targets=corpus.TARGETS)
    predictions = {(p.path, p.target): p for p in reversed(project.predictions())}
    guesses = [
        Guess(predictions[piece.path, target], piece.truth[target])
        for target in corpus.TARGETS
        for piece in pieces
        if piece.withheld and (piece.path, target) in predictions
    ]
    return Demo(project, report, guesses)


def _claim(folder: Path) -> None:
    if (folder / _MARKER).is_file():
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} exists and the demo did not make it; name a new folder: midikg demo FOLDER"
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()


def _write_if_absent(path: Path, data: bytes) -> None:
    if not path.exists():
        with writing(path) as stream:
            stream.write(data)
