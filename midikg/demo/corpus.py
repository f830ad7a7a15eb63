"""The demo's music: which scores of music21's corpus it takes, and what it hides about them."""

import hashlib
import importlib.util
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import mido

from midikg import progress
from midikg.errors import InputError, require
from midikg.io.atomic import writing
from midikg.io.tables import read_table, write_table
from midikg.io.workers import Cluster, map_ordered
from midikg.midi.notation import notation_to_midi

TARGETS = ("composer", "genre")
WITHHELD_ONE_IN = 5
# These files have no labels, only the names under which they might have been found.
_LEFT_TO_THE_CATALOGUE = "downloads/"


@dataclass(frozen=True)
class DemoPiece:
    """`score` is a path in music21's corpus, and `path` that of the MIDI file made from it."""

    score: str
    path: str
    truth: dict[str, str]
    withheld: bool


def demo_pieces() -> list[DemoPiece]:
    """Return the pieces. Every fifth is withheld, under a name that gives nothing away."""
    pieces = []
    for number, row in enumerate(read_table(Path(__file__).with_name("pieces.csv")).rows, start=1):
        withheld = number % WITHHELD_ONE_IN == 0
        blank_name = f"unknown/{hashlib.sha256(row['score'].encode()).hexdigest()[:6]}.mid"
        truth = {target: row[target] for target in TARGETS}
        pieces.append(
            DemoPiece(row["score"], blank_name if withheld else row["path"], truth, withheld)
        )
    return pieces


def write_labels(pieces: Sequence[DemoPiece], path: Path) -> None:
    rows = [
        [piece.path, *piece.truth.values()]
        for piece in pieces
        if not piece.withheld and not piece.path.startswith(_LEFT_TO_THE_CATALOGUE)
    ]
    write_table(path, ("path", *TARGETS), rows)


def corpus_folder() -> Path:
    """Return music21's corpus, without the seconds that importing music21 takes."""
    spec = importlib.util.find_spec("music21")
    origin = spec.origin if spec else require("music21", extra="music21").__file__
    return Path(origin or "").with_name("corpus")


def write_midi(pieces: Sequence[DemoPiece], folder: Path, cluster: Cluster) -> None:
    """Convert the pieces that the folder does not have yet."""
    wanted = [piece for piece in pieces if not (folder / piece.path).exists()]
    with progress.step("Converting scores to MIDI", len(wanted)) as advance:
        for piece, data in zip(wanted, map_ordered(to_midi, wanted, cluster), strict=True):
            (folder / piece.path).parent.mkdir(parents=True, exist_ok=True)
            with writing(folder / piece.path) as stream:
                stream.write(data)
            advance(1)


def to_midi(piece: DemoPiece) -> bytes:
    source = corpus_folder() / piece.score
    if not source.is_file():
        raise InputError(f"music21's corpus lacks {piece.score}; install music21 with its corpus")
    [(_, data)] = notation_to_midi(piece.score, source.read_bytes())
    return _without_text(data) if piece.withheld else data


def _without_text(data: bytes) -> bytes:
    """Blank titles, names and lyrics, from which a link could bring in the composer."""
    file, result = mido.MidiFile(file=io.BytesIO(data)), io.BytesIO()
    for track in file.tracks:
        for message in track:
            for attribute in {"name", "text"} & vars(message).keys():
                setattr(message, attribute, "")
    file.save(file=result)
    return result.getvalue()
