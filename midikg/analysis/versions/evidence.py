"""What an alignment says: how well the harmony fits, and which figures and notes agree along it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from midikg.analysis.versions.alignment import Path, align, resample
from midikg.analysis.versions.profile import Profile, Transformation
from midikg.io.arrays import Array
from midikg.midi.scanner import kernel

# Votes beyond what chance gives, and an alignment that leaves much of the pieces out, mean that
# their tempos part ways. They are then aligned again with equal numbers of notes to a frame.
_SURE_VOTES, _FULL_COVER = 150, 0.8
_NOTE_TOLERANCE = 1


class Grid(NamedTuple):
    """A piece cut into frames that are comparable with the other's."""

    profile: Profile
    edges: Array
    vectors: Array


class Side(NamedTuple):
    """One piece, and its `path` through the other, which is `semitones` higher."""

    grid: Grid
    other: Grid
    path: Path
    semitones: int


def align_both(one: Profile, other: Profile, guessed: Transformation) -> tuple[Side, Side]:
    widths = max(1 / guessed.stretch, 1), max(guessed.stretch, 1)
    pieces = one, other
    edges = [
        np.linspace(0, piece.frames, max(round(piece.frames / width), 1) + 1)
        for piece, width in zip(pieces, widths, strict=True)
    ]
    sides = _align_on(pieces, edges, guessed.semitones)
    if (
        guessed.votes >= _SURE_VOTES
        and max((s.path.frames >= 0).mean() for s in sides) < _FULL_COVER
    ):
        counts = [piece.fingerprint.note_counts() + 0.1 for piece in pieces]
        totals = [np.append(0, count.cumsum()) for count in counts]
        share = sum(total[-1] for total in totals) / sum(map(len, edges))
        edges = [
            np.interp(np.linspace(0, t[-1], int(t[-1] / share) + 2), t, np.arange(len(t)))
            for t in totals
        ]
        by_notes = _align_on(pieces, edges, guessed.semitones)
        return max(sides, by_notes, key=lambda both: both[0].path.score + both[1].path.score)
    return sides


def _align_on(
    pieces: tuple[Profile, Profile], edges: list[Array], semitones: int
) -> tuple[Side, Side]:
    one = Grid(pieces[0], edges[0], resample(pieces[0].totals, edges[0]))
    vectors = resample(pieces[1].totals, edges[1]).take(np.arange(12) + semitones, 1, mode="wrap")
    other = Grid(pieces[1], edges[1], vectors)
    return (
        Side(one, other, align(one.vectors, other.vectors), semitones),
        Side(other, one, align(other.vectors, one.vectors), -semitones % 12),
    )


class Support(NamedTuple):
    """What speaks for a side's path: the model's `measures`, and two values for each frame.

    `likeness` is that of the harmony, and `figures` holds the rarity of the figures that start in
    the frame: those that the other piece has in the same place, and all.
    """

    side: Side
    measures: tuple[float, ...]
    likeness: Array
    figures: Array


def model_inputs(supports: Sequence[Support], guessed: Transformation) -> Array:
    """The piece that is the better covered comes first."""
    ordered = sorted(supports, key=lambda it: -it.side.path.score / len(it.likeness))
    overall = math.log1p(guessed.votes), math.log1p(guessed.rival), min(guessed.tempo_change, 0.6)
    return np.array([*overall, *ordered[0].measures, *ordered[1].measures])


def gather_support(side: Side, rarity: Array) -> Support:
    path, one, other = side.path, side.grid.profile, side.other.profile
    matched = path.frames >= 0
    covered, vectors = np.count_nonzero(matched), side.grid.vectors[matched]
    likeness = np.einsum("ij,ij->i", side.grid.vectors, side.other.vectors[path.frames]) * matched
    # In how many directions the matching harmony moves: few in a vamp or a blues.
    moments = vectors.T @ vectors
    variety = moments.trace() ** 2 / (np.vdot(moments, moments) + 1e-3)

    # The time in the other piece at which each half frame starts, or -1.
    halves = np.arange(2 * one.frames + 1) / 2
    places = np.interp(halves, side.grid.edges, np.arange(len(side.grid.edges)))
    frames = np.minimum(places.astype(np.intp), len(matched) - 1)
    there = np.interp(
        path.frames[frames] + places - frames,
        np.arange(len(side.other.edges)),
        side.other.edges,
    )
    there[~matched[frames]] = -1
    width = other.frames / len(side.other.vectors)
    scale = width * len(matched) / one.frames

    sums, by_frame = np.zeros(6), np.zeros((len(matched), 2))
    placing = side.semitones, there, frames, scale, width
    _match_figures(one.figures, other.figures, *placing, rarity, sums, by_frame)
    shared, whole, tune_shared, tune_whole, bass_shared, bass_whole = sums.tolist()
    sounding = np.zeros((int(2 * other.frames / width) + 16, 12), np.uint8)
    _mark_notes(*_notes(other), side.semitones, 2 / width, sounding)
    counts = np.zeros(3)
    _match_notes(*_notes(one), there, scale, 2 / width, sounding, counts)
    tune_notes, in_any, in_tune = counts.tolist()
    measures = (
        math.log1p(path.score),
        path.score / len(matched),
        covered / len(matched),
        likeness.sum() / (covered + 5),
        math.log((covered + 10) / (np.count_nonzero(path.starts) + 1)),
        (path.warps + 1) / (covered + 5),
        variety,
        math.log1p(shared),
        shared / (whole + 20),
        math.log1p(tune_shared),
        tune_shared / (tune_whole + 20),
        math.log1p(bass_shared),
        bass_shared / (bass_whole + 20),
        math.log1p(tune_notes),
        in_any / (tune_notes + 20),
        in_tune / (tune_notes + 20),
    )
    return Support(side, measures, likeness, by_frame)


def _notes(piece: Profile) -> tuple[Array, Array, Array]:
    return piece.lines, piece.pitches, piece.onsets


@kernel
def _match_figures(
    figures: Array,
    others: Array,
    semitones: int,
    there: Array,
    frames: Array,
    scale: float,
    width: float,
    rarity: Array,
    sums: Array,
    by_frame: Array,
) -> None:
    """Sum the rarity of the figures that the other piece has in the same place, and of all.

    A figure counts once however often it returns, so a loop is little evidence.
    """
    at = first = 0
    while at < len(figures):
        shape, pitch = figures[at]["shape"], figures[at]["pitch"]
        while first < len(others) and others[first]["shape"] < shape:
            first += 1
        wanted, cursor = (pitch + semitones) % 12, first
        while (
            cursor < len(others)
            and others[cursor]["shape"] == shape
            and others[cursor]["pitch"] != wanted
        ):
            cursor += 1
        low = high = cursor
        while (
            high < len(others)
            and others[high]["shape"] == shape
            and others[high]["pitch"] == wanted
        ):
            high += 1
        found, melody, bass = False, 0.0, 0.0
        while at < len(figures) and figures[at]["shape"] == shape and figures[at]["pitch"] == pitch:
            one, at = figures[at], at + 1
            melody, bass = max(melody, one["melody"]), max(bass, one["bass"])
            half = int(2 * one["onset"])
            by_frame[frames[half], 1] += rarity[shape]
            if low == high or there[half] < 0:
                continue
            onset, span = there[half] + (one["onset"] - half / 2) * scale, one["span"] * scale
            while cursor > low and others[cursor - 1]["onset"] > onset - 2.5 * width:
                cursor -= 1
            while cursor < high and others[cursor]["onset"] < onset + 1.3 * width + 1:
                near = abs(others[cursor]["onset"] - onset) < 1.3 * width
                if near and abs(others[cursor]["span"] - span) < 0.8 * width + 0.2 * span:
                    found = True
                    by_frame[frames[half], 0] += rarity[shape]
                    break
                cursor += 1
        for kind, weight in enumerate((1.0, melody, bass)):
            sums[2 * kind] += found * weight * rarity[shape]
            sums[2 * kind + 1] += weight * rarity[shape]


@kernel
def _mark_notes(
    lines: Array, pitches: Array, onsets: Array, semitones: int, rate: float, sounding: Array
) -> None:
    """Set bit 0 around the start of each note above the bass, and bit 1 for a melody's."""
    stop = 0
    for line in lines:
        first, stop = stop, stop + line["notes"]
        if not line["bass"]:
            for note in range(first, stop):
                cell, pitch = int(onsets[note] * rate + 6.5), (pitches[note] + 12 - semitones) % 12
                for near in range(cell - _NOTE_TOLERANCE, cell + _NOTE_TOLERANCE + 1):
                    sounding[near, pitch] |= 3 if line["melody"] else 1


@kernel
def _match_notes(
    lines: Array,
    pitches: Array,
    onsets: Array,
    there: Array,
    scale: float,
    rate: float,
    sounding: Array,
    counts: Array,
) -> None:
    """Count the melody's notes, and how many more the other has in place than two frames away."""
    stop = 0
    for line in lines:
        first, stop = stop, stop + line["notes"]
        for note in range(first, stop if line["melody"] else first):
            half = int(2 * onsets[note])
            if there[half] >= 0:
                cell = int((there[half] + (onsets[note] - half / 2) * scale) * rate + 6.5)
                cell, pitch = min(cell, len(sounding) - 5), pitches[note] % 12
                counts[0] += line["melody"]
                for bit in range(2):
                    early, late = sounding[cell - 4, pitch], sounding[cell + 4, pitch]
                    chance = ((early >> bit & 1) + (late >> bit & 1)) / 2
                    counts[1 + bit] += line["melody"] * (
                        (sounding[cell, pitch] >> bit & 1) - chance
                    )
