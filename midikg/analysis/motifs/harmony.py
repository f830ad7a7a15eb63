"""The scale and the chord at each beat, by matching templates to what sounds."""

import numpy as np

from midikg.analysis.motifs.fields import QUALITIES
from midikg.io.arrays import Array

# Harmony is read from this many beats, so that a stray late event cannot exhaust memory.
MAX_BEATS = 8192
_KEY_REACH_BEATS = 24
# How strongly each degree suggests a major scale or its relative minor, raised seventh included.
_SCALE = np.array([1.0, -0.6, 0.8, -0.7, 1.0, 0.7, -0.5, 1.0, -0.3, 0.9, -0.6, 0.7])
_SCALES = np.array([np.roll(_SCALE, tonic) for tonic in range(12)])
_CHORDS = np.array(
    [
        np.roll(np.bincount(tones, [1.15, 1, 1, 0.8][: len(tones)], 12), root)
        for tones in QUALITIES.values()
        for root in range(12)
    ]
)
_CHORDS = _CHORDS / np.linalg.norm(_CHORDS, axis=1, keepdims=True)


def rotate(classes: Array, pitch: Array) -> Array:
    """Return 12-bit sets of pitch classes as intervals above `pitch`."""
    return (classes | classes << 12) >> pitch % 12 & 0xFFF


def beat_chroma(onset_beat: Array, end_beat: Array, pitch: Array) -> Array:
    """Return the square root of how long each pitch class sounds in each beat."""
    beats = int(min(end_beat.max() + 1, MAX_BEATS))
    slopes = np.zeros((beats + 2) * 12)
    for times, sign in ((onset_beat, 1), (end_beat, -1)):
        limited = np.minimum(times, beats)
        whole = limited.astype(np.intp)
        fraction, cells = limited - whole, whole * 12 + pitch % 12
        slopes += sign * np.bincount(cells, 1 - fraction, len(slopes))
        slopes += sign * np.bincount(cells + 12, fraction, len(slopes))
    return np.sqrt(np.maximum(slopes.reshape(-1, 12).cumsum(axis=0)[:beats].round(4), 0))


def local_tonics(chroma: Array) -> Array:
    """Return, for each beat, the tonic of the major scale that best fits the passage around it."""
    totals = np.vstack([np.zeros(12), chroma.cumsum(axis=0)])
    beats = np.arange(len(chroma))
    near = totals[np.minimum(beats + _KEY_REACH_BEATS, len(chroma))]
    near = near - totals[np.maximum(beats - _KEY_REACH_BEATS, 0)]
    whole = totals[-1] * min(1, _KEY_REACH_BEATS / len(chroma))
    return _best(near + whole, _SCALES)


def _best(chroma: Array, templates: Array) -> Array:
    # Rounding settles ties the same way with every linear-algebra library.
    return (chroma @ (1e6 * templates.T) + 0.5).astype(np.int64).argmax(axis=1).astype(np.int32)


def beat_chords(chroma: Array) -> Array:
    """Return each beat's chord, as 12 times its quality plus its root."""
    smooth = chroma.copy()
    smooth[1:] += 0.3 * chroma[:-1]
    smooth[:-1] += 0.3 * chroma[1:]
    return _best(smooth, _CHORDS)


def beat_degrees(chroma: Array, tonics: Array) -> dict[str, Array]:
    """Return a view with a row for each beat in which anything sounds."""
    sounding = chroma.any(axis=1)
    return {"degrees": rotate((chroma[sounding] > 0.3) @ (1 << np.arange(12)), tonics[sounding])}


def progression(chroma: Array, chords: Array, tonics: Array) -> dict[str, Array]:
    """Return a view with a row for each chord that is held for a beat or more."""
    sounding = np.flatnonzero(chroma.any(axis=1))
    chords = chords[sounding]
    starts = np.flatnonzero(np.diff(chords, prepend=-1))
    root = chords[starts] % 12
    return {
        "root": (root - tonics[sounding[starts]]) % 12,
        "quality": chords[starts] // 12,
        "root_move": np.diff(root, append=root[-1:]) % 12,
        "held": np.diff(starts, append=len(chords)),
    }
