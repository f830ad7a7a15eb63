"""What the graph says of a piece's harmony, and its chords and keys as rows."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from midikg.analysis.harmony import networks
from midikg.analysis.harmony.progressions import outline, recurring
from midikg.analysis.harmony.reading import Harmony
from midikg.analysis.harmony.vocabulary import degree_of, harte_label, numeral
from midikg.model.music import Tonality

_LEAST_KEY_SHARE = 0.05


@dataclass(frozen=True, slots=True)
class Chord:
    """A stretch of one chord.

    Attributes
    ----------
    start_beat, end_beat
        Quarter notes from tick 0.
    chord
        A Harte label such as "A:min7", or "N" in silence and where a tune has no accompaniment.
    numeral, key
        The chord as a Roman numeral, such as "vi7", and the key at this place.
    confidence
        How sure the network is of the label, from 0 to 1. It ranks chords, and is not calibrated.
    start_s, end_s
        Seconds from the start of the file.
    """

    start_beat: float
    end_beat: float
    chord: str
    numeral: str
    key: str
    confidence: float
    start_s: float
    end_s: float


@dataclass(frozen=True, slots=True)
class KeySpan:
    """A stretch in one key, in quarter notes from tick 0 and in seconds."""

    key: str
    start_beat: float
    end_beat: float
    start_s: float
    end_s: float


def chord_rows(harmony: Harmony) -> list[Chord]:
    beats, seconds = harmony.edge_beat.round(3).tolist(), harmony.edge_s.round(3).tolist()
    spans = zip(harmony.chord.tolist(), harmony.span_keys(), harmony.percent.tolist(), strict=True)
    return [
        Chord(
            beats[span],
            beats[span + 1],
            harte_label(chord, key),
            numeral(degree_of(chord, key.tonic), key.minor),
            str(key),
            percent / 100,
            seconds[span],
            seconds[span + 1],
        )
        for span, (chord, key, percent) in enumerate(spans)
    ]


def key_rows(harmony: Harmony) -> list[KeySpan]:
    rows, stop = [], 0
    for key, spans in groupby(harmony.span_keys()):
        first, stop = stop, stop + len(list(spans))
        edges = (edge[at] for edge in (harmony.edge_beat, harmony.edge_s) for at in (first, stop))
        rows.append(KeySpan(str(key), *(round(float(edge), 3) for edge in edges)))
    return rows


def tonality_of(_: object, harmony: Harmony) -> Tonality:
    if harmony.key is None:
        return Tonality()
    key, confidence = str(harmony.key), float(harmony.key_confidence[0])
    bars = networks.shipped().facts["bars"]
    assured = max((precision for precision, bar in bars if confidence >= bar), default=0.0)
    seconds = Counter[str]()
    if (harmony.keys != harmony.keys[0]).any():
        for row in key_rows(harmony):
            seconds[row.key] += row.end_s - row.start_s  # type: ignore[assignment]
    least = _LEAST_KEY_SHARE * harmony.edge_s[-1]
    others = [other for other, held in seconds.items() if other != key and held >= least]
    return Tonality(key, confidence, assured, others, recurring(outline(harmony)))


def provenance() -> tuple[str, dict[str, Any]]:
    return "key network", {}
