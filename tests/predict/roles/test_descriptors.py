from math import sqrt

import pytest

from midikg.predict.roles.descriptors import DESCRIPTORS, describe_parts
from tests.predict.roles.bands import score_of

# Pitches 60 64 67 65 69 72 59, so steps +4 +3 -2 +4 +3 -13. It sounds over beats 1-2, 2.5-4,
# 5.5-7 and 7.05-9; the gap of 0.05 is under a tick. Two notes overlap from 3 to 3.5.
PART = [
    (0, 60, 1, 1),
    (0, 64, 2.5, 1),
    (0, 67, 3, 1),
    (0, 65, 5.5, 0.5),
    (0, 69, 6, 1),
    (0, 72, 7.05, 0.95),
    (0, 59, 8, 1),
]
WORKED_OUT = {
    "duration": 8,
    "notes": 7,
    "silences": 2,
    "occupation_rate": 5.95 / 8,
    "polyphony_rate": 0.5 / 8,
    "pitch_highest": 72,
    "pitch_lowest": 59,
    "pitch_mean": 456 / 7,
    "pitch_deviation": sqrt(29836 / 7 - (456 / 7) ** 2),
    "intervals_different": 4,
    "interval_largest": 13,
    "interval_smallest": 2,
    "interval_mean": 29 / 6,
    "interval_mode": 3,
    "interval_deviation": sqrt(223 / 6 - (29 / 6) ** 2),
    "note_longest": 1,
    "note_shortest": 0.5,
    "note_mean": 6.45 / 7,
    "note_deviation": sqrt(6.1525 / 7 - (6.45 / 7) ** 2),
    "silence_longest": 1.5,
    "silence_shortest": 0.5,
    "silence_mean": 1,
    "silence_deviation": 0.5,
    "syncopated_notes": 2,
    "ngrams_different": 4,
    **{f"interval_share_{n}": {1: 1, 2: 1, 3: 2, 4: 2}.get(n, 0) / 6 for n in range(12)},
}


def described(*tracks, normalised=False, **options):
    rows = describe_parts(score_of(*tracks, **options), normalised=normalised)
    return [dict(zip(DESCRIPTORS, row, strict=True)) for row in rows]


def test_the_descriptors_are_numbered_as_in_the_paper():
    assert tuple(WORKED_OUT) == DESCRIPTORS
    assert len(DESCRIPTORS) == 37


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_each_descriptor_matches_a_case_worked_out_on_paper(name):
    assert described(PART)[0][name] == pytest.approx(WORKED_OUT[name])


@pytest.mark.parametrize("semitones", range(12))
def test_each_interval_has_its_own_bin_in_every_octave(semitones):
    (part,) = described([(0, 60, 0, 1), (0, 60 + semitones, 1, 1), (0, 48, 2, 1)])
    assert part[f"interval_share_{semitones}"] == 1


def test_ngrams_are_three_notes_long_in_triple_time():
    arpeggio = [(0, pitch, beat, 1) for beat, pitch in enumerate((60, 62, 64, 66, 65, 67, 69, 68))]
    assert described(arpeggio, meter=3)[0]["ngrams_different"] == 3
    assert described(arpeggio, meter=4)[0]["ngrams_different"] == 4


def test_normalising_divides_by_the_greatest_in_the_file_and_spares_the_histogram():
    first, second = described(PART, [(1, 36, 0, 8), (1, 40, 8, 8)], normalised=True)
    assert (first["duration"], second["duration"]) == (0.5, 1)
    assert (first["pitch_highest"], second["pitch_highest"]) == (1, 40 / 72)
    assert (first["silences"], second["silences"]) == (1, 0)
    assert first["interval_share_4"] == pytest.approx(2 / 6)


def test_a_lone_note_has_no_intervals_or_silences():
    (part,) = described([(0, 60, 0, 1)], normalised=True)
    assert part["notes"] == 1
    assert part["interval_mean"] == part["silence_mean"] == part["ngrams_different"] == 0
