"""Fit how far a title in a file's text points to a catalogue's song."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.text_tasks import is_reported_artist, same_name, same_title, song_of, witnesses
from midikg.linking.by_text import possibilities
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.song_titles import SongTitles
from midikg.model.texts import TextReading
from midikg.text.calibration import TextCalibration
from midikg.text.credits import read_credits
from training.text.confidence import collection_of
from training.text.corpus import Example

# For each piece, the evidence for each of its possible songs, and which are right.
Case = tuple[list[list[float]], list[bool]]
_WITHOUT_SONGS = ("laurasmidiheaven", "classical")
_PENALTY = 0.3


def song_cases(
    data: Path,
    examples: Sequence[Example],
    readings: Mapping[str, TextReading],
    calibration: TextCalibration,
) -> Iterator[Case]:
    """Try Lakh, whole and in parts, on catalogues with fewer and fewer of its artists."""
    records = open_catalogue(data / "tasks/song-catalogue.csv").records
    lakh = [example for example in examples if collection_of(example) == "lakh"]
    trials = [(lakh, 1), (lakh, 2), (lakh, 8)]
    trials += [(lakh[start::20], 1) for start in range(10)]
    trials += [([it for it in examples if collection_of(it) == n], 1) for n in _WITHOUT_SONGS]
    # The songs of the reported artists are there only as wrong answers.
    catalogues = {
        step: SongTitles(
            [
                record
                for record in records
                if is_reported_artist(record.artists[0])
                or zlib.crc32(record.artists[0][::-1].encode()) % step == 0
            ]
        )
        for step in (1, 2, 8)
    }
    for files, step in trials:
        own = {it.md5: readings[it.md5] for it in files}
        pieces = witnesses(
            own, {it.md5: it.lyrics for it in files}, read_credits(own, calibration=calibration)
        )
        paths = {it.md5: PurePosixPath(it.path) for it in files}
        for piece, found in possibilities(pieces, catalogues[step]):
            artist, title = song_of(paths[piece])
            is_lakh = paths[piece].parts[0] == "lakh"
            answers = [
                same_name(it.record.artists[0], artist) and same_title(it.record.titles[0], title)
                if is_lakh
                else bool(it.named)
                for it in found
            ]
            yield [it.evidence for it in found], answers


def fit_choice(cases: Sequence[Case]) -> NDArray[Any]:
    """Fit a choice among a piece's songs and none of them, where several may be right."""
    rows = np.array([[*row, 1] for evidence, _ in cases for row in evidence], float)
    right = np.array([answer for _, answers in cases for answer in answers])
    owners = np.repeat(np.arange(len(cases)), [len(answers) for _, answers in cases])
    has_none = np.bincount(owners, right) == 0

    def loss(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        odds = np.exp((rows @ weights).clip(-30, 30))
        total, good = 1 + np.bincount(owners, odds), has_none + np.bincount(owners, odds * right)
        slope = rows.T @ (odds / total[owners] - odds * right / good[owners])
        return np.log(
            total / good
        ).sum() + _PENALTY * weights @ weights, slope + 2 * _PENALTY * weights

    return minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x.astype(np.float32)
