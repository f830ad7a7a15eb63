"""The demo's music: which scores of music21's corpus it takes, and what is true of them."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

from midikg.errors import InputError, require
from midikg.io.tables import read_table
from midikg.midi.notation import notation_to_midi


@dataclass(frozen=True)
class DemoWork:
    """`score` is a path in music21's corpus. `number` is that of a thematic catalogue, if any."""

    score: str
    title: str
    composer: str
    genre: str
    number: str


def demo_works() -> list[DemoWork]:
    table = read_table(Path(__file__).with_name("pieces.csv"))
    return [DemoWork(*(row[column] for column in table.columns)) for row in table.rows]


def corpus_folder() -> Path:
    """Return music21's corpus, without the seconds that importing music21 takes."""
    spec = importlib.util.find_spec("music21")
    origin = spec.origin if spec else require("music21", extra="music21").__file__
    return Path(origin or "").with_name("corpus")


def to_midi(work: DemoWork) -> bytes:
    source = corpus_folder() / work.score
    if not source.is_file():
        raise InputError(f"music21's corpus lacks {work.score}; install music21 with its corpus")
    [(_, data)] = notation_to_midi(work.score, source.read_bytes())
    return data
