"""Random numbers that depend on a counter alone, and alias tables for weighted draws."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from midikg.embed.lanes import inlined, kernel

Array = NDArray[Any]

_COIN_SIDES = 1 << 16
STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inlined
def scramble(state: np.uint64) -> np.uint64:
    """SplitMix64: 64 random bits for each multiple of STRIDE added to a state."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inlined
def below(bits: np.uint64, bound: int) -> np.int64:
    """A whole number under `bound`, from the upper half of the bits."""
    return np.int64((bits >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))


@inlined
def fraction(bits: np.uint64) -> float:
    """A number in [0, 1), from the lower half of the bits."""
    return float(bits & np.uint64(0xFFFFFFFF)) * 2.0**-32


@inlined
def coin(bits: np.uint64) -> np.uint16:
    """What to compare with a column's share: below it keeps the column, else take its alias."""
    return np.uint16(bits & np.uint64(_COIN_SIDES - 1))


def alias_tables(offsets: Array, items: Array, weights: Array) -> tuple[Array, Array]:
    """Return the shares and aliases of Walker's method, for each row of a sparse matrix."""
    shares, aliases = np.empty(len(items), np.uint16), np.empty(len(items), np.int32)
    longest = int(np.diff(offsets).max(initial=0))
    _fill(offsets, items, weights, shares, aliases, np.empty(longest), np.empty(longest, np.int64))
    return shares, aliases


@kernel
def _fill(
    offsets: Array,
    items: Array,
    weights: Array,
    shares: Array,
    aliases: Array,
    heights: Array,
    stacks: Array,
) -> None:
    for row in range(len(offsets) - 1):
        first, size = offsets[row], offsets[row + 1] - offsets[row]
        mass = 0.0
        for column in range(size):
            mass += weights[first + column]
        # Short columns are stacked from the left of `stacks`, tall ones from the right.
        short, tall = 0, size
        for column in range(size):
            heights[column] = weights[first + column] * (size / mass)
            shares[first + column], aliases[first + column] = 0, items[first + column]
            stacks[short] = stacks[tall - 1] = column
            is_short = heights[column] < 1
            short += is_short
            tall -= not is_short
        while short > 0 and tall < size:
            taker, giver = stacks[short - 1], stacks[tall]
            shares[first + taker] = min(int(heights[taker] * _COIN_SIDES + 0.5), _COIN_SIDES - 1)
            aliases[first + taker] = items[first + giver]
            heights[giver] -= 1 - heights[taker]
            if heights[giver] < 1:
                stacks[short - 1] = giver
                tall += 1
            else:
                short -= 1
