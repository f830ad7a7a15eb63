"""Melody queries: consecutive notes of the track that a file's sequencer named as its melody."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.versions.corpora import Piece
from midikg.analysis.melody_search import Melody

_MELODY = re.compile("melod|vocal|vox|canto|gesang", re.IGNORECASE)
_OTHER_VOICE = re.compile("back|harm|2|bg", re.IGNORECASE)


class Query(NamedTuple):
    piece: Piece
    melody: Melody


def queries(pieces: Sequence[Piece], notes: int = 10, wrong: int = 1) -> Iterator[Query]:
    """Yield a query from a random place, in another key, with notes a tone or a semitone off."""
    chance = np.random.default_rng(0)
    for piece in pieces:
        score = piece.score
        names = enumerate(part.name or "" for part in score.parts)
        parts = [at for at, name in names if _MELODY.search(name) and not _OTHER_VOICE.search(name)]
        if len(parts) != 1:
            continue
        chosen = (score.notes.part == parts[0]) & ~score.notes.is_drum
        onsets, pitches = score.notes.onset_s[chosen], score.notes.pitch[chosen].astype(int)
        chords = np.flatnonzero(np.diff(onsets, prepend=-1) > 0.03)
        if len(chords) < 40:
            continue
        taken = slice(first := chance.integers(len(chords) - notes), first + notes)
        pitches = np.maximum.reduceat(pitches, chords)[taken] + chance.integers(-5, 7)
        pitches[chance.choice(notes, wrong, replace=False)] += chance.choice([-2, -1, 1, 2], wrong)
        yield Query(piece, Melody(pitches, onsets[chords][taken]))
