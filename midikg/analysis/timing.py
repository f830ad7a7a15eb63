"""Whether a file's notes follow its beat, and if so its main tempo and main metre."""

from collections import Counter
from typing import TypeVar

import numpy as np

from midikg.io.arrays import Array
from midikg.midi.clock import seconds_at
from midikg.midi.notes import frame_ticks_per_second
from midikg.midi.score import Score
from midikg.model.music import Timing, TimingKind

T = TypeVar("T")

# Notes that start this close together are struck as one.
TOGETHER_S = 0.03
_PHASES = 96
_DIVISIONS = np.array([1, 2, 3, 4, 6, 8, 12])
_WAVES = np.exp(2j * np.pi * np.outer(_DIVISIONS, np.arange(_PHASES)) / _PHASES)
# Free playing fits the grid by less than 0.15, and playing to a click by more than 0.4.
_LEAST_FIT = 0.3
# n random onsets reach a fit of sqrt(_CHANCE / n) once in a hundred times.
_CHANCE = 6.5
# Tempos within this ratio of each other are heard as one.
_SAME_TEMPO = 1.04
# A tempo class or time signature that lasts less of the piece than this is not stated.
_LEAST_SHARE = 0.1
_METRE_BEATS = 2048
# The sign of `triple_lead` that speaks against a time signature, and how large it must be.
_CONTRADICTS = {(4, 4): 1, (3, 4): -1}
_CLEAR_LEAD = 0.08


def find_timing(score: Score) -> Timing:
    """Return how a score keeps time."""
    kind = timing_kind(score)
    if kind != "sequenced":
        return Timing(kind)
    return Timing(kind, *_tempo(tempo_shares(score)), *_metre(metre_shares(score)))


def timing_kind(score: Score) -> TimingKind | None:
    """Tell a sequenced file from a free one, or return None if it has too few notes."""
    notes = score.notes
    apart = np.ones(len(notes), bool)
    apart[1:] = notes.onset_s[1:] - notes.onset_s[:-1] > TOGETHER_S
    ticks = notes.onset_tick[apart]
    if len(ticks) < 2:
        return None
    kind = _kind(ticks / score.ticks_per_beat)
    if kind == "free" and len(score.time_signatures) > 1:
        # After a bar of an odd length, the beat starts anew.
        starts = np.array([0, *(tick for tick, _, _ in score.time_signatures)])
        ticks = ticks - starts[starts.searchsorted(ticks, "right") - 1]
        return _kind(ticks / score.ticks_per_beat)
    return kind


def _kind(beats: Array) -> TimingKind | None:
    phases = np.rint((beats - np.floor(beats)) * _PHASES).astype(np.intp) % _PHASES
    counts = np.bincount(phases, minlength=_PHASES)
    # How tightly the onsets gather round some division of the beat, at any offset: 0 to 1.
    fit = np.abs(_WAVES @ counts).max() / len(beats)
    if fit < _LEAST_FIT:
        return "free"
    exact = not counts.reshape(12, -1)[:, 1:].any()
    return "sequenced" if exact or fit**2 * len(beats) > _CHANCE else None


def tempo_shares(score: Score) -> dict[int, float]:
    """Return each tempo that the file sets, in microseconds a beat, with its share of the piece."""
    # In SMPTE time, only the first tempo says how long a beat is.
    tempos = score.tempos[:1] if frame_ticks_per_second(score.resolution) else score.tempos
    return _shares(score, [tick for tick, _ in tempos], [tempo for _, tempo in tempos])


def metre_shares(score: Score) -> dict[tuple[int, int], float]:
    """Return each time signature that the file means, with its share of the piece.

    A sequencer writes its preset unless told otherwise, so a lone 4/4 does not count where the
    notes go in threes, nor a lone 3/4 where they go in fours. Bars of one beat only mark the beat.
    """
    signatures = score.time_signatures
    shares = _shares(score, [row[0] for row in signatures], [row[1:] for row in signatures])
    sign = _CONTRADICTS.get(next(iter(shares))) if len(shares) == 1 else None
    if sign and sign * triple_lead(score) > _CLEAR_LEAD:
        return {}
    return {metre: share for metre, share in shares.items() if metre[0] > 1}


def triple_lead(score: Score) -> float:
    """Return how much better the rhythm repeats in threes of beats than in fours, about -1 to 1."""
    notes = score.notes
    step = np.rint((notes.onset_tick - notes.onset_tick[0]) * (2 / score.ticks_per_beat))
    near = slice(step.searchsorted(2 * _METRE_BEATS))
    step = step[near].astype(np.intp)
    if step[-1] < 96:
        return 0.0
    weight = np.sqrt(np.minimum(notes.end_s[near] - notes.onset_s[near], 2) + 0.05)
    # Each octave has a rhythm of its own, as do the bass and the snare drum.
    row = notes.pitch[near] // 12 + (notes.pitch[near] > 36)
    beats = step[-1] // 2 + 1
    accents = np.bincount(step * 12 + row, weight, beats * 24).reshape(beats, 24)
    accents = np.sqrt(accents)
    accents -= accents.mean(axis=0)
    flat = accents.ravel()
    threes, fours = (
        sum(flat[lag * 24 :] @ flat[: -lag * 24] / (beats - lag) for lag in lags)
        for lags in ((3, 6, 9), (4, 8, 16))
    )
    return float((threes - fours) / 3 / (flat @ flat / beats + 1e-9))


def _shares(score: Score, ticks: list[int], settings: list[T]) -> dict[T, float]:
    first, last = score.notes.onset_tick[0], score.notes.onset_tick[-1]
    if not ticks or ticks[-1] <= first:
        return dict.fromkeys(settings[-1:], 1.0)
    spans = np.diff(seconds_at(score, np.clip([first, *ticks, last], first, last)))
    shares: dict[T, float] = {}
    for setting, share in zip(settings, (spans[1:] / spans.sum()).tolist(), strict=True):
        if share:
            shares[setting] = shares.get(setting, 0) + share
    return shares


def _tempo(shares: dict[int, float]) -> tuple[float | None, float | None, list[int]]:
    if sum(shares.values()) < 0.5:
        return None, None, []
    tempos, weights = np.array(sorted(shares.items())).T
    totals = np.append(0, weights.cumsum())
    near = totals[tempos.searchsorted(tempos * _SAME_TEMPO, "right")]
    near -= totals[tempos.searchsorted(tempos / _SAME_TEMPO)]
    # Of tempos with the same neighbours, the one that itself lasts longest.
    best = np.argmax(near + weights / 2)
    bands = Counter[int]()
    for tempo, share in shares.items():
        bands[tempo_class(tempo)] += share  # type: ignore[assignment]
    classes = {band for band, share in bands.items() if share >= _LEAST_SHARE}
    main = int(tempos[best])
    return round(6e7 / main, 1), round(float(near[best]), 3), sorted(classes | {tempo_class(main)})


def tempo_class(microseconds_per_beat: int) -> int:
    """Return the nearest multiple of 10 beats a minute, in tens. Halves round upward."""
    return (6_000_000 + microseconds_per_beat // 2) // microseconds_per_beat


def _metre(shares: dict[tuple[int, int], float]) -> tuple[str | None, float | None, list[str]]:
    if sum(shares.values()) < 0.5:
        return None, None, []
    most = max(shares.values())
    lasting = [metre for metre, share in shares.items() if share >= min(most, _LEAST_SHARE)]
    names = [f"{count}/{unit}" for count, unit in sorted(lasting, key=lambda it: -shares[it])]
    return names[0], round(most, 3), names
