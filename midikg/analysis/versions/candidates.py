"""The pieces that are worth aligning with a given one: those that share its rare phrases."""

from collections.abc import Iterator, Sequence

import numpy as np

from midikg.io.arrays import Array
from midikg.midi.scanner import int64, kernel

PROPOSALS = 6
# Of the groups that hold a phrase, so many are visited. That keeps the cost linear.
_VISITS = 48
_FILTER_MASK = 2**24 - 1
_BATCH = 1024


def propose(phrases: Sequence[Array], groups: Array, queries: Array) -> tuple[Array, Array]:
    """Return for each query the best piece of each of the best other groups, or -1, and scores.

    Pieces are rows, and `groups` gives each the row of one piece of its group. A phrase counts for
    less the more groups hold it, however many pieces each of them has.
    """
    order = np.argsort(groups, kind="stable")
    places = np.argsort(order)
    wanted = np.zeros(_FILTER_MASK + 1, np.bool_)
    for _, keys, _ in _batches(phrases, queries):
        wanted[keys & _FILTER_MASK] = True
    entries, count = np.empty(sum(map(len, phrases)), np.uint64), 0
    for rows, keys, sizes in _batches(phrases, order):
        batch = keys.astype(np.uint64) << 32 | np.repeat(places[rows].astype(np.uint64), sizes)
        batch = batch[wanted[keys & _FILTER_MASK]]
        entries[count : count + len(batch)] = batch
        count += len(batch)
    entries = entries[:count]
    entries.sort()

    group_at, shift = groups[order], 32 - min(count.bit_length(), 22)
    directory = np.zeros(2 ** (32 - shift) + 1, np.int64)
    _index(entries, group_at, shift, directory)
    best, scores = np.full((len(queries), PROPOSALS), -1), np.zeros((len(queries), PROPOSALS))
    tallies, seen = np.zeros((len(groups), 3)), np.empty((len(groups), 2), np.int64)
    index = entries, directory, shift, group_at
    for row, query in enumerate(queries.tolist()):
        keys = phrases[query].astype(np.int64)
        _rank(keys, places[query], *index, tallies, seen, best[row], scores[row])
    return np.where(best < 0, -1, order[best]), scores


def _batches(phrases: Sequence[Array], rows: Array) -> Iterator[tuple[Array, Array, list[int]]]:
    for first in range(0, len(rows), _BATCH):
        batch = rows[first : first + _BATCH]
        keys = [phrases[row] for row in batch.tolist()]
        yield batch, np.concatenate(keys), list(map(len, keys))


@kernel
def _index(entries: Array, group_at: Array, shift: int, directory: Array) -> None:
    """Keep one holder of each phrase in each group, and note where each range of phrases starts."""
    count, last_key, last_group = 0, -1, -1
    for entry in entries:
        key, group = int64(entry >> 32), group_at[entry & 0xFFFFFFFF]
        if key != last_key or group != last_group:
            entries[count], count, last_key, last_group = entry, count + 1, key, group
            directory[(key >> shift) + 1] += 1
    for at in range(1, len(directory)):
        directory[at] += directory[at - 1]


@kernel
def _first_from(entries: Array, low: int, high: int, key: int, place: int) -> int:
    sought = np.uint64(key) << np.uint64(32) | np.uint64(place)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if entries[middle] < sought else (low, middle)
    return low


@kernel
def _rank(
    keys: Array,
    own: int,
    entries: Array,
    directory: Array,
    shift: int,
    group_at: Array,
    tallies: Array,
    seen: Array,
    best: Array,
    scores: Array,
) -> None:
    """`tallies` are zero between calls: a piece's score, a group's, and that of its best piece."""
    pieces = 0
    for key in keys:
        low, high = directory[key >> shift], directory[(key >> shift) + 1]
        first = _first_from(entries, low, high, key, int64(0))
        stop = _first_from(entries, first, high, key, int64(0xFFFFFFFF))
        weight = max(stop - first, 2) ** -0.75
        if stop - first > _VISITS:
            middle = _first_from(entries, first, stop, key, own)
            first = min(max(middle - _VISITS // 2, first), stop - _VISITS)
            stop = first + _VISITS
        for at in range(first, stop):
            place = int64(entries[at] & 0xFFFFFFFF)
            group = group_at[place]
            if group != group_at[own]:
                if not tallies[place, 0]:
                    seen[pieces, 0], pieces = place, pieces + 1
                tallies[place, 0] += weight
                tallies[group, 1] += weight
                if tallies[place, 0] > tallies[group, 2]:
                    tallies[group, 2], seen[group, 1] = tallies[place, 0], place
    for at in range(pieces):
        place = seen[at, 0]
        group, rank = group_at[place], len(best)
        score = tallies[group, 1]
        while rank and score > scores[rank - 1]:
            rank -= 1
        if rank < len(best):
            for lower in range(len(best) - 1, rank, -1):
                best[lower], scores[lower] = best[lower - 1], scores[lower - 1]
            best[rank], scores[rank] = seen[group, 1], score
        tallies[place, 0] = tallies[group, 1] = tallies[group, 2] = 0
