"""From ticks to seconds, for any point of a file."""

import numpy as np

from midikg.io.arrays import Array
from midikg.midi.events import DEFAULT_TEMPO
from midikg.midi.notes import frame_ticks_per_second
from midikg.midi.score import Score


def seconds_at(score: Score, ticks: Array) -> Array:
    """Return the times of ticks, which need not be whole."""
    if rate := frame_ticks_per_second(score.resolution):
        return ticks / rate
    starts, tempos = np.array([(0, DEFAULT_TEMPO), *score.tempos], float).T
    rates = tempos / 1e6 / score.ticks_per_beat
    seconds = np.append(0, np.cumsum(np.diff(starts) * rates[:-1]))
    stretch = np.maximum(starts.searchsorted(ticks, "right") - 1, 0)
    return seconds[stretch] + (ticks - starts[stretch]) * rates[stretch]
