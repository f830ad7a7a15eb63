"""The two small networks. Each treats the twelve pitch classes alike, so no key is favoured.

`training/harmony` trains their twins in torch, and writes `shipped.model`.
"""

from functools import cache, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from midikg.analysis.harmony.frames import TRAITS
from midikg.analysis.harmony.vocabulary import QUALITY_NAMES
from midikg.io.arrays import Array, load_arrays
from midikg.midi.scanner import kernel

KIND = "harmony model, format 1"
SHIPPED = Path(__file__).with_name("shipped.model")
NEIGHBOURS = (-1, 0, 1)
# Chords tend to change a beat, half a bar, a bar and two bars after the last change.
BAR_LAGS = (-8, -4, -2, -1, 0, 1, 2, 4, 8)
POOLED = [TRAITS.index(t) for t in ("sounds", "under the top", "bass", "in chord", "struck", "low")]
# NumPy compares with a row of zeros twice as fast as with one zero.
_ZEROS = np.zeros(1024, np.float32)
# A piece this short gets half the evidence for its key.
_FEW_FRAMES = 8
_KEY_TRAITS = [TRAITS.index(t) for t in ("sounds", "under the top", "bass", "top")]
_CHORD_KINDS = np.array(
    [
        [name in kind for kind in (("maj", "7", "maj7"), ("min", "min7"), ("7",))] + ["dim" in name]
        for name in QUALITY_NAMES
    ],
    np.float32,
)
# How many frames it takes the opening and the ending to fade from the views of a piece.
_OPENINGS, _ENDINGS = np.array([[4], [32]]), np.array([[1.5], [8], [48]])


class HarmonyModel(NamedTuple):
    facts: dict[str, Any]
    weights: dict[str, Array]


@cache
def shipped() -> HarmonyModel:
    facts, arrays = load_arrays(SHIPPED, KIND)
    return HarmonyModel(facts, unfolded(arrays))


def unfolded(arrays: dict[str, Array]) -> dict[str, Array]:
    """Turn each layer of 12 x inputs x outputs into one matrix that serves all twelve roots."""
    interval = (np.arange(12)[:, None] - np.arange(12)) % 12
    return {
        name: w[interval].transpose(2, 0, 1, 3).reshape(12 * w.shape[1], -1) if w.ndim == 3 else w
        for name, w in arrays.items()
    }


def chord_chances(traits: Array, weights: dict[str, Array]) -> tuple[Array, Array]:
    """Return each frame's chances of each chord, as frames x roots x qualities, and of none.

    The network first finds where the chord changes, and then names what sounds in between.
    """
    count = len(traits)

    def times(rows: Array, name: str) -> Array:
        return (rows.reshape(-1, len(weights[name])) @ weights[name]).reshape(count, -1)

    def rectified(rows: Array, name: str) -> Array:
        rows += weights[f"{name} bias"]
        return np.maximum(rows, _ZEROS[: rows.shape[1]], out=rows)

    heard = rectified(times(traits, "hear"), "hear")
    around = times(heard, "blend")
    around[1:] += times(heard, "blend before")[:-1]
    around[:-1] += times(heard, "blend after")[1:]
    heard = rectified(np.add(around, heard, out=around), "blend")

    strongest = heard
    for parts in (2, 2, 3):
        strongest = reduce(np.maximum, strongest.reshape(count, parts, -1).transpose(1, 0, 2))
    moves = rectified(times(_lagged(strongest, NEIGHBOURS), "move"), "move")
    moves = rectified(times(_lagged(moves, BAR_LAGS), "bar") + moves, "bar")
    change, nothing = (times(moves, "change") + weights["change bias"]).T
    carried = 1 / (1 + np.exp(np.minimum(change + 1, 30)))

    named = times(_between_changes(traits[:, POOLED], carried), "name")
    named += times(_between_changes(heard, carried), "held")
    named += times(heard, "here")
    scores = times(rectified(named, "name"), "quality")
    scores += weights["quality bias"]
    best = np.maximum(scores.max(axis=1), nothing)
    scores -= best[:, None]
    # Tiny numbers would slow all the arithmetic that follows.
    np.maximum(scores, _ZEROS[: scores.shape[1]] - 30, out=scores)
    chances, none = np.exp(scores, out=scores), np.exp(nothing - best)
    total = chances.sum(axis=1) + none
    chances /= total[:, None]
    return chances.reshape(count, 12, -1), none / total


def _lagged(rows: Array, lags: tuple[int, ...]) -> Array:
    reach = max(lags)
    padded = np.zeros((len(rows) + 2 * reach, rows.shape[1]), np.float32)
    padded[reach:-reach] = rows
    return padded.take(np.arange(reach, reach + len(rows))[:, None] + lags, axis=0)


def _between_changes(rows: Array, carried: Array) -> Array:
    rows = np.ascontiguousarray(rows).reshape(len(rows), -1)
    result = np.empty_like(rows)
    _average(rows, carried, np.empty_like(carried), np.zeros_like(rows[0]), result)
    return result


@kernel
def _average(rows: Array, carried: Array, totals: Array, later: Array, result: Array) -> None:
    """Average each row with the others, weighted by the chance that no chord change parts them."""
    # Without the trace, fading rows reach subnormal numbers, which are many times slower.
    one, nil, trace = np.float32(1), np.float32(0), np.float32(1e-12)
    for frame in range(len(rows)):
        keep, before = carried[frame], max(frame - 1, 0)
        totals[frame] = one + keep * totals[before] if frame else one
        source = result[before] if frame else later
        for column in range(len(later)):
            result[frame, column] = rows[frame, column] + keep * source[column] + trace
    weight = nil
    for frame in range(len(rows) - 1, -1, -1):
        keep, scale = carried[frame], one / (totals[frame] + weight)
        weight = keep * (weight + one)
        for column in range(len(later)):
            result[frame, column] = (result[frame, column] + later[column]) * scale
            later[column] = keep * (later[column] + rows[frame, column] + trace)


def key_signs(traits: Array, chances: Array) -> Array:
    """Return what speaks for a key in each frame: notes, kinds of chord, and the tune on them."""
    kinds = (_CHORD_KINDS.T @ chances.reshape(len(traits) * 12, -1).T).reshape(-1, len(traits), 12)
    signs = np.zeros((len(traits), 11, 12), np.float32)
    signs[:, :4] = traits[:, _KEY_TRAITS]
    signs[:, 4:8] = kinds.transpose(1, 0, 2)
    top = signs[:, 3]
    signs[:, 8:10] = top[:, None] * signs[:, 4:6]
    signs[1:, 10] = top[1:] * top[:-1]
    return signs


def key_views(signs: Array) -> tuple[Array, Array]:
    """Return the signs over the whole piece, its opening and its ending; and the piece's style."""
    frames = np.arange(len(signs))
    fading = np.minimum(np.vstack([0 * frames, frames / _OPENINGS, frames[::-1] / _ENDINGS]), 30)
    windows = np.exp(-fading, dtype=np.float32)
    windows /= windows.sum(axis=1, keepdims=True)
    views = np.sqrt(windows @ signs.reshape(len(signs), -1)).reshape(len(windows), -1, 12)
    means = views.mean(axis=2, keepdims=True)
    style = np.concatenate([means[0, :, 0], views[0].std(axis=1), views[3].max(axis=1)])
    return (views - means).reshape(-1, 12), style


def key_scores(views: Array, style: Array, frames: int, weights: dict[str, Array]) -> Array:
    """Return the log odds of the 12 major and the 12 minor keys as the piece's main one.

    Two sets of weights vote, as the style says: a sonata ends in its key, but a song may fade out.
    """
    votes = (views.ravel() @ weights["key"] + weights["key bias"]).reshape(12, 2, 2)
    lean = 1 / (1 + np.exp(-style @ weights["style"] - weights["style bias"]))
    return (votes[:, 0] + lean * votes[:, 1]).T.ravel() * frames / (frames + _FEW_FRAMES)


def local_key_scores(signs: Array, weights: dict[str, Array]) -> Array:
    """Return each frame's evidence for the 12 major and the 12 minor keys."""
    scores = signs.reshape(len(signs), -1) @ weights["local"] + weights["local bias"]
    return np.hstack([scores[:, 0::2], scores[:, 1::2]])
