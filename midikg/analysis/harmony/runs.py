"""Runs of equal values. `np.diff(prepend=)` says the same at several times the cost."""

import numpy as np

from midikg.io.arrays import Array


def run_edges(values: Array) -> Array:
    """Return where each run starts, and then where the last one stops.

    >>> run_edges(np.array([7, 7, 2])).tolist()
    [0, 2, 3]
    """
    changes = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return changes.nonzero()[0]
