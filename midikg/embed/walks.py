"""node2vec's second-order random walks, by rejection sampling.

After the step t -> v, the next node x is drawn in proportion to the weight of v-x, times 1/p if
x is t, 1 if x is a neighbour of t, and 1/q otherwise. A candidate is drawn by weight alone and
then kept with a chance in proportion to that factor, so a hub costs no more than a leaf.
"""

import numpy as np
from numpy.typing import NDArray

from midikg.embed.graph import Graph
from midikg.embed.lanes import inlined, kernel, prefetch
from midikg.embed.sampling import STRIDE, Array, alias_tables, below, coin, fraction, scramble

NO_NODE = -1
_AHEAD = 12


class Walker:
    """Makes walks on demand. A walk depends only on its start, its number and the seed."""

    def __init__(self, graph: Graph, *, length: int, p: float = 1, q: float = 1, seed: int = 0):
        self._length = length
        self._key = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
        offsets = np.require(graph.offsets, np.int64, ("C", "W"))
        neighbours = np.require(graph.neighbours, np.int32, ("C", "W"))
        if graph.weights is None:
            tables = np.empty(0, np.uint16), np.empty(0, np.int32)
        else:
            tables = alias_tables(
                offsets, neighbours, np.require(graph.weights, np.float32, ("C", "W"))
            )
        self._graph = (offsets, neighbours, *tables)
        # With no triangles a sideways step never comes up, so nothing need look for one.
        sideways = 1 / q if q != 1 and _is_bipartite(offsets, neighbours) else 1
        # Unweighted, the way back is drawn apart if it is the likeliest, which saves rejections.
        envelope = max(sideways, 1 / q, 0 if graph.weights is None else 1 / p)
        self._chances = (1 / p / envelope, sideways / envelope, 1 / q / envelope)

    def walks(self, starts: NDArray[np.integer], first_number: int = 0) -> NDArray[np.int32]:
        """Return one row for each start. A start without edges is followed by NO_NODE."""
        walks = np.empty((len(starts), self._length), np.int32)
        walks[:, 0] = starts
        _walk(*self._graph, *self._chances, self._key, first_number, walks)
        return walks


def _is_bipartite(offsets: Array, neighbours: Array) -> bool:
    count = len(offsets) - 1
    return _colour(offsets, neighbours, np.zeros(count, np.int8), np.empty(count, np.int32))


@kernel
def _colour(offsets: Array, neighbours: Array, sides: Array, stack: Array) -> bool:
    for root in range(len(sides)):
        if sides[root]:
            continue
        sides[root], stack[0], height = 1, root, 1
        while height:
            height -= 1
            node = stack[height]
            for edge in range(offsets[node], offsets[node + 1]):
                other = neighbours[edge]
                if sides[other] == sides[node]:
                    return False
                if not sides[other]:
                    sides[other], stack[height] = -sides[node], other
                    height += 1
    return True


@kernel
def _walk(
    offsets: Array,
    neighbours: Array,
    shares: Array,
    aliases: Array,
    back: float,
    sideways: float,
    outward: float,
    key: np.uint64,
    first_number: int,
    walks: Array,
) -> None:
    count, length = walks.shape
    # All walks take each step together, so that their cache misses overlap.
    for step in range(1, length):
        for walk in range(count):
            later = min(walk + _AHEAD, count - 1)
            there = max(walks[later, step - 1], 0)
            bits = _first_bits(key, (first_number + later) * length + step)
            edge = offsets[there] + below(bits, offsets[there + 1] - offsets[there])
            prefetch(neighbours, edge)
            if len(shares):
                prefetch(shares, edge)
                prefetch(aliases, edge)

            here = walks[walk, step - 1]
            if here == NO_NODE or offsets[here] == offsets[here + 1]:
                walks[walk, step] = NO_NODE
                continue
            first, degree = offsets[here], offsets[here + 1] - offsets[here]
            bits = _first_bits(key, (first_number + walk) * length + step)
            while True:
                if back > 1 and step > 1 and fraction(bits) * (degree + back - 1) < back - 1:
                    candidate = walks[walk, step - 2]
                    break
                edge = first + below(bits, degree)
                candidate = neighbours[edge]
                if len(shares) and coin(bits) >= shares[edge]:
                    candidate = aliases[edge]
                if step == 1 or degree == 1 or back == sideways == outward:
                    break
                bits = scramble(bits + STRIDE)
                previous, luck = walks[walk, step - 2], fraction(bits)
                if candidate == previous:
                    chance = back
                elif (luck < sideways) == (luck < outward):
                    chance = outward  # the verdict is the same either way, so skip the search
                else:
                    joined = _joined(offsets, neighbours, previous, candidate)
                    chance = sideways if joined else outward
                if luck < chance:
                    break
                bits = scramble(bits + STRIDE)
            walks[walk, step] = candidate
            prefetch(offsets, candidate)


@inlined
def _first_bits(key: np.uint64, number: int) -> np.uint64:
    bits: np.uint64 = scramble(key + np.uint64(number) * STRIDE)
    return bits


@inlined
def _joined(offsets: Array, neighbours: Array, one: int, other: int) -> bool:
    if offsets[one + 1] - offsets[one] > offsets[other + 1] - offsets[other]:
        one, other = other, one
    low, size = offsets[one], offsets[one + 1] - offsets[one]
    while size > 1:
        half = size >> 1
        low += half * (neighbours[low + half] <= other)
        size -= half
    return neighbours[low] == other
