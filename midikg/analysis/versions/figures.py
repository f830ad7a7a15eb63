"""Figures: five successive pitch classes of a line. Repeated notes and octaves are left out,
since arrangers and the syllables of another verse change them."""

import numpy as np

from midikg.io.arrays import Array
from midikg.midi.scanner import kernel

SHAPES = 12**4
# A `shape` is the four intervals as digits in base 12, and `pitch` the last note's class. Times are
# in frames; `middle` and `late` are where the inner notes fall, as shares of the span. `place`
# counts the figures of the line before this one.
FIGURE = np.dtype(
    [
        ("shape", "i2"),
        ("pitch", "i2"),
        ("place", "i4"),
        ("onset", "f4"),
        ("span", "f4"),
        ("middle", "f4"),
        ("late", "f4"),
        ("melody", "f4"),
        ("bass", "f4"),
    ]
)
# A phrase is extended until it is this unlikely, so that all phrases are about equally rare.
_PHRASE_BITS = 12.0
_LONGEST_PHRASE = 10
_HASH_FACTOR = 1_000_003


def find_figures(lines: Array, pitches: Array, onsets: Array) -> Array:
    """Return a `FIGURE` record for each figure, line by line."""
    figures = np.empty(len(pitches), FIGURE)
    return figures[: _fill(lines, pitches, onsets, figures)]


@kernel
def _fill(lines: Array, pitches: Array, onsets: Array, figures: Array) -> int:
    count = stop = 0
    for line in lines:
        first, stop = stop, stop + line["notes"]
        shape, previous, place = 0, -1, -4
        one = two = three = four = 0.0
        for note in range(first, stop):
            pitch, now = pitches[note] % 12, onsets[note]
            if pitch == previous:
                continue
            shape = shape % (SHAPES // 12) * 12 + (pitch + 12 - previous) % 12
            if place >= 0:
                figure, span = figures[count], now - one + 0.01
                figure["shape"], figure["pitch"], figure["place"] = shape, pitch, place
                figure["onset"], figure["span"] = one, span
                figure["middle"] = ((two + three) / 2 - one) / span
                figure["late"] = (four - one) / span
                figure["melody"], figure["bass"] = line["melody"], line["bass"]
                count += 1
            one, two, three, four, previous, place = two, three, four, now, pitch, place + 1
    return count


def find_phrases(figures: Array, rarity: Array, surprise: Array) -> tuple[Array, Array]:
    """Return the hash of the phrase that starts at each figure, and the figures that have one.

    A phrase is intervals and a rough rhythm. `rarity` gives the bits of each shape, and `surprise`
    those of its last interval after the first three.
    """
    hashes = np.zeros(len(figures), np.uint64)
    _hash_phrases(figures, rarity, surprise, hashes)
    starts = np.flatnonzero(hashes)
    return hashes[starts], starts


@kernel
def _hash_phrases(figures: Array, rarity: Array, surprise: Array, hashes: Array) -> None:
    for start in range(len(figures) - 2):
        shape = figures[start]["shape"]
        code, bits, was_even = np.int64(shape), rarity[shape] - 1.0, False
        for at in range(start, min(start + _LONGEST_PHRASE, len(figures) - 2)):
            if figures[at + 2]["place"] < 2:
                break
            second = figures[at + 1]["onset"]
            ratio = (figures[at + 2]["onset"] - second + 0.02) / (
                second - figures[at]["onset"] + 0.02
            )
            rhythm = (ratio > 0.41) + (ratio > 0.8) + (ratio > 1.25) + (ratio > 2.45)
            code = code * _HASH_FACTOR + rhythm
            bits += 2.0 if rhythm != 2 else 0.5 if was_even else 1.3
            was_even = rhythm == 2
            if at > start + 2:
                shape = figures[at - 2]["shape"]
                code = code * _HASH_FACTOR + shape % 12
                bits += surprise[shape]
            if at >= start + 2 and bits >= _PHRASE_BITS:
                hashes[start] = code
                break
