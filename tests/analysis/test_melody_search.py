import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.versions.made import notes_in, write
from midikg import InputError
from midikg.analysis.melody_search import Melody, melody_of, parse_melody, search
from tests.analysis.versions.arranging import changed, fingerprints, tune
from tests.midi.smf import TWO_NOTES, smf

SONG = tune(7)
MELODY = notes_in(SONG)[notes_in(SONG)["part"] == 0]


@pytest.fixture(scope="module")
def songs():
    return fingerprints(short=smf(TWO_NOTES), **{f"song{seed}": tune(seed) for seed in range(20)})


@given(
    first=st.integers(0, len(MELODY) - 14),
    semitones=st.integers(-14, 14),
    slip=st.sampled_from(["none", "wrong", "missing", "extra"]),
    place=st.integers(1, 11),
)
def test_notes_are_found_in_any_key_and_despite_a_slip(songs, first, semitones, slip, place):
    notes = MELODY[first : first + 14]
    pitches = notes["pitch"] - semitones
    pitches = {
        "none": pitches,
        "wrong": pitches + (np.arange(14) == place),
        "missing": np.delete(pitches, place),
        "extra": np.insert(pitches, place, 40),
    }[slip]

    best = search(Melody(pitches.astype(int)), songs, 3)[0]

    assert (best.piece, best.track, best.channel, best.semitones) == ("song7", 0, 0, semitones)
    assert best.exact or slip != "none"
    assert np.allclose((best.start_s, best.end_s), notes["onset_s"][[0, -1]], atol=0.8)


def test_rhythm_tells_two_tunes_with_the_same_notes_apart():
    even = MELODY.copy()
    even["onset_s"] = 0.4 * np.arange(len(even))
    even["end_s"] = even["onset_s"] + 0.3
    found = fingerprints(even=write(even), song=SONG)

    for name, notes in (("even", even[:10]), ("song", MELODY[:10])):
        best, other = search(Melody(notes["pitch"].astype(int), notes["onset_s"] * 3), found, 2)
        assert (best.piece, best.score > 10 * other.score) == (name, True)


def test_a_file_is_searched_for_by_its_melody(songs):
    excerpt = changed(SONG, 4, 0.8, lambda notes: (notes["onset_s"] >= 20) & (notes["end_s"] < 60))

    [hit] = search(melody_of(fingerprints(it=excerpt)["it"]), songs, 5)

    assert (hit.piece, hit.start_s, hit.semitones, hit.score) == ("song7", 20, -4, 1)


def test_notes_that_are_nowhere_find_nothing(songs):
    assert search(parse_melody("C1 F#7 D2 B8 C1 E6 G0 A8"), songs, 5) == []


def test_notes_are_written_as_names_or_numbers_with_or_without_lengths():
    melody = parse_melody("E4:1.5 D#:.5 e, B♭ 72 bb3")

    assert melody.pitches.tolist() == [64, 63, 64, 58, 72, 58]
    assert melody.onsets.tolist() == [0, 1.5, 2, 2.5, 3, 3.5]
    assert parse_melody("C D E F").onsets is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("C D E", "at least 4 notes"),
        ("C D H F", "'H' is not a note"),
        ("C D 128 F", "'128' is not a note"),
        ("C D E:x F", "'E:x' is not a note"),
        ("C " * 65, "up to 64 notes"),
    ],
)
def test_a_bad_melody_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_melody(text)
