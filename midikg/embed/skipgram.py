"""Skip-gram with negative sampling, as one batched step for each stretch of a walk.

The centres of a stretch share their negatives. Each negative is weighted by the number of
contexts that the centre has, so the expected gradient is word2vec's.
"""

import numpy as np

from midikg.embed.lanes import (
    ONE,
    WIDTH,
    Lanes,
    Span,
    add_scaled,
    between,
    dot,
    inlined,
    kernel,
    load,
    store,
    zeros,
)
from midikg.embed.sampling import STRIDE, Array, below, coin, fraction, scramble
from midikg.embed.settings import Settings
from midikg.embed.tables import NodeTable, aligned_zeros, copy_row, warm
from midikg.embed.walks import NO_NODE

_STRETCH = 10
_PAIRS_AT_ONCE = 32
_NOISE_POWER = 0.75
# Pair by pair, each update would shrink the error that the next one sees. Taken all at once they
# can overshoot and diverge, so a step that shifts the scores further than this is drawn back.
_LARGEST_SHIFT = np.float32(2)

# A table, the slots of a stretch's rows in it, and those rows as they were.
_Side = tuple[Array, Array, Array]
# The other side's rows, the steps, and where and how far apart one row's steps lie among them.
_Pulls = tuple[Array, Array, int, int]
_Range = tuple[int, int]


def targets_per_walk(settings: Settings) -> int:
    """The walk's own nodes, and fresh negatives for each stretch."""
    return settings.walk_length + -(-settings.walk_length // _STRETCH) * settings.negatives


def noise_weights(visits: Array) -> Array:
    """How often each node should be drawn as a negative."""
    return (visits**_NOISE_POWER).astype(np.float32)


def keep_chances(visits: Array, threshold: float) -> Array:
    """word2vec's thinning of frequent tokens: the chance that a visit is trained on."""
    if threshold == 0:
        return np.ones(len(visits), np.float32)
    rarity = threshold * visits.sum() / np.maximum(visits, 1)
    return np.minimum(np.sqrt(rarity) + rarity, 1).astype(np.float32)


class Trainer:
    """One worker's turn in a round: `prepare` its walks, then `train` on them."""

    def __init__(
        self,
        worker: int,
        vectors: NodeTable,
        contexts: NodeTable,
        sampling: tuple[Array, Array, Array],
        settings: Settings,
    ) -> None:
        self._worker, self._vectors, self._contexts = worker, vectors, contexts
        self._sampling, self._settings = sampling, settings
        targets = _STRETCH + 2 * settings.window + settings.negatives
        width = vectors.rows.shape[1]
        self._scratch = (
            aligned_zeros(_STRETCH, width),
            aligned_zeros(targets, width),
            np.zeros(targets + WIDTH, np.int32),
            aligned_zeros(2, _STRETCH * targets + 2 * _PAIRS_AT_ONCE),
        )

    def prepare(self, walks: Array, key: np.uint64) -> None:
        """Make every random choice of the turn, and claim the rows that it will touch."""
        self._centres, self._reaches = walks, np.empty_like(walks)
        self._targets = np.empty((len(walks), targets_per_walk(self._settings)), np.int32)
        _plan(walks, self._reaches, self._targets, *self._sampling, self._settings.window, key)
        self._vectors.claim(self._worker, self._centres)
        self._contexts.claim(self._worker, self._targets)

    def train(self, rate: float) -> None:
        """Take one gradient step for each stretch of the prepared walks."""
        _train(
            self._vectors.rows,
            self._contexts.rows,
            self._vectors.check_out(self._worker, self._centres),
            self._contexts.check_out(self._worker, self._targets),
            self._reaches,
            self._settings.negatives,
            self._settings.window,
            np.float32(rate),
            self._vectors.span,
            *self._scratch,
        )


@kernel
def _plan(
    walks: Array,
    reaches: Array,
    targets: Array,
    keep: Array,
    shares: Array,
    aliases: Array,
    window: int,
    state: np.uint64,
) -> None:
    """Thin the walks, draw each token's window, and list as targets the walk and its negatives."""
    count, length = walks.shape
    for walk in range(count):
        kept = 0
        for place in range(length):
            state += STRIDE
            node, bits = walks[walk, place], scramble(state)
            walks[walk, kept], reaches[walk, kept] = node, 1 + below(bits, window)
            kept += fraction(bits) < keep[node]
        for place in range(length):
            targets[walk, place] = walks[walk, place] = (
                walks[walk, place] if place < kept else NO_NODE
            )
        for place in range(length, targets.shape[1]):
            state += STRIDE
            bits = scramble(state)
            column = below(bits, len(shares))
            alias = aliases[column]
            targets[walk, place] = alias + (coin(bits) < shares[column]) * (column - alias)


@kernel
def _train(
    vectors: Array,
    contexts: Array,
    centres: Array,
    targets: Array,
    reaches: Array,
    negatives: int,
    window: int,
    rate: np.float32,
    span: Span,
    centre_rows: Array,
    target_rows: Array,
    chosen: Array,
    pairs: Array,
) -> None:
    """`steps` and `weights` have a row for each centre, and a column for each target."""
    steps, weights = pairs[0], pairs[1]
    (count, full_length), width = centres.shape, vectors.shape[1]
    for walk in range(count):
        length, following = 0, min(walk + 1, count - 1)
        for place in range(full_length):
            length += centres[walk, place] != NO_NODE
        for begin in range(0, length, _STRETCH):
            height, low = min(_STRETCH, length - begin), max(0, begin - window)
            near = min(length, begin + height + window) - low
            drawn = full_length + begin // _STRETCH * negatives
            breadth, shift = near + negatives, begin - low
            for row in range(height):
                copy_row(vectors, centres[walk, begin + row], centre_rows, row, span)
            for column in range(breadth):
                chosen[column] = targets[walk, column + (low if column < near else drawn - near)]
                copy_row(contexts, chosen[column], target_rows, column, span)

            padded = -(-height * breadth // _PAIRS_AT_ONCE) * _PAIRS_AT_ONCE
            for pair in range(0, padded, WIDTH):
                store(steps, pair, zeros(ONE))
                store(weights, pair, zeros(ONE))
            for row in range(height):
                warm(vectors, centres[following, begin + row])
                warm(contexts, targets[following, begin + row])
                at, own = row * breadth, row + shift
                for lane in range(0, width, len(span) * WIDTH):
                    centre = load(centre_rows, row * width + lane, span)
                    _score(centre, target_rows, _band(own, window, near), lane, span, steps, at)
                    _score(centre, target_rows, (near, breadth), lane, span, steps, at)
                _weigh(weights, at, own, reaches[walk, begin + row], near, breadth)
            error = np.float32(0)
            for pair in range(padded):
                wrongness = steps[pair] if weights[pair] < 0 else -steps[pair]
                steps[pair] = rate * weights[pair] * _sigmoid(wrongness)
                error += abs(steps[pair])

            inputs = (vectors, centres[walk, begin:], centre_rows)
            outputs = (contexts, chosen, target_rows)
            for _ in range(2):
                moved = np.float32(0)
                for row in range(height):
                    for column in range(row, negatives, height):
                        warm(contexts, targets[following, drawn + column])
                    pulls, band = (
                        (target_rows, steps, row * breadth, 1),
                        _band(row + shift, window, near),
                    )
                    moved += _move(inputs, row, pulls, band, (near, breadth), span)
                for column in range(breadth):
                    band = _band(column - shift, window, height) if column < near else (0, height)
                    pulls = (centre_rows, steps, column, breadth)
                    moved += _move(outputs, column, pulls, band, (0, 0), span)
                # To first order, the scores have shifted by moved / error on average.
                if moved <= _LARGEST_SHIFT * error:
                    break
                # Too far: go round again with opposite steps, which take back the excess.
                for pair in range(padded):
                    steps[pair] *= _LARGEST_SHIFT * error / moved - np.float32(1)


@inlined
def _band(middle: int, reach: int, count: int) -> _Range:
    return max(0, middle - reach), min(count, middle + reach + 1)


@inlined
def _score(
    centre: Lanes, targets: Array, columns: _Range, lane: int, span: Span, scores: Array, at: int
) -> None:
    width = targets.shape[1]
    for column in range(columns[0], columns[1]):
        scores[np.uint64(at + column)] += dot(centre, load(targets, column * width + lane, span))


@inlined
def _weigh(weights: Array, at: int, own: int, reach: int, near: int, breadth: int) -> None:
    """For one centre: 1 for each of its contexts, and minus their number for each negative."""
    first, last = _band(own, reach, near)
    for column in range(0, breadth, WIDTH):
        itself = between(own - column, own + 1 - column)
        around = add_scaled(between(first - column, last - column), -1, itself)
        noise = between(near - column, breadth - column)
        store(weights, at + column, add_scaled(around, first + 1 - last, noise))


@inlined
def _sigmoid(score: np.float32) -> np.float32:
    """Within 0.001 of the logistic function, by arithmetic that the compiler can vectorise."""
    small = max(np.float32(-12), min(np.float32(12), score)) * np.float32(-1 / 64)
    power = np.float32(1) + small * (np.float32(1) + small * np.float32(0.5))
    for _ in range(6):
        power *= power
    return np.float32(1) / (np.float32(1) + power)


@inlined
def _move(
    side: _Side, row: int, pulls: _Pulls, near: _Range, noise: _Range, span: Span
) -> np.float32:
    """Add to a row the other side's, each times its step; return the squared distance moved.

    A node that fills several slots counts once, with the sum of its changes.
    """
    table, slots, originals = side
    width, moved = table.shape[1], np.float32(0)
    for lane in range(0, width, len(span) * WIDTH):
        at, kept_at = slots[row] * width + lane, row * width + lane
        if table[np.uint64(slots[row]), np.uint64(lane)] != originals[row, np.uint64(lane)]:
            moved -= _squared_distance(load(table, at, span), load(originals, kept_at, span))
        lanes = _pull(load(table, at, span), pulls, near, lane, span)
        lanes = _pull(lanes, pulls, noise, lane, span)
        store(table, at, lanes)
        moved += _squared_distance(lanes, load(originals, kept_at, span))
    return moved


@inlined
def _pull(lanes: Lanes, pulls: _Pulls, rows: _Range, lane: int, span: Span) -> Lanes:
    sources, steps, first, stride = pulls
    width = sources.shape[1]
    for row in range(rows[0], rows[1]):
        step = steps[np.uint64(first + row * stride)]
        lanes = add_scaled(lanes, step, load(sources, row * width + lane, span))
    return lanes


@inlined
def _squared_distance(one: Lanes, other: Lanes) -> np.float32:
    difference = add_scaled(one, -1, other)
    distance: np.float32 = dot(difference, difference)
    return distance
