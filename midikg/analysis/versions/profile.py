"""A fingerprint unpacked for comparing, and the key and tempo that two of them suggest."""

import math
from typing import NamedTuple

import numpy as np

from midikg.analysis.versions.figures import find_figures
from midikg.analysis.versions.fingerprint import Fingerprint
from midikg.io.arrays import Array
from midikg.midi.scanner import kernel

# Votes go to sixths of a doubling of the tempo, up to sixteen times either way.
_BINS, _BINS_PER_DOUBLING = 48, 6
_MOST_VOTERS = 6
_IDLE_VOTES = 8.0
_ROTATIONS = (np.arange(12)[:, None] + np.arange(12)) % 12


class Profile:
    """`figures` are in order of shape, pitch and time. `totals` is the chroma's running sum."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        self.fingerprint = fingerprint
        self.frame_s = float(fingerprint.outline["frame_s"][0])
        self.frames = len(fingerprint.frames)
        self.onsets = fingerprint.onsets()
        # Copies, since numba would compile each kernel again for a mapped file's read-only arrays.
        self.lines, self.pitches = fingerprint.lines.copy(), fingerprint.pitches.copy()
        figures = find_figures(self.lines, self.pitches, self.onsets)
        order = figures["shape"].astype(np.int64) * 12 + figures["pitch"] << 44
        order |= figures["onset"].astype(np.int64) << 28 | np.arange(len(figures))
        order.sort()
        self.figures = figures.take(order & (1 << 28) - 1)
        self.totals = np.zeros((self.frames + 1, 12), np.float32)
        np.cumsum(fingerprint.chroma(), axis=0, out=self.totals[1:])
        key = self.totals[-1] - self.totals[-1].sum() / 12
        self.key = key / (math.sqrt(key @ key) + 1e-6)


class Transformation(NamedTuple):
    """The other piece is `semitones` higher, and takes `stretch` frames for each of the first's.

    `rival` are the votes for the next best key, and `tempo_change` is in doublings.
    """

    semitones: int
    stretch: float
    votes: float
    rival: float
    tempo_change: float


def guess(one: Profile, other: Profile, rarity: Array) -> Transformation:
    """Let the figures that both have vote, leaning to like keys and to the same real tempo."""
    votes = np.zeros((12, _BINS + 2))
    _vote(one.figures, other.figures, rarity, votes)
    pooled = votes[:, 1:-1] + 0.6 * (votes[:, :-2] + votes[:, 2:])
    same_tempo = math.log2(one.frame_s / other.frame_s) * _BINS_PER_DOUBLING + _BINS / 2
    tempos = 1 + 2 * np.exp((np.arange(_BINS) - same_tempo) ** 2 / -4.5)
    keys = np.exp(1.5 * other.key[_ROTATIONS] @ one.key)
    semitones, best = divmod(int(((pooled + _IDLE_VOTES) * keys[:, None] * tempos).argmax()), _BINS)
    below, at, above = votes[semitones, best : best + 3].tolist()
    leaning = same_tempo - best if abs(same_tempo - best) < 1.5 else 0
    tempo = best + (above - below + 4 * leaning) / (below + at + above + 4)
    won, pooled[semitones] = pooled[semitones, best], 0
    stretch = 2 ** ((tempo - _BINS / 2) / _BINS_PER_DOUBLING)
    change = abs(tempo - same_tempo) / _BINS_PER_DOUBLING
    return Transformation(semitones, stretch, won, pooled.max(), change)


@kernel
def _vote(figures: Array, others: Array, rarity: Array, votes: Array) -> None:
    """A shape has one vote, by its rarity, which a few of its occurrences in each piece share."""
    stop = other_stop = 0
    while stop < len(figures):
        first, shape = stop, figures[stop]["shape"]
        while stop < len(figures) and figures[stop]["shape"] == shape:
            stop += 1
        other_first = other_stop
        while other_stop < len(others) and others[other_stop]["shape"] <= shape:
            other_first += others[other_stop]["shape"] < shape
            other_stop += 1
        count, other_count = stop - first, other_stop - other_first
        voters, other_voters = min(count, _MOST_VOTERS), min(other_count, _MOST_VOTERS)
        for voter in range(voters):
            one = figures[first + voter * count // voters]
            for other_voter in range(other_voters):
                other = others[other_first + other_voter * other_count // other_voters]
                misfit = abs(one["middle"] - other["middle"]) + abs(one["late"] - other["late"])
                if misfit >= 0.25:
                    continue
                tempo = math.log2(other["span"] / one["span"]) * _BINS_PER_DOUBLING + _BINS / 2
                if 0 <= tempo < _BINS:
                    weight = rarity[shape] ** 2 * (1 - 4 * misfit) / max(voters, other_voters)
                    weight *= 1 + one["melody"] * other["melody"]
                    key, lower = (other["pitch"] - one["pitch"] + 12) % 12, int(tempo)
                    votes[key, lower + 1] += weight * (lower + 1 - tempo)
                    votes[key, lower + 2] += weight * (tempo - lower)
