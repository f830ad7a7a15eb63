"""Align the harmony of two pieces, through repeats and cuts."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from midikg.io.arrays import Array

_kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy", _nrt=False)

# A pair of frames counts for its similarity less this, and a passage must make up for its start.
CHANCE = np.float32(0.3)
_START_COST = np.float32(4.5)
_WARP_COST = np.float32(0.3)
_NOWHERE = np.float32(-1e9)
# Part of what sounds in the frames around is taken off, so that a shared key says little.
_SURROUNDINGS, _SURROUNDINGS_SHARE = 12, 0.5
_FAINT = 0.3


class Path(NamedTuple):
    """For each frame of one piece, its frame in the other or -1, and whether a passage starts."""

    frames: Array
    starts: Array
    score: float
    warps: int


def resample(totals: Array, edges: Array) -> Array:
    """Return the harmony between successive `edges`, as vectors of about unit length.

    `totals` is the running sum of the chroma, from a row of zeros.
    """
    vectors = np.empty((len(edges) - 1, 12), np.float32)
    _resample(totals, edges, vectors)
    return vectors


@_kernel
def _resample(totals: Array, edges: Array, vectors: Array) -> None:
    count, end = len(vectors), len(totals) - 1.001
    for frame in range(count):
        margin = (edges[frame + 1] - edges[frame]) / 4 + 0.001
        start, stop = max(edges[frame] - margin, 0.0), min(edges[frame + 1] + margin, end)
        first, last = int(start), int(stop)
        low = int(edges[max(frame - _SURROUNDINGS, 0)])
        high = int(min(edges[min(frame + _SURROUNDINGS, count)], end)) + 1
        here, around = 1 / max(stop - start, 0.001), _SURROUNDINGS_SHARE / max(high - low, 1)
        mean = square = 0.0
        for pitch in range(12):
            before, until = totals[first, pitch], totals[last, pitch]
            before += (start - first) * (totals[first + 1, pitch] - before)
            until += (stop - last) * (totals[last + 1, pitch] - until)
            value = (until - before) * here - (totals[high, pitch] - totals[low, pitch]) * around
            vectors[frame, pitch] = value
            mean, square = mean + value / 12, square + value * value
        scale = 1 / math.sqrt(square - 12 * mean * mean + _FAINT**2)
        for pitch in range(12):
            vectors[frame, pitch] = (vectors[frame, pitch] - mean) * scale


def align(vectors: Array, others: Array) -> Path:
    """Cover one piece with passages of the other, which may come in any order and many times.

    Within a passage, either piece may run at up to twice the speed of the other.
    """
    scores = np.empty((len(vectors) + 2, len(others) + 2), np.float32)
    scores[:2] = scores[:, :2] = _NOWHERE
    best, gains = np.zeros(len(vectors) + 1, np.float32), np.zeros((2, len(others)), np.float32)
    columns = np.ascontiguousarray(others.T)
    _accumulate(vectors, columns, gains, scores, scores.view(np.int32), best, best.view(np.int32))
    frames, starts = np.full(len(vectors), -1), np.zeros(len(vectors), np.bool_)
    warps = _trace_back(vectors, others, scores, best, frames, starts)
    return Path(frames, starts, float(best[-1]), warps)


@_kernel
def _accumulate(
    vectors: Array,
    columns: Array,
    gains: Array,
    scores: Array,
    bits: Array,
    best: Array,
    best_bits: Array,
) -> None:
    """No step stays within a row, so that each row is computed with vector instructions.

    For the same reason the highest score is sought among the `bits`: as integers, positive floats
    keep their order.
    """
    for row in range(len(vectors)):
        gain, last_gain = gains[row % 2], gains[1 - row % 2]
        for at in range(len(gain)):
            total = -CHANCE
            for pitch in range(12):
                total += vectors[row, pitch] * columns[pitch, at]
            gain[at] = total
        fresh = best[row] - _START_COST
        now, last, before = scores[row + 2], scores[row + 1], scores[row]
        for at in range(len(gain)):
            warped = max(last[at], before[at + 1] + last_gain[at]) - _WARP_COST
            now[at + 2] = gain[at] + max(max(last[at + 1], fresh), warped)
        highest, candidates = best_bits[row], bits[row + 2]
        for at in range(len(candidates)):
            highest = max(highest, candidates[at])
        best_bits[row + 1] = highest


@_kernel
def _trace_back(
    vectors: Array, others: Array, scores: Array, best: Array, frames: Array, starts: Array
) -> int:
    row, at, warps = len(vectors) - 1, -1, 0
    while row >= 0:
        if at < 0:
            if best[row + 1] <= best[row]:
                row -= 1
                continue
            at = 0
            while scores[row + 2, at + 2] != best[row + 1]:
                at += 1
        frames[row] = at
        even, faster = scores[row + 1, at + 1], scores[row + 1, at] - _WARP_COST
        slower = scores[row, at + 1] - CHANCE - _WARP_COST
        for pitch in range(12):
            slower += vectors[max(row - 1, 0), pitch] * others[at, pitch]
        if best[row] - _START_COST >= max(even, max(faster, slower)):
            starts[row], row, at = True, row - 1, -1
        elif even >= max(faster, slower):
            row, at = row - 1, at - 1
        elif faster >= slower:
            row, at, warps = row - 1, at - 2, warps + 1
        else:
            frames[row - 1] = at
            row, at, warps = row - 2, at - 1, warps + 1
    return warps
