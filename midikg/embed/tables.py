"""A table of vectors that many threads train, with a result that no timing can change.

Training goes in rounds. First each worker claims the rows that its walks will touch. A row with
one claim is trained where it lies. A contested row is copied for each claimant, and when the
round ends the copies are merged in the workers' order: their changes are added up if they
are small or point different ways, and averaged if they are large and agree. A plain sum would
overshoot on hubs, which every worker has already moved the whole way, and a plain mean would slow
every other row.
"""

import numpy as np

from midikg.embed.lanes import (
    ONE,
    WIDTH,
    Span,
    add_scaled,
    dot,
    inlined,
    kernel,
    layout,
    load,
    prefetch,
    store,
    zeros,
)
from midikg.embed.sampling import Array

_ABSENT = -1
_CACHE_LINE = 64
_AHEAD = 4
# A sum of changes this short cannot overshoot by much, and averaging it would only slow learning.
_SAFE_CHANGE = 0.3


def aligned_zeros(rows: int, width: int) -> Array:
    """A float32 matrix that starts on a cache line."""
    memory = np.zeros(rows * width + _CACHE_LINE, np.float32)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + rows * width].reshape(rows, width)


class NodeTable:
    """One row for each node, padded with zeros to whole lanes, then room for the copies.

    A round is `claim`, `settle`, `check_out`, training, and `merge`. All workers must finish
    `claim` before one thread calls `settle`, and must finish training before any of them merges.
    """

    def __init__(self, node_count: int, dimensions: int, *, workers: int, rows_per_round: int):
        self._node_count, self._capacity = node_count, min(rows_per_round, node_count)
        width, self.span = layout(dimensions)
        self.rows = aligned_zeros(node_count + workers * self._capacity, width)
        self._claims = np.zeros((workers, node_count // 8 + _CACHE_LINE), np.uint8)
        self._contested = np.zeros_like(self._claims[0])
        self._copy_rows = np.full((workers, node_count), _ABSENT, np.int32)
        self._copied = [np.empty(0, np.int32)] * workers
        self._sums = aligned_zeros(workers, width)

    def claim(self, worker: int, nodes: Array) -> None:
        _claim(nodes.reshape(-1), self._claims[worker])

    def settle(self) -> None:
        """Find the rows that have more than one claim."""
        claimed, self._contested = np.zeros((2, self._claims.shape[1]), np.uint8)
        for claims in self._claims:
            self._contested |= claimed & claims
            claimed |= claims
        self._claims[:] = 0

    def check_out(self, worker: int, nodes: Array) -> Array:
        """Return, for each of the claimed nodes, the row that this worker is to train."""
        copy_rows, copied = self._copy_rows[worker], np.empty(self._capacity, np.int32)
        copy_rows[self._copied[worker]] = _ABSENT
        places, first = nodes.flatten(), self._node_count + worker * self._capacity
        count = _check_out(self.rows, places, self._contested, copy_rows, copied, first, self.span)
        self._copied[worker] = copied[:count]
        return places.reshape(nodes.shape)

    def merge(self, worker: int) -> None:
        """Write back this worker's part of the contested rows."""
        nodes, summed = self._copied[worker], self._sums[worker]
        _merge(self.rows, self._copy_rows, nodes, worker, np.empty_like(nodes), summed, self.span)


@kernel
def _claim(nodes: Array, claims: Array) -> None:
    for place in range(len(nodes)):
        if nodes[place] >= 0:
            claims[nodes[place] >> 3] |= 1 << (nodes[place] & 7)


@kernel
def _check_out(
    rows: Array,
    nodes: Array,
    contested: Array,
    copy_rows: Array,
    copied: Array,
    first: int,
    span: Span,
) -> int:
    count = 0
    for place in range(len(nodes)):
        node = nodes[place]
        if node >= 0 and contested[node >> 3] >> (node & 7) & 1:
            if copy_rows[node] == _ABSENT:
                copy_rows[node], copied[count] = first + count, node
                count += 1
            nodes[place] = copy_rows[node]
    for place in range(count):
        warm(rows, copied[min(place + _AHEAD, count - 1)])
        copy_row(rows, copied[place], rows, first + place, span)
    return count


@kernel
def _merge(
    rows: Array, copy_rows: Array, nodes: Array, worker: int, own: Array, summed: Array, span: Span
) -> None:
    workers, width, count = len(copy_rows), rows.shape[1], 0
    for node in nodes:
        holders = rank = 0
        for other in range(workers):
            holds = copy_rows[other, node] != _ABSENT
            holders += holds
            rank += holds & (other < worker)
        own[count] = node
        count += np.uint32(node) % np.uint32(holders) == rank
    for place in range(count):
        node, ahead = own[place], own[min(place + _AHEAD, count - 1)]
        warm(rows, ahead)
        for other in range(workers):
            warm(rows, copy_rows[other, ahead])
        apart = together = np.float32(0)
        for lane in range(0, width, len(span) * WIDTH):
            store(summed, lane, zeros(span))
            for other in range(workers):
                if copy_rows[other, node] != _ABSENT:
                    after = load(rows, copy_rows[other, node] * width + lane, span)
                    change = add_scaled(after, -1, load(rows, node * width + lane, span))
                    store(summed, lane, add_scaled(change, 1, load(summed, lane, span)))
                    apart += dot(change, change)
            together += dot(load(summed, lane, span), load(summed, lane, span))
        # The first ratio is 1 for changes at right angles, and 1/n for n equal ones.
        squared = max(float(together), _SAFE_CHANGE**2)
        scale = min(1.0, max(float(apart) / squared, _SAFE_CHANGE / np.sqrt(squared)))
        for lane in range(0, width, WIDTH):
            at = node * width + lane
            store(rows, at, add_scaled(load(rows, at, ONE), scale, load(summed, lane, ONE)))


@inlined
def copy_row(source: Array, source_row: int, target: Array, target_row: int, span: Span) -> None:
    width = source.shape[1]
    for lane in range(0, width, len(span) * WIDTH):
        store(target, target_row * width + lane, load(source, source_row * width + lane, span))


@inlined
def warm(rows: Array, row: int) -> None:
    """Start to bring a row into the cache."""
    row, width = max(row, 0), rows.shape[1]
    for lane in range(0, width, _CACHE_LINE // 4):
        prefetch(rows, row * width + lane)
