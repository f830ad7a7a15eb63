"""A table of vectors that many threads train, with a result that no timing can change.

Training goes in rounds. During a round the table is only read: a worker copies each row that it
needs into its own draft and trains the copy. Then the drafts are merged in the workers' order.
Changes to one row are added up where they point different ways and averaged where they agree.
A plain sum would overshoot on hubs, which every worker has already moved the whole way, and a
plain mean would slow the learning of every other row.
"""

from typing import NamedTuple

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
from midikg.embed.sampling import Array

_ABSENT = -1
_CACHE_LINE = 64


class Draft(NamedTuple):
    """One worker's copies of rows. A lone worker has no `slots`, and `rows` is the table."""

    shared: Array
    rows: Array
    slots: Array  # node -> its place in `rows`
    nodes: Array  # the reverse; the last item is the number of places in use


def aligned_zeros(rows: int, width: int) -> Array:
    """A float32 matrix that starts on a cache line."""
    memory = np.zeros(rows * width + WIDTH, np.float32)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + rows * width].reshape(rows, width)


class Table:
    """Rows padded with zeros to whole lanes, and each worker's draft of them."""

    def __init__(self, node_count: int, dimensions: int, *, workers: int, rows_per_round: int):
        width = -(-dimensions // WIDTH) * WIDTH
        self.rows = aligned_zeros(node_count, width)
        capacity = min(rows_per_round, node_count) if workers > 1 else 0
        self._copies = aligned_zeros(workers * capacity, width).reshape(workers, capacity, width)
        self._slots = np.full((workers, node_count if capacity else 0), _ABSENT, np.int32)
        self._nodes = np.zeros((workers, capacity + WIDTH), np.int32)
        self._sums = aligned_zeros(workers, width)
        self.drafts = [
            Draft(self.rows, copies if capacity else self.rows, slots, nodes)
            for copies, slots, nodes in zip(self._copies, self._slots, self._nodes, strict=True)
        ]

    def discard(self, worker: int) -> None:
        """Empty a worker's draft, once every worker has merged."""
        nodes = self._nodes[worker]
        self._slots[worker, nodes[: nodes[-1]]] = _ABSENT
        nodes[-1] = 0

    def merge(self, worker: int) -> None:
        """Write back this worker's part of the rows, once every worker has trained."""
        _merge(
            self.rows, self._copies, self._slots, self._nodes[worker], worker, self._sums[worker]
        )


@inlined
def check_out(draft: Draft, node: int, gathered: Array, row: int) -> int:
    """Copy a node's current row into `gathered`, and return where to add its changes."""
    width, slot = gathered.shape[1], np.int64(node)
    if len(draft.slots):
        slot = np.int64(draft.slots[node])
        if slot == _ABSENT:
            slot = np.int64(draft.nodes[-1])
            draft.slots[node], draft.nodes[slot], draft.nodes[-1] = slot, node, slot + 1
            for lane in range(0, width, WIDTH):
                store(draft.rows, slot * width + lane, load(draft.shared, node * width + lane))
    for lane in range(0, width, WIDTH):
        store(gathered, row * width + lane, load(draft.rows, slot * width + lane))
    return int(slot)


@kernel
def _merge(
    table: Array, copies: Array, slots: Array, nodes: Array, worker: int, summed: Array
) -> None:
    workers, capacity, width = copies.shape
    for slot in range(nodes[-1]):
        node, ahead = nodes[slot], nodes[min(slot + 4, nodes[-1] - 1)]
        for lane in range(0, width, WIDTH):
            prefetch(table, ahead * width + lane)
        holders = rank = 0
        for other in range(workers):
            holds = slots[other, node] != _ABSENT
            holders += holds
            rank += holds and other < worker
        if holders == 1:
            for lane in range(0, width, WIDTH):
                store(
                    table,
                    node * width + lane,
                    load(copies, (worker * capacity + slot) * width + lane),
                )
        elif node % holders == rank:
            _combine(table, copies, slots, node, summed)


@inlined
def _combine(table: Array, copies: Array, slots: Array, node: int, summed: Array) -> None:
    workers, capacity, width = copies.shape
    apart = together = spread(0)
    for lane in range(0, width, WIDTH):
        before, changes = load(table, node * width + lane), spread(0)
        for worker in range(workers):
            if slots[worker, node] != _ABSENT:
                after = load(copies, (worker * capacity + slots[worker, node]) * width + lane)
                change = multiply_add(spread(-1), before, after)
                apart = multiply_add(change, change, apart)
                changes = multiply_add(spread(1), change, changes)
        together = multiply_add(changes, changes, together)
        store(summed, lane, changes)
    # 1 for changes at right angles, 1/n for n equal ones.
    scale = spread(total(apart) / total(together) if total(together) > total(apart) else 1)
    for lane in range(0, width, WIDTH):
        at = node * width + lane
        store(table, at, multiply_add(scale, load(summed, lane), load(table, at)))
