"""Find a few notes in the lines of many pieces, in any key and despite a slip.

A piece's score is the chance that it is the one meant: how likely someone who thinks of it is to
give these notes. So a tune that a melody keeps returning to beats a run in a long accompaniment.
Only NumPy is used, which lets a search start quickly.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from midikg.analysis.versions.fingerprint import LONG_GAP, NO_PART, Fingerprint
from midikg.errors import InputError
from midikg.io.arrays import Array
from midikg.model.claims import PieceId

FEWEST_NOTES, MOST_NOTES = 4, 64
_NOTE = re.compile(
    r"((?P<letter>[A-Ga-g])(?P<signs>[#♯b♭]{0,2})(?P<octave>-?\d)?|(?P<number>\d{1,3}))"
    r"(:(?P<length>\d{0,4}\.?\d{1,6}))?"
)
_F4 = 65
_SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
# Costs in bits: of a note that is so many semitones off, and of one too many or too few.
_WRONG_BITS = np.array([0, 3, 3, 7, 7, 8, 9, 8, 9, 9, 9, 9, 7] + [9] * 243, np.int16)
_SKIP_BITS, _SLIP_BITS = 8, 9
_MOST_SLIPS, _NOTES_PER_SLIP, _LONGEST_SEED = 6, 8, 8
_SHORTEST_STRETCH = 12
_DRIFT = 2
# What a line weighs beside a sure melody.
_ANY_LINE, _BASS_LINE = 0.02, 0.005
_BATCH = 500
_NEVER = 10_000


class Melody(NamedTuple):
    """MIDI note numbers, and their onsets if the rhythm is known."""

    pitches: Array
    onsets: Array | None = None


class MelodyHit(NamedTuple):
    """The best place in one piece. `track` and `channel` are None for notes of several parts."""

    piece: PieceId
    score: float
    track: int | None
    channel: int | None
    start_s: float
    end_s: float
    semitones: int
    exact: bool


class _Place(NamedTuple):
    """The `weight` of all of a piece's matches, and the notes of the best."""

    weight: float
    first: int
    last: int
    semitones: int
    exact: bool


def parse_melody(text: str) -> Melody:
    """Read note names or MIDI numbers. A name without an octave is nearest to the note before.

    A length may follow a colon. It is in any unit, and holds until another is given.

    >>> melody = parse_melody("E4:1.5 D#:0.5 e, Bb 72")
    >>> melody.pitches.tolist(), melody.onsets.tolist()
    ([64, 63, 64, 58, 72], [0.0, 1.5, 2.0, 2.5, 3.0])
    """
    words = text.replace(",", " ").split()
    if len(words) > MOST_NOTES:
        raise InputError(f"a melody may have up to {MOST_NOTES} notes, not {len(words)}")
    pitches, lengths = [_F4], [1.0]
    for word in words:
        if not (note := _NOTE.fullmatch(word)) or not 0 <= _pitch(note, pitches[-1]) < 128:
            raise InputError(
                f"{word!r} is not a note; write notes such as C4, F#3, Bb, 60 or G:1.5"
            )
        pitches.append(_pitch(note, pitches[-1]))
        lengths.append(float(note["length"] or lengths[-1]))
    onsets = np.cumsum(lengths[:-1]) - lengths[0] if ":" in text else None
    return _checked(Melody(np.array(pitches[1:]), onsets))


def _pitch(note: re.Match[str], previous: int) -> int:
    if note["number"]:
        return int(note["number"])
    pitch = _SEMITONES[note["letter"].upper()] + sum(1 if s in "#♯" else -1 for s in note["signs"])
    if note["octave"]:
        return pitch + 12 * (int(note["octave"]) + 1)
    return previous + (pitch - previous + 6) % 12 - 6


def melody_of(fingerprint: Fingerprint) -> Melody:
    """Return the first notes of the line that is likeliest to be the melody."""
    lines = fingerprint.lines
    if not len(lines):
        return _checked(Melody(np.empty(0, np.int64)))
    best = lines["melody"].argmax()
    first = int(lines["notes"][:best].sum())
    notes = slice(first, first + min(lines["notes"][best], MOST_NOTES))
    onsets = fingerprint.seconds(fingerprint.onsets()[notes])
    return _checked(Melody(fingerprint.pitches[notes].astype(np.int64), onsets))


def _checked(melody: Melody) -> Melody:
    if len(melody.pitches) < FEWEST_NOTES:
        raise InputError(f"a melody needs at least {FEWEST_NOTES} notes; ten or more find it best")
    return melody


def search(
    melody: Melody, fingerprints: Mapping[PieceId, Fingerprint], count: int
) -> list[MelodyHit]:
    """Return the best `count` pieces. The scores of all the pieces that match add up to 1.

    A long melody that is nowhere as a whole is sought in halves, and then in quarters.
    """
    scores: dict[PieceId, float] = defaultdict(float)
    firsts: dict[PieceId, _Place] = {}
    for stretches in (1, 2, 4):
        if scores or (stretches > 1 and len(melody.pitches) < stretches * _SHORTEST_STRETCH):
            break
        for notes in np.array_split(np.arange(len(melody.pitches)), stretches):
            onsets = None if melody.onsets is None else melody.onsets[notes]
            for piece, place in _places(Melody(melody.pitches[notes], onsets), fingerprints):
                scores[piece] += place.weight
                firsts.setdefault(piece, place._replace(exact=place.exact and stretches == 1))
    total, best = (
        sum(scores.values()),
        sorted(scores, key=lambda piece: (-scores[piece], piece))[:count],
    )
    return [_hit(it, scores[it] / total, firsts[it], fingerprints[it]) for it in best]


def _hit(piece: PieceId, score: float, place: _Place, fingerprint: Fingerprint) -> MelodyHit:
    line = fingerprint.lines[fingerprint.lines["notes"].cumsum().searchsorted(place.first, "right")]
    track, channel = (None, None) if line["track"] == NO_PART else line[["track", "channel"]].item()
    start, end = (
        fingerprint.seconds(fingerprint.onsets()[[place.first, place.last]]).round(1).tolist()
    )
    return MelodyHit(
        piece, round(score, 4), track, channel, start, end, place.semitones, place.exact
    )


def _places(
    melody: Melody, fingerprints: Mapping[PieceId, Fingerprint]
) -> Iterator[tuple[PieceId, _Place]]:
    pieces, held = list(fingerprints), list(fingerprints.values())
    for first in range(0, len(pieces), _BATCH):
        for row, *place in _search_batch(melody, held[first : first + _BATCH]):
            yield pieces[first + row], _Place(*place)


def _search_batch(melody: Melody, batch: Sequence[Fingerprint]) -> Iterator[tuple[Any, ...]]:
    """Yield the row of each matching piece, and then the fields of its `_Place`."""
    pitches = np.concatenate([one.pitches for one in batch]).view(np.int8)
    lines = np.frombuffer(b"".join(one.lines.tobytes() for one in batch), batch[0].lines.dtype)
    owners = np.repeat(np.arange(len(batch)), [len(one.lines) for one in batch])
    bounds = np.append(0, lines["notes"].cumsum())
    query = melody.pitches
    slips = min((len(query) + 2) // _NOTES_PER_SLIP, _MOST_SLIPS)

    starts, anchors, keys = _seeds(query, pitches, slips)
    line = bounds.searchsorted(anchors, "right") - 1
    bits, firsts, lasts = _fit(query, pitches, starts, keys, bounds[line], bounds[line + 1])
    close = np.flatnonzero(bits <= slips * _SLIP_BITS)
    # Seeds on both sides of a skipped note find one place twice.
    close = close[np.argsort(bits[close], kind="stable")]
    close = close[np.unique(lasts[close], return_index=True)[1]]
    bits, firsts, lasts, keys, line = (it[close] for it in (bits, firsts, lasts, keys, line))

    shares = lines["melody"] ** 2 + np.where(lines["bass"] > 0, _BASS_LINE, _ANY_LINE)
    shares /= np.bincount(owners, shares)[owners] * (lines["notes"] + 50)
    weights = shares[line] * 0.5 ** bits.astype(float)
    if melody.onsets is not None:
        gaps = np.concatenate([one.gaps for one in batch])
        weights *= 0.5 ** _rhythm_bits(np.diff(melody.onsets), gaps, lasts)
    rows, order = owners[line], np.argsort(-weights, kind="stable")
    totals = np.bincount(rows, weights)
    best = order[np.unique(rows[order], return_index=True)[1]]
    offsets = bounds[owners.searchsorted(rows[best])]
    places = firsts[best] - offsets, lasts[best] - offsets, keys[best], bits[best] == 0
    columns = rows[best], totals[rows[best]], *places
    return zip(*(column.tolist() for column in columns), strict=True)


def _seeds(query: Array, pitches: Array, slips: int) -> tuple[Array, Array, Array]:
    """Return where the query may start, a note of the seed, and the transposition.

    The query is cut into one more stretch than it may have slips, so that one of them is exact.
    """
    steps, found = np.diff(pitches), []
    for stretch in np.array_split(np.arange(len(query)), slips + 1):
        first, wanted = stretch[0], np.diff(query[stretch[:_LONGEST_SEED]]).tolist()
        room = max(len(steps) - len(wanted) + 1, 0)
        same = np.ones(room, np.bool_)
        for at, step in enumerate(wanted):
            same &= steps[at : at + room] == step
        anchors = np.flatnonzero(same)
        found.append((anchors - first, anchors, pitches[anchors] - query[first]))
    starts, anchors, keys = map(np.concatenate, zip(*found, strict=True))
    distinct = np.unique(starts * 256 + keys, return_index=True)[1]
    return starts[distinct], anchors[distinct], keys[distinct]


def _fit(
    query: Array, pitches: Array, starts: Array, keys: Array, lows: Array, highs: Array
) -> tuple[Array, Array, Array]:
    """Return the edit distance of the query at each start, and the first and last notes it takes.

    Rows are drifts from the start. Nothing outside the line from `lows` to `highs` matches.
    """
    places = starts + np.arange(-_DRIFT, len(query) + _DRIFT)[:, None]
    heard = pitches.take(places, mode="clip").astype(np.int16) - keys.astype(np.int16)
    outside = np.where((places < lows) | (places >= highs), np.int16(100), np.int16(0))
    band = 2 * _DRIFT + 1
    # The low bits carry the drift at which the alignment began.
    costs = np.repeat(np.arange(band, dtype=np.int16)[:, None], len(starts), axis=1)
    for at, pitch in enumerate(query.tolist()):
        wrong = _WRONG_BITS.take(abs(heard[at : at + band] - pitch), mode="clip")
        extra = costs[1:] + 8 * _SKIP_BITS
        costs += 8 * (wrong + outside[at : at + band])
        np.minimum(costs[:-1], extra, out=costs[:-1])
        np.minimum(costs[1:], costs[:-1] + 8 * _SKIP_BITS, out=costs[1:])
        np.minimum(costs, _NEVER, out=costs)
    best = costs.min(axis=0)
    firsts = starts + (best & 7) - _DRIFT
    lasts = starts + len(query) - 1 + costs.argmin(axis=0) - _DRIFT
    return best >> 3, firsts.clip(lows, highs - 1), lasts.clip(lows, highs - 1)


def _rhythm_bits(wanted: Array, gaps: Array, lasts: Array) -> Array:
    """Return how badly the gaps before each of the `lasts` fit, at the tempo that fits best."""
    found = gaps.take(lasts[:, None] + np.arange(1 - len(wanted), 1), mode="clip")
    misfit = np.log2((found + 0.5) / (wanted + 1e-3))
    misfit = abs(misfit - np.median(misfit, axis=1, keepdims=True))
    return 4 * np.where(found == LONG_GAP, 0.3, misfit.clip(0, 0.6)).sum(axis=1)
