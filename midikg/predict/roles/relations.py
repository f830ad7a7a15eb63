"""How each part relates to each other part of its file."""

import numba
import numpy as np

from midikg.predict.roles.chords import HASH_SLOTS, Chords

# Parts are compared with this many of the busiest, which keeps the work linear.
MAX_PARTNERS = 24
_CELLS_PER_BEAT = 4
_MAX_CELLS = 1 << 14
_NEARBY_CELLS = 8
_TOP, _BOTTOM, _HELD, _STRUCK, _NEARBY = range(5)
# A busy part is judged by this many of its chords. Multiples of the golden ratio spread them
# evenly without falling into step with the bar.
_SAMPLE = np.sort(np.arange(128) * (5**0.5 - 1) / 2 % 1)
# Counted over a part's chords: the partner sounds, plays nearby, strikes too, strikes the
# same pitch class, is higher, is lower, holds the pitch class, has the same tune anywhere.
_COUNTS = 8
# The relations that tell how much of a part its partner plays too, in any octave, and the reverse.
DOUBLED, PARTNER_DOUBLED = 3, 9
DOUBLING_SHARE = 0.9


def relate_parts(chords: Chords) -> tuple[np.ndarray, np.ndarray]:
    """Return the partners' part numbers, and `[part, partner, relation]` shares."""
    counts = np.diff(chords.starts)
    partners = np.argsort(-counts, kind="stable")[:MAX_PARTNERS]
    scale = min(_CELLS_PER_BEAT, _MAX_CELLS / (chords.onset.max() + 1))
    cell = (chords.onset * scale + 0.5).astype(np.int64)
    stop = np.maximum(((chords.onset + chords.length) * scale + 0.5).astype(np.int64), cell + 1)
    grid = np.zeros((len(partners), stop.max() + _NEARBY_CELLS, 5), np.int16)
    players = np.zeros(HASH_SLOTS, np.int32)
    _draw(chords, partners, cell, stop, grid, players)
    tallies = np.zeros((len(counts), len(partners), _COUNTS), np.float32)
    _compare(chords, cell, _SAMPLE, grid, players, tallies)

    own = tallies / counts[:, None, None]
    while_sounding = tallies[:, :, 4:7] / (tallies[:, :, :1] + 1)
    of_partner = np.minimum(tallies[:, :, 2:4] / counts[partners, None], 1)
    blocks = [own[:, :, [0, 1, 2, 3, 7]], while_sounding, of_partner]
    return partners, np.concatenate(blocks, axis=2, dtype=np.float32)


@numba.njit(cache=True, nogil=True)
def _draw(
    chords: Chords,
    partners: np.ndarray,
    cell: np.ndarray,
    stop: np.ndarray,
    grid: np.ndarray,
    players: np.ndarray,
) -> None:
    """Lay the partners out on a time grid, and note who plays each tune."""
    for slot, part in enumerate(partners):
        top, bottom, held = grid[slot, :, _TOP], grid[slot, :, _BOTTOM], grid[slot, :, _HELD]
        struck, nearby = grid[slot, :, _STRUCK], grid[slot, :, _NEARBY]
        marked = 0
        for chord in range(chords.starts[part], chords.starts[part + 1]):
            players[chords.tune[chord]] |= 1 << slot
            struck[cell[chord]] |= 1 << chords.top_class[chord]
            for moment in range(cell[chord], stop[chord]):
                lowest = bottom[moment] if held[moment] else 127
                bottom[moment] = min(lowest, chords.bottom[chord])
                top[moment] = max(top[moment], chords.top[chord])
                held[moment] |= chords.pitch_classes[chord]
            for moment in range(
                max(marked, cell[chord] - _NEARBY_CELLS), stop[chord] + _NEARBY_CELLS
            ):
                nearby[moment] = 1
                marked = moment


@numba.njit(cache=True, nogil=True)
def _compare(
    chords: Chords,
    cell: np.ndarray,
    sample: np.ndarray,
    grid: np.ndarray,
    players: np.ndarray,
    tallies: np.ndarray,
) -> None:
    for part in range(len(tallies)):
        first, count = chords.starts[part], chords.starts[part + 1] - chords.starts[part]
        taken = min(count, len(sample))
        for slot in range(len(grid)):
            sounds = near = strikes = doubles = higher = lower = holds = shares = 0
            for draw in range(taken):
                chord = np.uint64(first + (draw if taken == count else int(sample[draw] * count)))
                moment, pitch_class = grid[slot, np.uint64(cell[chord])], chords.top_class[chord]
                sounding = moment[_HELD] != 0
                sounds += sounding
                near += moment[_NEARBY]
                strikes += moment[_STRUCK] != 0
                doubles += moment[_STRUCK] >> pitch_class & 1
                higher += moment[_TOP] > chords.top[chord]
                lower += sounding & (moment[_BOTTOM] < chords.bottom[chord])
                holds += moment[_HELD] >> pitch_class & 1
                shares += players[chords.tune[chord]] >> slot & 1
            found = (sounds, near, strikes, doubles, higher, lower, holds, shares)
            for relation in range(_COUNTS):
                tallies[part, slot, relation] = found[relation] * count / taken
