"""What each part does on its own: register, rhythm, texture, phrasing and repetition."""

import numba
import numpy as np

from midikg.predict.roles.chords import Arrangement, Chords

# Each measure of a chord is summarised by its mean, deviation, least, greatest, and the
# share of chords between these edges.
_EDGES = {
    "top": (36, 43, 48, 53, 58, 63, 68, 73, 78, 84),
    "bottom": (),
    "spread": (1, 5, 10, 12, 13),
    "size": (2, 3, 4),
    "velocity": (),
    "accent": (1,),
    "leap": (1, 2, 3, 5, 6, 8, 12, 13),
    "contour": (0, 1),
    "log_gap": (-2.3, -1.75, -1.25, -0.75, -0.25, 0.5, 1.5, 2.5),
    "gap_change": (0.2, 0.8, 1.4),
    "log_length": (-3, -2, -1, 0, 1, 2),
    "rest": (-0.9, -0.2, 0.02, 0.2, 0.9, 1.9, 3.9),
    "place_in_beat": (1, 2, 3, 4, 5, 6, 7, 8, 9),
    "position": (0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9),
    "key_fit": (0.02, 0.07),
    "local_density": (),
    "local_variety": (2, 3, 5, 7),
    "log_phrase": (1.5, 3, 4, 5, 6),
    "log_tune_lag": (1, 3.5, 4.5, 5.5, 6.5),
    "log_rhythm_lag": (1, 2.5, 3.5, 4.5),
    "tune_recurs": (),
    "log_fresh_run": (3, 5, 6.5),
    "fresh_density": (),
    "opening_recurs": (),
    "ending_recurs": (),
}
_BIN_STARTS = np.cumsum([0, *map(len, _EDGES.values())])
_BIN_EDGES = np.array([edge for edges in _EDGES.values() for edge in edges], dtype=np.float64)
_TRACED = 9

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
_KIT = np.array([np.isin(np.arange(128), piece) for piece in _KIT_PIECES], dtype=np.float64).T
_TUNE_NOTES = 5
_WINDOW_BEATS = 8.0
_PHRASE_REST_BEATS = 0.45


def profile_parts(notes: Arrangement, chords: Chords) -> tuple[np.ndarray, np.ndarray]:
    """Return a row for each part, and a few of its columns worth comparing across parts."""
    pitches = np.bincount(notes.part * 128 + notes.pitch, minlength=notes.part_count * 128)
    pitches = pitches.reshape(-1, 128)
    pitch_shares = pitches / pitches.sum(axis=1, keepdims=True)
    class_shares = pitch_shares @ _PITCH_CLASS
    variety = _entropy(class_shares)
    # Weighting by variety keeps the few pitches of a drum part from setting the key.
    key = (variety**2 + 1e-6) @ class_shares
    measures = _measure_chords(chords, notes.beat_s, key / key.sum())
    moments = np.zeros((notes.part_count, len(_EDGES), 4))
    shares = np.zeros((notes.part_count, len(_BIN_EDGES) + len(_EDGES)))
    _summarise(measures, chords.starts, _BIN_EDGES, _BIN_STARTS, moments, shares)

    counts = np.diff(chords.starts)
    span = chords.onset.max() + 1
    bars = chords.onset // 4
    enters_bar = np.diff(bars, prepend=-1) != 0
    enters_bar[chords.starts[:-1]] = True
    active_bars = np.bincount(chords.part, enters_bar)
    pause = np.maximum.reduceat(chords.rest, chords.starts[:-1])
    mean = dict(zip(_EDGES, moments[:, :, 0].T, strict=True))
    headline = np.column_stack(
        [
            *(mean[name] for name in ("top", "bottom", "velocity", "size", "leap", "log_gap")),
            *(mean[name] for name in ("log_length", "local_variety", "tune_recurs")),
            np.log2(counts),
            active_bars * 4 / (span + 3),
            variety,
            _entropy(pitch_shares),
        ]
    )
    whole = [
        np.log2(active_bars),
        np.log2(counts / active_bars / notes.beat_s),
        np.log2(counts / span),
        np.log2(1 + pause),
        pause / span,
        np.log2(np.count_nonzero(pitches, axis=1)),
        pitch_shares.max(axis=1),
        class_shares @ key / key.sum(),
        np.full(notes.part_count, np.log2(notes.beat_s)),
    ]
    columns = [
        moments.reshape(notes.part_count, -1),
        np.sqrt(shares[:, _BINNED]),
        pitch_shares @ _KIT,
        headline[:, -4:],
        np.column_stack(whole),
    ]
    return np.hstack(columns), headline


_PITCH_CLASS = np.eye(12)[np.arange(128) % 12]
_BINNED = np.repeat([bool(edges) for edges in _EDGES.values()], np.diff(_BIN_STARTS) + 1)


def _entropy(shares: np.ndarray) -> np.ndarray:
    return -(shares * np.log2(shares + 1e-12)).sum(axis=1)


def _measure_chords(chords: Chords, beat_s: float, key: np.ndarray) -> np.ndarray:
    """Return a row for each of `_EDGES` and a column for each chord."""
    first = chords.starts[:-1]

    def change(values: np.ndarray) -> np.ndarray:
        steps = np.diff(values, prepend=values[0])
        steps[first] = 0
        return steps

    step, gap = change(chords.top), change(chords.onset)
    gap[first] = 1
    log_gap = np.log2(np.minimum(gap, 8).astype(np.float32))
    traced = np.zeros((_TRACED, len(gap)))
    tunes = sequence_hashes(chords.top, _TUNE_NOTES)
    rhythms = sequence_hashes(np.rint(log_gap * 2).astype(np.int64), 8)
    last_seen = np.full((2, HASH_SLOTS), -1, np.int32)
    _trace(chords.starts, chords.onset, chords.rest, chords.top, tunes, rhythms, last_seen, traced)
    density, variety, phrase, tune_lag, rhythm_lag, recurs, fresh_run, opening, ending = traced
    density = np.log2((density / beat_s).astype(np.float32))
    twelfths = (chords.onset * 12 + 0.5).astype(np.int64)
    rows = (
        chords.top,
        chords.bottom,
        np.minimum(chords.top - chords.bottom, 36),
        np.minimum(chords.size, 6),
        chords.velocity,
        np.abs(change(chords.velocity)),
        np.minimum(np.abs(step), 24),
        np.sign(step) * np.sign(np.roll(step, 1)),
        log_gap,
        np.abs(change(log_gap)),
        np.log2(chords.length.astype(np.float32) + 0.03),
        np.clip(chords.rest, -2, 4),
        _PLACE_IN_BEAT[twelfths % 24],
        chords.onset / (chords.onset.max() + 1),
        key[chords.top % 12],
        density,
        variety,
        *np.log2(1 + np.array([phrase, tune_lag, rhythm_lag], np.float32)),
        recurs,
        np.log2(1 + fresh_run.astype(np.float32)),
        density * (1 - recurs),
        opening,
        ending,
    )
    return np.array(rows, dtype=np.float32)


# Twelfths of a beat over two beats, from the strongest place to the loosest.
_PLACE_IN_BEAT = np.array(
    [0, 7, 8, 4, 6, 9, 2, 9, 5, 4, 8, 7, 1, 7, 8, 4, 6, 9, 3, 9, 5, 4, 8, 7], dtype=np.int64
)
HASH_SLOTS = 1 << 15


def sequence_hashes(values: np.ndarray, length: int) -> np.ndarray:
    """Hash the `length` values that end at each place into `HASH_SLOTS` slots."""
    hashes = values.copy()
    for back in range(1, length):
        hashes[back:] = hashes[back:] * 131 + values[:-back]
    return (hashes * 0x2545F4914F6CDD1D >> 40) & (HASH_SLOTS - 1)


@numba.njit(cache=True, nogil=True)
def _trace(
    starts: np.ndarray,
    onset: np.ndarray,
    rest: np.ndarray,
    top: np.ndarray,
    tunes: np.ndarray,
    rhythms: np.ndarray,
    last_seen: np.ndarray,
    out: np.ndarray,
) -> None:
    """Measure what depends on a chord's past and future within its part."""
    density, variety, phrase, tune_lag, rhythm_lag = out[0], out[1], out[2], out[3], out[4]
    recurs, fresh_run, opening, ending = out[5], out[6], out[7], out[8]
    for part in range(len(starts) - 1):
        first, stop = starts[part], starts[part + 1]
        window = phrase_start = first
        for chord in range(first, stop):
            while onset[chord] - onset[window] > _WINDOW_BEATS:
                window += 1
            density[chord] = (chord - window + 1) / _WINDOW_BEATS
            heard = 0
            for recent in range(max(first, chord - 7), chord + 1):
                bit = 1 << top[recent] % 12
                variety[chord] += heard & bit == 0
                heard |= bit
            if rest[chord] > _PHRASE_REST_BEATS:
                phrase_start = chord
            phrase[chord] = chord - phrase_start
            if chord - first < _TUNE_NOTES - 1:
                continue
            earlier = last_seen[0, tunes[chord]]
            if earlier >= first and top[earlier] == top[chord]:
                tune_lag[chord] = onset[chord] - onset[earlier]
                recurs[chord] = recurs[earlier] = 1
            earlier = last_seen[1, rhythms[chord]]
            if earlier >= first:
                rhythm_lag[chord] = onset[chord] - onset[earlier]
            last_seen[0, tunes[chord]] = last_seen[1, rhythms[chord]] = chord
        run, quarter = 0.0, (stop - first) // 4
        for chord in range(first, stop):
            # A chance repeat shortens a run of new material without ending it.
            run = run * 0.8 if recurs[chord] else run + 1
            fresh_run[chord] = run
            if chord < first + quarter:
                opening[chord] = recurs[chord]
            if chord >= stop - quarter:
                ending[chord] = recurs[chord]


@numba.njit(cache=True, nogil=True)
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
                squares += value * value
                least, greatest = min(least, value), max(greatest, value)
            mean = total / count
            moments[part, measure, 0] = mean
            moments[part, measure, 1] = max(squares / count - mean * mean, 0.0) ** 0.5
            moments[part, measure, 2] = least
            moments[part, measure, 3] = greatest
            below_last = 0
            for edge in range(edge_starts[measure], edge_starts[measure + 1]):
                below, bound = 0, edges[edge]
                for index in range(count):
                    below += values[index] < bound
                shares[part, edge + measure] = (below - below_last) / count
                below_last = below
            shares[part, edge_starts[measure + 1] + measure] = 1 - below_last / count
