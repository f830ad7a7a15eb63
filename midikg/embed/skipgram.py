"""Skip-gram with negative sampling, as three small matrix products for each stretch of a walk.

The centres of a stretch share their negatives. Each negative is weighted by the number of
contexts that the centre has, so the expected gradient is word2vec's.
"""

import numpy as np

from midikg.embed.lanes import (
    WIDTH,
    between,
    inlined,
    kernel,
    load,
    multiply_add,
    prefetch,
    spread,
    store,
    total,
)
from midikg.embed.sampling import STRIDE, Array, below, coin, fraction, scramble
from midikg.embed.settings import Settings
from midikg.embed.tables import Table, aligned_zeros, copy_row
from midikg.embed.walks import NO_NODE

# Five rows of sixteen lanes fill the registers of AVX2.
_BLOCK = 5
_STRETCH = 2 * _BLOCK
_NOISE_POWER = 0.75
# Pair by pair, each update would shrink the error that the next one sees. Taken all at once they
# can overshoot and diverge, so a step that shifts the scores further than this is drawn back.
_LARGEST_SHIFT = np.float32(2)

# A table, the slots of a stretch's rows in it, those rows as they were, and how many there are.
_Side = tuple[Array, Array, Array, int]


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
        vectors: Table,
        contexts: Table,
        sampling: tuple[Array, Array, Array],
        settings: Settings,
    ) -> None:
        self._worker, self._vectors, self._contexts = worker, vectors, contexts
        self._sampling, self._settings = sampling, settings
        targets = _STRETCH + 2 * settings.window + settings.negatives + _BLOCK
        width = vectors.rows.shape[1]
        self._scratch = (
            aligned_zeros(_STRETCH, width),
            aligned_zeros(targets, width),
            np.zeros(targets + WIDTH, np.int32),
            aligned_zeros(3, _STRETCH * targets + WIDTH),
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
    centre_rows: Array,
    target_rows: Array,
    chosen: Array,
    pairs: Array,
) -> None:
    steps, wanted, weights = pairs[0], pairs[1], pairs[2]
    (count, full_length), width = centres.shape, vectors.shape[1]
    for walk in range(count):
        length, following = 0, min(walk + 1, count - 1)
        for place in range(full_length):
            length += centres[walk, place] != NO_NODE
        for begin in range(0, length, _STRETCH):
            height, low = min(_STRETCH, length - begin), max(0, begin - window)
            near = min(length, begin + height + window) - low
            drawn = full_length + begin // _STRETCH * negatives
            breadth = near + negatives
            padded = (breadth + _BLOCK - 1) // _BLOCK * _BLOCK
            for row in range(height):
                copy_row(vectors, centres[walk, begin + row], centre_rows, row, width)
            for column in range(breadth):
                chosen[column] = targets[walk, column + (low if column < near else drawn - near)]
                copy_row(contexts, chosen[column], target_rows, column, width)

            for row in range(height):
                _warm(vectors, centres[following, begin + row])
                _warm(contexts, targets[following, begin + row])
                for column in range(row, negatives, height):
                    _warm(contexts, targets[following, drawn + column])
                _score(centre_rows, row, target_rows, padded, steps)
                own, reach = begin + row - low, reaches[walk, begin + row]
                _expect(wanted, weights, row * padded, own, reach, near, breadth, padded)
            error = np.float32(0)
            for pair in range(height * padded):
                steps[pair] = wanted[pair] - weights[pair] * _sigmoid(steps[pair])
                error += abs(steps[pair])
            inputs = (vectors, centres[walk, begin:], centre_rows, height)
            outputs = (contexts, chosen, target_rows, breadth)
            stride = rate
            for _ in range(2):
                moved = _update(inputs, outputs, steps, padded, 1, stride)
                moved += _update(outputs, inputs, steps, 1, padded, stride)
                # To first order, the scores have shifted by moved / (rate * error) on average.
                if moved <= _LARGEST_SHIFT * rate * error:
                    break
                # Too far: go round again with a negative stride, which takes back the excess.
                stride = rate * (_LARGEST_SHIFT * rate * error / moved) - rate


@inlined
def _warm(table: Array, row: int) -> None:
    row, width = max(row, 0), table.shape[1]
    for lane in range(0, width, WIDTH):
        prefetch(table, row * width + lane)


@inlined
def _expect(
    wanted: Array,
    weights: Array,
    at: int,
    own: int,
    reach: int,
    near: int,
    breadth: int,
    padded: int,
) -> None:
    """For one centre: 1 for its contexts, and how much each target counts."""
    first, last = max(0, own - reach), min(near, own + reach + 1)
    for column in range(0, padded, WIDTH):
        window = between(first - column, last - column)
        window = multiply_add(spread(-1), between(own - column, own + 1 - column), window)
        noise = between(near - column, breadth - column)
        store(wanted, at + column, window)
        store(weights, at + column, multiply_add(spread(last - first - 1), noise, window))


@inlined
def _sigmoid(score: np.float32) -> np.float32:
    """Within 0.001 of the logistic function, by arithmetic that the compiler can vectorise."""
    small = max(np.float32(-12), min(np.float32(12), score)) * np.float32(-1 / 64)
    power = np.float32(1) + small * (np.float32(1) + small * np.float32(0.5))
    for _ in range(6):
        power *= power
    return np.float32(1) / (np.float32(1) + power)


@inlined
def _score(centres: Array, row: int, targets: Array, target_count: int, scores: Array) -> None:
    """Dot products of one centre with every target."""
    width = centres.shape[1]
    for column in range(0, target_count, _BLOCK):
        a = b = c = d = e = spread(0)
        for lane in range(0, width, WIDTH):
            centre, at = load(centres, row * width + lane), column * width + lane
            a = multiply_add(centre, load(targets, at), a)
            b = multiply_add(centre, load(targets, at + width), b)
            c = multiply_add(centre, load(targets, at + 2 * width), c)
            d = multiply_add(centre, load(targets, at + 3 * width), d)
            e = multiply_add(centre, load(targets, at + 4 * width), e)
        at = row * target_count + column
        scores[at], scores[at + 1], scores[at + 2] = total(a), total(b), total(c)
        scores[at + 3], scores[at + 4] = total(d), total(e)


@inlined
def _update(
    side: _Side, other: _Side, steps: Array, slot_stride: int, source_stride: int, rate: np.float32
) -> np.float32:
    """Add to each row the other side's, each times its step; return the squared distance moved.

    A row that fills several slots counts once, with the sum of its changes.
    """
    table, slots, originals, slot_count = side
    _, _, sources, source_count = other
    width, moved = table.shape[1], spread(0)
    for row in range(0, slot_count, _BLOCK):
        for lane in range(0, width, WIDTH):
            a = b = c = d = e = spread(0)
            for source in range(source_count):
                lanes = load(sources, source * width + lane)
                at = row * slot_stride + source * source_stride
                a = multiply_add(spread(steps[np.uint64(at)]), lanes, a)
                b = multiply_add(spread(steps[np.uint64(at + slot_stride)]), lanes, b)
                c = multiply_add(spread(steps[np.uint64(at + 2 * slot_stride)]), lanes, c)
                d = multiply_add(spread(steps[np.uint64(at + 3 * slot_stride)]), lanes, d)
                e = multiply_add(spread(steps[np.uint64(at + 4 * slot_stride)]), lanes, e)
            for place, change in enumerate((a, b, c, d, e)):
                if row + place < slot_count:
                    at = slots[row + place] * width + lane
                    before = load(table, at)
                    store(table, at, multiply_add(spread(rate), change, before))
                    so_far = multiply_add(
                        spread(-1), load(originals, (row + place) * width + lane), before
                    )
                    midway = multiply_add(spread(rate * np.float32(0.5)), change, so_far)
                    moved = multiply_add(change, midway, moved)
    return np.float32(2) * rate * total(moved)
