"""A piece's chords as plain triads in its key, and the runs of them that recur."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from midikg.analysis.harmony.reading import Harmony
from midikg.analysis.harmony.runs import run_edges
from midikg.analysis.harmony.vocabulary import (
    MAJOR,
    MINOR,
    NO_CHORD,
    TRIADS,
    degree_of,
    numeral,
    parse_numerals,
)
from midikg.errors import InputError
from midikg.io.arrays import Array

LENGTH = 4
MOST_KEPT = 8
LEAST_SHARE = 0.15
LONGEST_QUERY = 64
# A chord that lasts less than this share of either neighbour only passes between them.
_PASSING = 0.35
# By mode, the roots whose third in the scale is minor, which a suspended chord resolves to.
_MINOR_ROOTS = ((2, 4, 9, 11), (0, 2, 5))
_PLAIN = np.array(
    [
        [
            12 * ((MINOR if root in roots else MAJOR) if triad is None else triad) + root
            for triad in TRIADS
            for root in range(12)
        ]
        for roots in _MINOR_ROOTS
    ]
)


class Outline(NamedTuple):
    """The triads of a piece, without repeats and passing chords.

    Each has a `degree` in its key, that key's mode, and the `span` of the harmony where it starts.
    """

    degree: Array
    minor: Array
    span: Array
    seconds: Array


def outline(harmony: Harmony) -> Outline:
    chord, minor, edge_s = harmony.chord.astype(np.intp), harmony.minor, harmony.edge_s
    in_key = (chord - chord % 12 + (chord - harmony.tonic) % 12) % NO_CHORD
    degree = np.where(chord == NO_CHORD, NO_CHORD, _PLAIN[minor, in_key])
    # A suspended chord is the triad beside it on the same root, whatever the scale says.
    suspended = chord // 12 >= TRIADS.index(None)
    for here, beside in ((slice(1, None), slice(-1)), (slice(-1), slice(1, None))):
        same = suspended[here] & ~suspended[beside] & (degree[here] % 12 == degree[beside] % 12)
        degree[here] = np.where(same & (chord[here] != NO_CHORD), degree[beside], degree[here])
    edges = run_edges(degree)
    span, seconds = edges[:-1], edge_s[edges[1:]] - edge_s[edges[:-1]]
    passing = np.zeros(len(span), bool)
    passing[1:-1] = seconds[1:-1] < _PASSING * np.minimum(seconds[:-2], seconds[2:])
    span = span[~passing]
    edges = np.append(span, len(degree))[run_edges(degree[span])]
    span, seconds = edges[:-1], edge_s[edges[1:]] - edge_s[edges[:-1]]
    return Outline(degree[span], minor[span], span, seconds * (degree[span] != NO_CHORD))


def recurring(triads: Outline) -> list[str]:
    """Return the runs of four triads that come twice or more, the most of the piece first."""
    if len(triads.degree) < 2 * LENGTH or not triads.seconds.any():
        return []
    places = np.arange(LENGTH)[:, None] + np.arange(len(triads.degree) - LENGTH + 1)
    runs, modes = triads.degree[places], triads.minor[places].sum(axis=0)
    starts = np.flatnonzero((runs.max(axis=0) < NO_CHORD) & (modes % LENGTH == 0))
    codes = (64 ** np.arange(LENGTH) @ runs * 2 + modes // LENGTH)[starts]
    order = codes.argsort(kind="stable")
    starts, edges = starts[order], run_edges(codes[order])
    if not len(starts):
        return []
    # Where two runs overlap, as in I IV I IV I IV, the time counts once.
    stops, firsts, lasts = starts + LENGTH, edges[:-1], edges[1:] - 1
    stops[:-1] = np.minimum(stops[:-1], starts[1:])
    stops[lasts] = starts[lasts] + LENGTH
    clock = np.append(0, triads.seconds.cumsum())
    shares = (np.add.reduceat(clock[stops] - clock[starts], firsts) / clock[-1]).round(3)
    kept = np.flatnonzero((shares >= LEAST_SHARE) & (starts[lasts] - starts[firsts] >= LENGTH))
    found = []
    for group in kept[np.argsort(-shares[kept], kind="stable")[:MOST_KEPT]]:
        start = starts[firsts[group]]
        names = (numeral(degree, bool(triads.minor[start])) for degree in runs[:, start].tolist())
        found.append(" ".join(names))
    return found


class ProgressionHit(NamedTuple):
    """The `spans` of the first place with the progression, which lasts until the span `stop`."""

    score: float
    times: int
    spans: list[int]
    stop: int


class Progression(NamedTuple):
    """A query's triads as degrees in a major and in a minor key, and the weight of each."""

    degrees: tuple[list[int], list[int]]
    weights: tuple[float, float]

    @classmethod
    def parse(cls, text: str) -> "Progression":
        """Read Roman numerals. The first tonic chord gives the mode; without one, either fits.

        A major key and its relative minor share their chords, and many songs lie between the
        two. So "I V vi IV" also finds "III VII i VI", at half the weight.
        """
        major, minor = (
            [degree for degree, _ in groupby(parse_numerals(text, mode))] for mode in (False, True)
        )
        if not 2 <= len(major) <= LONGEST_QUERY:
            raise InputError(f'give from 2 to {LONGEST_QUERY} changing chords, such as "I V vi IV"')
        tonic = next((it // 12 for it in major if it in (12 * MAJOR, 12 * MINOR)), None)
        if tonic == MAJOR:
            return cls((major, [degree_of(degree, 9) for degree in major]), (1, 0.5))
        if tonic == MINOR:
            return cls(([degree_of(degree, 3) for degree in minor], minor), (0.5, 1))
        return cls((major, minor), (1, 1))

    def find(self, harmony: Harmony) -> ProgressionHit | None:
        """Return the hit in a piece. Its score is the share of the piece's chords, in seconds."""
        length = len(self.degrees[0])
        if len(harmony.chord) < length:
            return None
        triads = outline(harmony)
        places = max(len(triads.degree) - length + 1, 0)
        minor, fits = triads.minor[:places], np.ones(places, bool)
        for step, wanted in enumerate(np.array(self.degrees).T):
            fits &= triads.degree[step : step + places] == wanted[minor]
        starts = np.flatnonzero(fits)
        if not len(starts):
            return None
        weights = np.zeros(len(triads.degree))
        weights[starts[:, None] + np.arange(length)] = np.take(self.weights, minor[starts, None])
        score = round(float(weights @ triads.seconds / triads.seconds.sum()), 4)
        edges = np.append(triads.span, len(harmony.chord))
        *spans, stop = edges[starts[0] : starts[0] + length + 1].tolist()
        return ProgressionHit(score, len(starts), spans, stop)
