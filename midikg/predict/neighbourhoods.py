"""A large collection, divided by its vectors into parts that can each be solved exactly.

Every labelled piece is in one part, so every label counts and any number of values can be told
apart, while time grows in proportion to the collection and memory does not grow.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from midikg.io.arrays import Array
from midikg.predict.features import unit

# A neighbourhood learns from this many labelled pieces: its own, and then the nearest others.
MAX_LABELLED = 3072
_OWN_SHARE, _CANDIDATES = 0.9, 3
_DIRECTION_SAMPLE = 4096


@dataclass(frozen=True, eq=False, repr=False)
class Neighbourhood:
    """The rows of its `own` labelled pieces, among all `vectors`, and of its `asked` pieces."""

    vectors: Array
    own: Array
    asked: Array

    def labelled(self) -> Array:
        """Return its own rows, and then those that lie nearest to any of them."""
        vectors, own = self.vectors, self.own
        others = np.setdiff1d(np.arange(len(vectors)), own)
        if len(vectors) > MAX_LABELLED:
            to_centre = (vectors @ vectors[own].mean(axis=0))[others]
            others = others[np.argsort(-to_centre, kind="stable")[: _CANDIDATES * MAX_LABELLED]]
            to_any = (unit(vectors[others]) @ unit(vectors[own]).T).max(axis=1)
            others = others[np.argsort(-to_any, kind="stable")[: MAX_LABELLED - len(own)]]
        return np.append(own, others)


def neighbourhoods(labelled: Array, asked: Array) -> Iterator[Neighbourhood]:
    """Divide pieces, given as vectors. The parts depend on the labelled ones alone."""
    most = MAX_LABELLED if len(labelled) <= MAX_LABELLED else int(_OWN_SHARE * MAX_LABELLED)
    return (Neighbourhood(labelled, *rows) for rows in divide(labelled, most, asked))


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
