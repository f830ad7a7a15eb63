"""What each part does on its own: register, rhythm, texture, phrasing and repetition."""

import numba
import numpy as np

from midikg.predict.roles.chords import HASH_SLOTS, TUNE_NOTES, Arrangement, Chords

# Each measure of a chord is summarised by its mean, deviation, least and greatest, and by the
# share of chords between these edges. Times are in beats, and logarithms to base 2.
_EDGES = {
    "top": (36, 43, 48, 53, 58, 63, 68, 73, 78, 84),
    "bottom": (),
    "spread": (1, 5, 10, 12, 13),
    "size": (2, 3, 4),
    "velocity": (),
    "rest": (-0.9, -0.2, 0.02, 0.2, 0.9, 1.9, 3.9),
    "position": (0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9),
    "key_fit": (0.02, 0.07),
    "place_in_beat": (1, 2, 3, 4, 5, 6, 7, 8, 9),
    "looseness": (0.02,),
    "log_length": (-3, -2, -1, 0, 1, 2),
    "gap_change": (0.2, 0.8, 1.4),
    "log_gap_s": (-3, -2.3, -1.5),
    "fresh_density": (),
    # `_trace` fills the rest.
    "accent": (1,),
    "leap": (1, 2, 3, 5, 6, 8, 12, 13),
    "contour": (0, 1),
    "returns": (),
    "legato": (0.4, 0.7, 0.95, 1.05),
    "local_variety": (2, 3, 5, 7),
    "tune_recurs": (),
    "opening_recurs": (),
    "ending_recurs": (),
    "log_gap": (-2.3, -1.75, -1.25, -0.75, -0.25, 0.5, 1.5, 2.5),
    "log_density": (),
    "log_phrase": (1.5, 3, 4, 5, 6),
    "log_tune_lag": (1, 3.5, 4.5, 5.5, 6.5),
    "log_rhythm_lag": (1, 2.5, 3.5, 4.5),
    "log_fresh_run": (3, 5, 6.5),
}
_ROW = {name: row for row, name in enumerate(_EDGES)}
_BIN_STARTS = np.cumsum([0, *map(len, _EDGES.values())])
_BIN_EDGES = np.array([edge for edges in _EDGES.values() for edge in edges], np.float32)
_IS_BINNED = np.repeat([bool(edges) for edges in _EDGES.values()], np.diff(_BIN_STARTS) + 1)
# The place of the mean top pitch among the measures that parts are compared by.
TOP = 0
# The place of the mean size of a part's chords in its own row, which has four moments a measure.
MEAN_SIZE = 4 * _ROW["size"]
_COMPARED = [
    _ROW[name]
    for name in (
        *("top", "bottom", "velocity", "size", "leap", "log_gap", "log_length"),
        *("local_variety", "tune_recurs"),
    )
]

# General MIDI kit pieces. A pitched part lands on them only by chance.
_KIT_PIECES = (
    (35, 36),
    (37, 38, 39, 40),
    (42, 44, 46),
    (49, 51, 52, 53, 55, 57, 59),
    (41, 43, 45, 47, 48, 50),
    (54, 56, 69, 70, 75, 82),
    (60, 61, 62, 63, 64),
)
_KIT = np.array([np.isin(np.arange(128), piece) for piece in _KIT_PIECES], np.float64).T
_PITCH_CLASS = np.eye(12)[np.arange(128) % 12]
# Twelfths of a beat over two beats, numbered from the strongest place to the loosest.
_PLACE_IN_BEAT = np.array([0, 7, 8, 4, 6, 9, 2, 9, 5, 4, 8, 7, 1, 7, 8, 4, 6, 9, 3, 9, 5, 4, 8, 7])
_BIT_COUNTS = np.bitwise_count(np.arange(1 << 12))
_WINDOW_BEATS = 8.0
_PHRASE_REST_BEATS = 0.45


def profile_parts(notes: Arrangement, chords: Chords) -> tuple[np.ndarray, np.ndarray]:
    """Return a row for each part, and a few measures worth comparing across parts."""
    pitches = np.bincount(notes.part * 128 + notes.pitch, minlength=notes.part_count * 128)
    pitches = pitches.reshape(-1, 128)
    pitch_shares = pitches / pitches.sum(axis=1, keepdims=True)
    class_shares = pitch_shares @ _PITCH_CLASS
    variety = _entropy(class_shares)
    # Weighting by variety keeps the few pitches of a drum part from setting the key.
    key = (variety**2 + 1e-6) @ class_shares
    key /= key.sum()
    span = notes.onset[-1] + 1
    moments = np.zeros((notes.part_count, len(_EDGES), 4))
    shares = np.zeros((notes.part_count, len(_IS_BINNED)))
    measures = _measure_chords(chords, span, notes.beat_s, key)
    _summarise(measures, chords.starts, _BIN_EDGES, _BIN_STARTS, moments, shares)

    first = chords.starts[:-1]
    counts = chords.starts[1:] - first
    bars = chords.onset.astype(np.int32) >> 2
    enters_bar = np.ones(len(bars), np.int32)
    enters_bar[1:] = bars[1:] != bars[:-1]
    enters_bar[first] = 1
    active_bars = np.add.reduceat(enters_bar, first)
    pause = np.maximum.reduceat(chords.rest, first)
    compared = [np.log2(counts), active_bars * 4 / (span + 3), variety, _entropy(pitch_shares)]
    whole = [
        *compared,
        np.log2(active_bars),
        np.log2(counts / active_bars / notes.beat_s),
        np.log2(counts / span),
        np.log2(1 + pause),
        pause / span,
        np.log2(np.count_nonzero(pitches, axis=1)),
        pitch_shares.max(axis=1),
        class_shares @ key,
        np.full(notes.part_count, np.log2(notes.beat_s)),
    ]
    own = [
        moments.reshape(notes.part_count, -1),
        np.sqrt(shares[:, _IS_BINNED]),
        pitch_shares @ _KIT,
        np.transpose(whole),
    ]
    headline = [moments[:, _COMPARED, 0], np.transpose(compared)]
    return np.hstack(own, dtype=np.float32), np.hstack(headline, dtype=np.float32)


def _entropy(shares: np.ndarray) -> np.ndarray:
    return -(shares * np.log2(shares + 1e-12)).sum(axis=1)


def _measure_chords(chords: Chords, span: float, beat_s: float, key: np.ndarray) -> np.ndarray:
    """Return a row for each of `_EDGES` and a column for each chord."""
    measures = np.zeros((len(_EDGES), len(chords.top)), np.float32)
    last_seen = np.full((2, HASH_SLOTS), -1, np.int32)
    _trace(chords, _BIT_COUNTS, last_seen, measures[_ROW["accent"] :])
    logarithms = measures[_ROW["log_gap"] :]
    np.log2(logarithms, out=logarithms)

    row = dict(zip(_EDGES, measures, strict=True))
    twelfths = chords.onset * 12
    nearest = np.rint(twelfths)
    place = nearest.astype(np.int32)
    row["top"][:] = chords.top
    row["bottom"][:] = chords.bottom
    row["spread"][:] = np.minimum(chords.top - chords.bottom, 36)
    row["size"][:] = np.minimum(chords.size, 6)
    row["velocity"][:] = chords.velocity
    row["rest"][:] = chords.rest.clip(-2, 4)
    row["position"][:] = chords.onset / span
    row["key_fit"][:] = key.take(chords.top_class)
    row["place_in_beat"][:] = _PLACE_IN_BEAT.take(place - place // 24 * 24)
    row["looseness"][:] = np.abs(twelfths - nearest)
    row["log_length"][:] = np.log2(chords.length + 0.03, dtype=np.float32)
    row["gap_change"][1:] = np.abs(row["log_gap"][1:] - row["log_gap"][:-1])
    row["gap_change"][chords.starts[:-1]] = 0
    row["log_gap_s"][:] = row["log_gap"] + np.float32(np.log2(beat_s))
    row["log_density"] -= np.float32(np.log2(beat_s))
    row["fresh_density"][:] = row["log_density"] * (1 - row["tune_recurs"])
    return measures


@numba.njit(cache=True, nogil=True)
def _trace(chords: Chords, bit_counts: np.ndarray, last_seen: np.ndarray, out: np.ndarray) -> None:
    """Measure what depends on a chord's past and future within its part."""
    accent, leap, contour, returns, legato, variety = out[0], out[1], out[2], out[3], out[4], out[5]
    recurs, opening, ending, gaps, density = out[6], out[7], out[8], out[9], out[10]
    phrase, tune_lag, rhythm_lag, fresh_run = out[11], out[12], out[13], out[14]
    onset, top = chords.onset, chords.top
    for part in range(len(chords.starts) - 1):
        first, stop = chords.starts[part], chords.starts[part + 1]
        window = phrase_start = first
        direction = last_four = four_before = 0
        for chord in range(first, stop):
            before = max(chord - 1, first)
            step = top[chord] - top[before]
            gap = onset[chord] - onset[before] if chord > first else 1.0
            accent[chord] = abs(chords.velocity[chord] - chords.velocity[before])
            leap[chord] = min(abs(step), 24)
            contour[chord] = direction * np.sign(step)
            direction = np.sign(step)
            returns[chord] = (step != 0) & (top[chord] == top[max(chord - 2, first)])
            legato[chord] = min(chords.length[before] / gap, 2.0)
            gaps[chord] = min(gap, 8.0)
            # Two words of four twelve-bit sets hold the last eight pitch classes.
            four_before = four_before << 12 & (1 << 48) - 1 | last_four >> 36
            last_four = last_four << 12 & (1 << 48) - 1 | 1 << chords.top_class[chord]
            heard = last_four | four_before
            heard |= heard >> 24
            variety[chord] = bit_counts[(heard | heard >> 12) & 0xFFF]
            while onset[chord] - onset[window] > _WINDOW_BEATS:
                window += 1
            density[chord] = (chord - window + 1) / _WINDOW_BEATS
            if chords.rest[chord] > _PHRASE_REST_BEATS:
                phrase_start = chord
            phrase[chord] = 1 + chord - phrase_start
            tune_lag[chord] = rhythm_lag[chord] = 1
            if chord - first < TUNE_NOTES - 1:
                continue
            earlier = last_seen[0, chords.tune[chord]]
            if earlier >= first and top[earlier] == top[chord]:
                tune_lag[chord] += onset[chord] - onset[earlier]
                recurs[chord] = recurs[earlier] = 1
            earlier = last_seen[1, chords.rhythm[chord]]
            if earlier >= first:
                rhythm_lag[chord] += onset[chord] - onset[earlier]
            last_seen[0, chords.tune[chord]] = last_seen[1, chords.rhythm[chord]] = chord
        run, quarter = 0.0, (stop - first) // 4
        for chord in range(first, stop):
            # A chance repeat shortens a run of new material without ending it.
            run = max(run * 0.8, 1e-3) if recurs[chord] else run + 1
            fresh_run[chord] = 1 + run
            opening[chord] = recurs[chord] * (chord < first + quarter)
            ending[chord] = recurs[chord] * (chord >= stop - quarter)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _summarise(
    measures: np.ndarray,
    starts: np.ndarray,
    edges: np.ndarray,
    edge_starts: np.ndarray,
    moments: np.ndarray,
    shares: np.ndarray,
) -> None:
    for part in range(len(starts) - 1):
        count = starts[part + 1] - starts[part]
        for measure in range(len(measures)):
            values = measures[measure, starts[part] : starts[part + 1]]
            total = squares = 0.0
            least = greatest = values[0]
            for index in range(count):
                value = values[index]
                total += value
                squares += np.float64(value) * value
                least = value if value < least else least
                greatest = value if value > greatest else greatest
            mean = total / count
            moments[part, measure, 0] = mean
            moments[part, measure, 1] = max(squares / count - mean * mean, 0.0) ** 0.5
            moments[part, measure, 2] = least
            moments[part, measure, 3] = greatest
            below_last = np.int32(0)
            for edge in range(edge_starts[measure], edge_starts[measure + 1]):
                below, bound = np.int32(0), edges[edge]
                for index in range(count):
                    below = np.int32(below + (values[index] < bound))
                shares[part, edge + measure] = (below - below_last) / count
                below_last = below
            shares[part, edge_starts[measure + 1] + measure] = (count - below_last) / count
