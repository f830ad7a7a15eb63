"""A piece's chords and keys over time."""

from typing import NamedTuple

import numpy as np

from midikg.analysis.harmony import networks
from midikg.analysis.harmony.frames import cut_frames, describe
from midikg.analysis.harmony.runs import run_edges
from midikg.analysis.harmony.vocabulary import NO_CHORD
from midikg.analysis.key import Key
from midikg.analysis.timing import timing_kind
from midikg.io.arrays import Array
from midikg.midi.scanner import kernel
from midikg.midi.score import Score
from midikg.model.music import Timing

# A chord lasts through a shorter rest.
_REST_S = 2.0
# In log odds: the cost of changing key, and each frame's lean to the main key and to its mode.
_CHANGE_COST, _HOME_LEAN, _MODE_LEAN = 100.0, 1.5, 0.7
# What comes before a last rise names the key if it is this much of the piece.
_LEAST_BODY = 0.4


class Harmony(NamedTuple):
    """Spans of one chord, end to end from tick 0. All arrays are empty without pitched notes.

    The edges are one more than the spans. `chord` has the numbers of `vocabulary`, and `percent`
    their chances. `keys` has a row of sharps and mode for the main key, and then for each span.
    """

    edge_beat: Array
    edge_s: Array
    chord: Array
    percent: Array
    keys: Array
    key_confidence: Array

    @property
    def key(self) -> Key | None:
        """The main key."""
        return Key(int(self.keys[0, 0]), bool(self.keys[0, 1])) if len(self.keys) else None

    @property
    def minor(self) -> Array:
        """Whether each span is in a minor key."""
        return self.keys[1:, 1]

    @property
    def tonic(self) -> Array:
        """The pitch class of each span's tonic."""
        return (7 * self.keys[1:, 0] + 9 * self.minor) % 12

    def span_keys(self) -> list[Key]:
        return [Key(sharps, bool(minor)) for sharps, minor in self.keys[1:].tolist()]

    def spans_at(self, beats: Array) -> Array:
        """Return the index of the span at each quarter note, or of the nearest one."""
        return self.edge_beat[1:-1].searchsorted(beats, "right")


_SILENCE = Harmony._make(
    np.empty((0, 2) if kind is np.int8 else 0, kind)
    for kind in (np.float64, np.float64, np.uint8, np.uint8, np.int8, np.float64)
)


def read_harmony(score: Score, timing: Timing | None = None) -> Harmony:
    """Return the chords and keys of a score. `timing` saves working it out again."""
    frames = cut_frames(score, timing.kind if timing else timing_kind(score))
    if frames is None:
        return _SILENCE
    facts, weights = networks.shipped()
    traits = describe(frames.tones, len(frames.edge_s) - 1)
    sounds = traits[:, 0] @ np.ones(12, np.float32) > 0
    if not sounds.any():
        return _SILENCE
    count = np.flatnonzero(sounds)[-1] + 1
    traits, sounds = traits[:count], sounds[:count]
    chances, none = networks.chord_chances(traits, weights)
    chord, chance = _likeliest(chances, none, _in_long_rest(sounds, frames.edge_s))
    edges = run_edges(chord)
    starts = edges[:-1]
    percent = np.rint(100 * np.add.reduceat(chance, starts) / (edges[1:] - starts))

    signs = networks.key_signs(traits, chances)
    lengths = np.add.reduceat(sounds, starts, dtype=np.float32)
    evidence = np.add.reduceat(networks.local_key_scores(signs, weights) * sounds[:, None], starts)
    body = slice(edges[_before_rising(_path(evidence), lengths)])
    heard = signs[body][sounds[body]]
    scores = networks.key_scores(*networks.key_views(heard), len(heard), weights)
    home = int(scores.argmax())
    confidence = facts["ceiling"] / np.exp(facts["sharpness"] * (scores - scores[home])).sum()
    local = _local_keys(evidence, lengths, home)

    spans = [frames.edge_beat[edges], frames.edge_s[edges], chord[starts], percent, local]
    if frames.edge_beat[0] > 0:
        # The silence before the first note joins the first span if that has no chord either.
        skip = int(chord[0] == NO_CHORD)
        firsts = (0, 0, NO_CHORD, 100, local[0])
        spans = [np.append(first, rest[skip:]) for first, rest in zip(firsts, spans, strict=True)]
    edge_beat, edge_s, chord, percent, local = spans
    keys = _spellings(score, home)[np.append(home, local)]
    sureness = np.array([round(float(confidence), 4)])
    return Harmony(edge_beat, edge_s, chord.astype("u1"), percent.astype("u1"), keys, sureness)


def _in_long_rest(sounds: Array, edge_s: Array) -> Array:
    edges = run_edges(sounds)
    starts, stops = edges[:-1], edges[1:]
    long = (edge_s[stops] - edge_s[starts] > _REST_S) | (starts == 0)
    return long.repeat(stops - starts) & ~sounds


def _likeliest(chances: Array, none: Array, resting: Array) -> tuple[Array, Array]:
    flat = chances.reshape(len(chances), -1)
    best = flat.argmax(axis=1)
    root, quality = np.divmod(best, chances.shape[2])
    chance, none = flat[np.arange(len(flat)), best], np.maximum(none, resting)
    return np.where(none >= 0.5, NO_CHORD, 12 * quality + root), np.where(none >= 0.5, none, chance)


def _local_keys(evidence: Array, lengths: Array, home: int) -> Array:
    """Return each span's key: the best path through the evidence, which leans to the main key."""
    lean = _MODE_LEAN * (np.arange(24) // 12 == home // 12) + _HOME_LEAN * (np.arange(24) == home)
    path = _path(evidence + lengths[:, None] * lean)
    if home not in path:
        # The whole piece says more than its passages do, so its key replaces the longest one.
        path[path == np.bincount(path, lengths).argmax()] = home
    return path


def _before_rising(path: Array, lengths: Array) -> int:
    """Return how many spans come before a song goes up a step or two for its last choruses.

    These would mislead, since an ending says much about the key.
    """
    edges = run_edges(path).tolist()
    keys = path[edges[:-1]]
    scales = ((keys + 3 * (keys >= 12)) % 12).tolist()
    while (
        len(scales) > 1
        and (scales[-1] - scales[-2]) % 12 in (1, 2)
        and scales[-1] not in scales[:-1]
        and lengths[: edges[-2]].sum() >= _LEAST_BODY * lengths.sum()
    ):
        del edges[-1], scales[-1]
    return edges[-1]


def _path(evidence: Array) -> Array:
    path = np.empty(len(evidence), np.int64)
    _best_path(evidence.astype(np.float64), _CHANGE_COST, path)
    return path


@kernel
def _best_path(totals: Array, cost: float, path: Array) -> None:
    """Viterbi's algorithm, in place, where every change of state has the same cost."""
    for span in range(len(totals)):
        best = 0
        for key in range(totals.shape[1]):
            if span:
                before = totals[span - 1]
                totals[span, key] += max(before[key], before[path[span - 1]] - cost)
            if totals[span, key] > totals[span, best]:
                best = key
        path[span] = best
    for span in range(len(totals) - 2, -1, -1):
        if totals[span, path[span + 1]] >= totals[span, path[span]] - cost:
            path[span] = path[span + 1]


_USUAL_KEYS = np.array([Key.usual(key % 12, key >= 12) for key in range(24)], np.int8)


def _spellings(score: Score, home: int) -> Array:
    """Return the 24 keys. Of C# and Db, the file's signatures decide, and else the main key."""
    keys = _USUAL_KEYS.copy()
    written = {sharps % 12: sharps for _, sharps, _ in score.key_signatures[::-1]}
    main = written.get(int(keys[home, 0]) % 12, int(keys[home, 0]))
    for key in np.flatnonzero(np.abs(keys[:, 0]) >= 5).tolist():
        usual = int(keys[key, 0])
        other = usual - 12 if usual > 0 else usual + 12
        keys[key, 0] = written.get(usual % 12, other if abs(other - main) <= 2 else usual)
    return keys
