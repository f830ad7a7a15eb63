"""Statistics of the pieces that were evaluated."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from midikg.midi.names import family_name
from midikg.model.pieces import PieceSummary

_MINUTES = (1, 2, 3, 4, 6, 10)
_LENGTHS = ("under 1", "1 to 2", "2 to 3", "3 to 4", "4 to 6", "6 to 10", "10 or more")
_BARS = 7


@dataclass(frozen=True)
class Corpus:
    """Each of the `charts` is a list of names, with the number of pieces that each applies to."""

    hours: float
    notes: int
    median_notes: float
    median_parts: float
    damaged: int
    charts: dict[str, list[tuple[str, int]]]


def corpus_statistics(pieces: Sequence[PieceSummary]) -> Corpus:
    lengths = Counter(bisect_right(_MINUTES, piece.duration_s / 60) for piece in pieces)
    families = Counter(family for piece in pieces for family in sorted(_families(piece)))
    keys = Counter(_readable(piece.key) for piece in pieces if piece.key)
    return Corpus(
        hours=sum(piece.duration_s for piece in pieces) / 3600,
        notes=sum(piece.note_count for piece in pieces),
        median_notes=median(piece.note_count for piece in pieces),
        median_parts=median(len(piece.parts) for piece in pieces),
        damaged=sum(bool(piece.warnings) for piece in pieces),
        charts={
            "Length in minutes": [(name, lengths[place]) for place, name in enumerate(_LENGTHS)],
            "Commonest instruments": families.most_common(_BARS),
            "Commonest estimated keys": keys.most_common(_BARS),
        },
    )


def _families(piece: PieceSummary) -> set[str]:
    pitched = {family_name(program) for part in piece.parts for program in part.programs}
    return pitched | {"Drums" for part in piece.parts if not part.programs}


def _readable(key: str) -> str:
    return key.capitalize().replace("-", "♭").replace("#", "♯")
