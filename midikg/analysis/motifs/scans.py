"""The loops of lifting that cannot be written as array operations."""

import numpy as np
from numba import njit

from midikg.io.arrays import Array

# A value that makes every motif that would contain it be skipped.
MISSING = -(2**31)


@njit(cache=True, nogil=True)
def mark_onsets(onset_s: Array, run: Array, tolerance_s: float, starts: Array) -> None:
    """Mark the first of each set of notes of one run that start within the tolerance of it."""
    first = 0
    for note in range(len(onset_s)):
        if run[note] != run[first] or onset_s[note] - onset_s[first] > tolerance_s:
            first = note
        starts[note] = first == note


def simultaneous(onset_s: Array, tolerance_s: float, run: Array | None = None) -> Array:
    """Return the index of the first note of each group that starts together."""
    starts = np.empty(len(onset_s), np.bool_)
    run = np.zeros(len(onset_s), np.int32) if run is None else run
    # The margin keeps a gap of exactly the tolerance inside it, whatever the rounding.
    mark_onsets(onset_s, run, tolerance_s + 1e-9, starts)
    return np.flatnonzero(starts)


@njit(cache=True, nogil=True)
def scan_sounding(
    stops: Array, pitch: Array, onset_s: Array, end_s: Array, until: Array, out: Array
) -> None:
    """Write the pitch classes, lowest pitch, highest pitch and number of pitches at each onset."""
    note, count, keys = 0, 0, np.empty(128, np.int64)
    for row in range(len(stops)):
        # A note that overlaps the next one only by legato does not count as sounding.
        now = onset_s[note] + 0.05
        while note < stops[row]:
            if not until[pitch[note]]:
                keys[count], count = pitch[note], count + 1
            until[pitch[note]] = max(until[pitch[note]], end_s[note], now + 1e-6)
            note += 1
        classes, low, high, held, count = 0, 127, 0, count, 0
        for at in range(held):
            key = keys[at]
            if until[key] > now:
                classes |= 1 << key % 12
                low, high, keys[count], count = min(low, key), max(high, key), key, count + 1
            else:
                until[key] = 0
        out[0, row], out[1, row], out[2, row], out[3, row] = classes, low, high, count


@njit(cache=True, nogil=True)
def count_motifs(
    columns: Array, run: Array, slots: Array, prefix: int, table: Array, ids: Array, counts: Array
) -> int:
    """Pack each window of rows within a run into an id, count the ids, and return how many differ.

    A slot is a column, a row offset, the lowest and highest value, and a width in bits. `table`
    is a hash table of zeros, a power of two long, and is left as it was found.
    """
    reach, found, mask = 0, 0, len(table) - 1
    for slot in range(len(slots)):
        reach = max(reach, slots[slot, 1])
    # A slot at a time, which the compiler turns into vector instructions. An id is negative from
    # its first missing value on. The distinct ones then overwrite those that were counted.
    windows = ids[: max(len(run) - reach, 0)]
    last = run[reach:]
    for row in range(len(windows)):
        windows[row] = 0 if run[row] == last[row] else -1
    for slot in range(len(slots)):
        values = columns[slots[slot, 0], slots[slot, 1] :]
        low, high, bits = slots[slot, 2], slots[slot, 3], slots[slot, 4]
        for row in range(len(windows)):
            field = -1 if values[row] == MISSING else min(max(values[row], low), high) - low
            windows[row] = windows[row] << bits | field
    for row in range(len(windows)):
        if windows[row] < 0:
            continue
        packed = windows[row] | prefix
        place = (packed ^ packed >> 29) * 0x2545F4914F6CDD1D >> 32 & mask
        while table[place] and ids[table[place] - 1] != packed:
            place = place + 1 & mask
        if table[place] == 0:
            ids[found], counts[0, found], counts[1, found] = packed, 0, place
            found += 1
            table[place] = found
        counts[0, table[place] - 1] += 1
    for index in range(found):
        table[counts[1, index]] = 0
    return found
