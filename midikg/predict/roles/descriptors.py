"""The 37 descriptors of Bernardo and Langlois, "Automatic Classification of MIDI Tracks".

A beat is a quarter note. Notes are taken in order of onset, and upward within a chord.
"""

import numpy as np

from midikg.midi.score import Score

# The paper's "tick": shorter silences are not heard, nor are onsets this near to a beat.
_TICK_BEATS = 1 / 16

CATEGORIES = {
    "TI": ("duration", "notes", "silences", "occupation_rate", "polyphony_rate"),
    "P": ("pitch_highest", "pitch_lowest", "pitch_mean", "pitch_deviation"),
    "PI": (
        "intervals_different",
        "interval_largest",
        "interval_smallest",
        "interval_mean",
        "interval_mode",
        "interval_deviation",
    ),
    "ND": ("note_longest", "note_shortest", "note_mean", "note_deviation"),
    "SD": ("silence_longest", "silence_shortest", "silence_mean", "silence_deviation"),
    "S": ("syncopated_notes",),
    "R": ("ngrams_different",),
    "IH": tuple(f"interval_share_{semitones}" for semitones in range(12)),
}
DESCRIPTORS = tuple(name for names in CATEGORIES.values() for name in names)


def describe_parts(score: Score, *, normalised: bool = True) -> np.ndarray:
    """Return a row of `DESCRIPTORS` for each of `score.parts`.

    Normalising divides each descriptor but the interval histogram by its greatest value among
    the file's parts.
    """
    notes = score.notes
    if not len(notes):
        return np.zeros((0, len(DESCRIPTORS)))
    in_three = bool(score.time_signatures) and score.time_signatures[0][1] % 3 == 0
    onsets, ends = notes.onset_tick / score.ticks_per_beat, notes.end_tick / score.ticks_per_beat
    pitches = notes.pitch.astype(np.int64)
    order = np.lexsort((pitches, notes.onset_tick, notes.part))
    parts = np.split(order, np.cumsum(np.bincount(notes.part))[:-1])
    rows = np.array(
        [_describe(onsets[p], ends[p], pitches[p], 3 if in_three else 4) for p in parts]
    )
    if normalised:
        scaled = rows[:, : -len(CATEGORIES["IH"])]
        np.divide(scaled, scaled.max(axis=0), out=scaled, where=scaled > 0)
    return rows


def _describe(
    onsets: np.ndarray, ends: np.ndarray, pitches: np.ndarray, ngram_notes: int
) -> list[float]:
    duration = ends.max() - onsets[0]
    times = np.concatenate([onsets, ends])
    order = np.argsort(times)
    voices = np.cumsum(np.where(order < len(onsets), 1, -1))[:-1]
    spans = np.diff(times[order])
    rests = onsets[1:] - np.maximum.accumulate(ends)[:-1]
    silences = rests[_is_over_a_tick(rests)]
    steps = np.diff(pitches)
    intervals = np.abs(steps)
    largest, smallest, mean, deviation = _statistics(intervals)
    ngrams = zip(*(steps[start:].tolist() for start in range(ngram_notes - 1)), strict=False)
    return [
        duration,
        len(pitches),
        len(silences),
        spans[voices >= 1].sum() / (duration or 1),
        spans[voices >= 2].sum() / (duration or 1),
        *_statistics(pitches),
        len(np.unique(intervals)),
        largest,
        smallest,
        mean,
        int(np.bincount(intervals, minlength=1).argmax()),
        deviation,
        *_statistics(ends - onsets),
        *_statistics(silences),
        int(_is_over_a_tick(np.abs(onsets - np.rint(onsets))).sum()),
        len(set(ngrams)),
        *np.bincount(intervals % 12, minlength=12) / max(len(intervals), 1),
    ]


def _is_over_a_tick(beats: np.ndarray) -> np.ndarray:
    return beats.round(9) > _TICK_BEATS


def _statistics(values: np.ndarray) -> tuple[float, float, float, float]:
    """Return the greatest, least, mean and population deviation, or zeros for no values."""
    if not len(values):
        return 0, 0, 0, 0
    # Rounding error must not survive as a deviation, which normalising would blow up to 1.
    return values.max(), values.min(), values.mean(), round(values.std(), 9)
