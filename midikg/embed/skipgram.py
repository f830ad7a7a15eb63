"""Skip-gram with negative sampling, as three small matrix products for each stretch of a walk.

The centres of a stretch share their negatives. Each negative is weighted by the number of
contexts that the centre has, so the expected gradient is word2vec's.
"""

import numpy as np

from midikg.embed.lanes import (
    WIDTH,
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
from midikg.embed.tables import Draft, aligned_zeros, check_out
from midikg.embed.walks import NO_NODE

# Five rows of sixteen lanes fill the registers of AVX2.
_BLOCK = 5
_STRETCH = 2 * _BLOCK
_NOISE_POWER = 0.75


def stretch_count(walk_length: int) -> int:
    """How many times one walk draws negatives."""
    return -(-walk_length // _STRETCH)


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
    """One worker's scratch space, and its way into the kernels."""

    def __init__(
        self,
        vectors: Draft,
        contexts: Draft,
        sampling: tuple[Array, Array, Array],
        window: int,
        negatives: int,
    ) -> None:
        self._drafts, self._sampling = (vectors, contexts), sampling
        self._window, self._negatives = window, negatives
        targets = _STRETCH + 2 * window + negatives + _BLOCK
        width = vectors.shared.shape[1]
        self._scratch = (
            aligned_zeros(_STRETCH, width),
            aligned_zeros(targets, width),
            np.zeros(_STRETCH, np.int64),
            np.zeros(targets, np.int64),
            aligned_zeros(3, _STRETCH * targets),
        )

    def train(self, walks: Array, rate: float, key: np.uint64) -> None:
        """Take one gradient step for each stretch of the walks, which are overwritten."""
        count, length = walks.shape
        negatives = np.empty((count, stretch_count(length) * self._negatives), np.int32)
        reaches = np.empty_like(walks)
        _plan(walks, reaches, negatives, *self._sampling, self._window, key)
        _train(
            walks,
            reaches,
            negatives,
            self._negatives,
            self._window,
            rate,
            *self._drafts,
            *self._scratch,
        )


@kernel
def _plan(
    walks: Array,
    reaches: Array,
    negatives: Array,
    keep: Array,
    shares: Array,
    aliases: Array,
    window: int,
    state: np.uint64,
) -> None:
    """Thin the walks, and draw each token's window and each stretch's negatives."""
    count, length = walks.shape
    for walk in range(count):
        kept = 0
        for place in range(length):
            node = walks[walk, place]
            if node == NO_NODE:
                break
            state += STRIDE
            bits = scramble(state)
            walks[walk, kept], reaches[walk, kept] = node, 1 + below(bits, window)
            kept += fraction(bits) < keep[node]
        for place in range(kept, length):
            walks[walk, place] = NO_NODE
        for place in range(negatives.shape[1]):
            state += STRIDE
            bits = scramble(state)
            column = below(bits, len(shares))
            alias = aliases[column]
            negatives[walk, place] = column if coin(bits) < shares[column] else alias


@kernel
def _train(
    walks: Array,
    reaches: Array,
    negatives: Array,
    negative_count: int,
    window: int,
    rate: float,
    vectors: Draft,
    contexts: Draft,
    centre_rows: Array,
    target_rows: Array,
    centre_slots: Array,
    target_slots: Array,
    pairs: Array,
) -> None:
    scores, wanted, weights = pairs[0], pairs[1], pairs[2]
    for walk in range(len(walks)):
        length = walks.shape[1]
        while length and walks[walk, length - 1] == NO_NODE:
            length -= 1
        for begin in range(0, length, _STRETCH):
            centres = min(_STRETCH, length - begin)
            low = max(0, begin - window)
            near = min(length, begin + centres + window) - low
            drawn = begin // _STRETCH * negative_count
            targets = near + negative_count
            for row in range(centres):
                centre_slots[row] = check_out(vectors, walks[walk, begin + row], centre_rows, row)
            for row in range(targets):
                node = walks[walk, low + row] if row < near else negatives[walk, drawn + row - near]
                target_slots[row] = check_out(contexts, node, target_rows, row)

            padded = (targets + _BLOCK - 1) // _BLOCK * _BLOCK
            for pair in range(_STRETCH * padded):
                wanted[pair] = weights[pair] = 0
            for row in range(centres):
                own, reach = begin + row - low, reaches[walk, begin + row]
                first, last = max(0, own - reach), min(near, own + reach + 1)
                for column in range(first, last):
                    wanted[row * padded + column] = weights[row * padded + column] = column != own
                for column in range(near, targets):
                    weights[row * padded + column] = last - first - 1

            following = min(walk + 1, len(walks) - 1)
            for row in range(centres):
                _warm(vectors, walks[following, begin + row])
                _warm(contexts, walks[following, begin + row])
                for column in range(row, negative_count, centres):
                    _warm(contexts, negatives[following, drawn + column])
                _score(centre_rows, row, target_rows, padded, scores)
            for pair in range(_STRETCH * padded):
                scores[pair] = np.float32(rate) * (
                    wanted[pair] - weights[pair] * _sigmoid(scores[pair])
                )
            _update(vectors.rows, centre_slots, centres, scores, padded, 1, target_rows, targets)
            _update(contexts.rows, target_slots, targets, scores, 1, padded, centre_rows, centres)


@inlined
def _warm(draft: Draft, node: int) -> None:
    node, width = max(node, 0), draft.shared.shape[1]
    for lane in range(0, width, WIDTH):
        prefetch(draft.shared, node * width + lane)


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
    table: Array,
    slots: Array,
    slot_count: int,
    steps: Array,
    slot_stride: int,
    source_stride: int,
    sources: Array,
    source_count: int,
) -> None:
    """Add to each slot's row the sources, each times its step."""
    width, one = table.shape[1], spread(1)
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
                    store(table, at, multiply_add(one, change, load(table, at)))
