"""A small convolutional network that tells what each word of a file's text is part of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from midikg.io.arrays import load_arrays
from midikg.text.features import gap_features, line_features, word_features
from midikg.text.lines import Line
from midikg.text.words import split_words

# A `work` holds the piece, as an album, a film or a game does. An `author` composed and sequenced.
ROLES = ("nothing", "title", "work", "composer", "artist", "sequencer", "author")
REACHES = (1, 2, 4, 1)  # for each layer, how many words away the two that it also sees are
KIND = "midikg text tagger 1"
SHIPPED = Path(__file__).with_name("tagger.model")

Floats = NDArray[np.float32]


class WordFeatures(NamedTuple):
    """For each word of a file, its hashes and its places; and the number of words of each line."""

    words: NDArray[np.int32]
    places: NDArray[np.int32]
    lengths: NDArray[np.intp]


class Tags(NamedTuple):
    """For each word, the chance of each role, and that it continues the word before."""

    roles: Floats
    continues: Floats


def features_of(lines: Sequence[Line]) -> WordFeatures:
    """Describe lines, of which there must be one at least, each with a word."""
    words = [word_features(word.text) for line in lines for word in split_words(line.text)]
    gaps = [gap_features(line.text) for line in lines]
    places = [
        gap + place for own, place in zip(gaps, line_features(lines), strict=True) for gap in own
    ]
    lengths = np.array([len(own) for own in gaps])
    return WordFeatures(np.array(words, np.int32), np.array(places, np.int32), lengths)


def rows_of(hashes: NDArray[np.int32], vocabulary: NDArray[np.int32]) -> NDArray[np.intp]:
    """Look features up in a sorted vocabulary. Unknown ones get row 0, which says nothing."""
    rows = vocabulary.searchsorted(hashes, side="right") - 1
    return rows * (vocabulary[rows] == hashes)


@dataclass(frozen=True, eq=False)
class Tagger:
    """Each layer mixes a word with two others, with its line's mean and with the file's peak."""

    vocabulary: NDArray[np.int32]
    arrays: dict[str, Floats]

    @classmethod
    def from_stored(cls, stored: dict[str, NDArray[Any]]) -> "Tagger":
        arrays = {name: array.astype(np.float32) for name, array in stored.items()}
        arrays["words"] *= arrays["word_scale"]  # they are stored as bytes
        return cls(stored["vocabulary"], arrays)

    def tag(self, lines: Sequence[Line]) -> Tags:
        weights = self.arrays
        hashes, places, lengths = features_of(lines)
        words = rows_of(hashes, self.vocabulary)
        state = np.hstack([weights["words"][words.T].sum(0), weights["places"][places.T].sum(0)])
        width = state.shape[1]
        starts, shares = lengths.cumsum() - lengths, (1 / lengths[:, None]).astype(np.float32)
        for layer, reach in enumerate(REACHES):
            context = np.add.reduceat(state, starts) * shares @ weights["line"][layer]
            context += state.max(0) @ weights["file"][layer] + weights["bias"][layer]
            near = state @ weights["near"][layer]
            mixed = near[:, :width] + context.repeat(lengths, 0)
            mixed[reach:] += near[:-reach, width : 2 * width]
            mixed[:-reach] += near[reach:, 2 * width :]
            state += np.maximum(mixed, 0) @ weights["back"][layer]
        scores = np.exp((state @ weights["out"] + weights["out_bias"]).clip(-30, 30))
        roles, continues = scores[:, :-1], scores[:, -1]
        return Tags(roles / roles.sum(1, keepdims=True), continues / (1 + continues))


@cache
def shipped_tagger() -> Tagger:
    return Tagger.from_stored(load_arrays(SHIPPED, KIND)[1])
