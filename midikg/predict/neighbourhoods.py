"""A large collection, divided by its vectors into parts that can each be solved exactly.

Every labelled piece is in one part, so every label counts and any number of values can be told
apart, while time grows in proportion to the collection and memory does not grow.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from midikg.io.arrays import Array

# A neighbourhood learns from this many labelled pieces: its own, and then the nearest others.
MAX_LABELLED = 3072
_OWN_SHARE = 0.9
_DIRECTION_SAMPLE = 4096


class Neighbourhood(NamedTuple):
    """Rows of the labelled pieces, the first `own` being its own, and rows of the `asked` ones."""

    labelled: Array
    own: int
    asked: Array


def neighbourhoods(labelled: Array, asked: Array) -> Iterator[Neighbourhood]:
    """Divide pieces, given as vectors. The parts depend on the labelled ones alone."""
    if len(labelled) <= MAX_LABELLED:
        yield Neighbourhood(np.arange(len(labelled)), len(labelled), np.arange(len(asked)))
        return
    for own, others in divide(labelled, int(_OWN_SHARE * MAX_LABELLED), asked):
        nearness = labelled @ labelled[own].mean(axis=0)
        nearness[own] = -np.inf
        near = np.argsort(-nearness, kind="stable")[: MAX_LABELLED - len(own)]
        yield Neighbourhood(np.append(own, near), len(own), others)


def divide(points: Array, most: int, followers: Array) -> Iterator[tuple[Array, Array]]:
    """Yield the rows of equal parts of at most `most` points, and of the followers in each."""
    pending = [(np.arange(len(points)), np.arange(len(followers)), -(-len(points) // most))]
    while pending:
        rows, following, parts = pending.pop()
        if parts <= 1:
            yield np.sort(rows), following
            continue
        direction = _widest_direction(points[rows[:: len(rows) // _DIRECTION_SAMPLE + 1]])
        places = points[rows] @ direction
        order, cut = np.argsort(places, kind="stable"), len(rows) * (parts // 2) // parts
        is_low = followers[following] @ direction < places[order[cut]]
        pending.append((rows[order[cut:]], following[~is_low], parts - parts // 2))
        pending.append((rows[order[:cut]], following[is_low], parts // 2))


def _widest_direction(points: Array) -> Array:
    points = points - points.mean(axis=0)
    return np.linalg.eigh(points.T @ points)[1][:, -1]
