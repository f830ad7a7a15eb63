import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from midikg import chords, inspect
from midikg.analysis.harmony import frames
from midikg.analysis.harmony.reading import read_harmony
from midikg.analysis.harmony.tonality import tonality_of
from midikg.analysis.harmony.vocabulary import TRIADS, harte_label, numeral, parse_numerals
from midikg.analysis.key import Key
from midikg.midi.score import read
from tests.charts import POP, WALTZ, band, freely, midi


def labels(data):
    return [row.chord for row in chords(data)]


def test_a_band_plays_its_chart():
    rows = chords(midi(band(POP)))

    assert [row.chord for row in rows] == POP.split()
    assert [row.numeral for row in rows[-5:]] == ["IV", "I", "IV", "V7", "I"]
    assert (rows[1].start_beat, rows[1].end_beat, rows[1].start_s, rows[1].end_s) == (
        4,
        8,
        2.4,
        4.8,
    )
    assert list(rows.to_frame().chord) == POP.split()


def test_drums_and_sound_effects_are_no_harmony():
    assert chords(midi(band(POP))) == chords(midi(band(POP, drums=False)))
    assert inspect(midi([(beat, 1, 36 + beat % 5, 9) for beat in range(64)])).key is None


@pytest.mark.parametrize(
    ("chart", "shift", "signature", "key", "first"),
    [
        (POP, 1, None, "Db major", ["Db:maj", "Ab:maj", "Bb:min", "Gb:maj"]),
        (POP, 1, "C#", "C# major", ["C#:maj", "G#:maj", "A#:min", "F#:maj"]),
        (POP, 6, "Gb", "Gb major", ["Gb:maj", "Db:maj", "Eb:min", "B:maj"]),
        (POP, 3, "C", "Eb major", ["Eb:maj", "Bb:maj", "C:min", "Ab:maj"]),
        (WALTZ, 4, None, "C# minor", ["C#:min", "F#:min", "G#:7", "C#:min"]),
        (WALTZ, 1, None, "Bb minor", ["Bb:min", "Eb:min", "F:7", "Bb:min"]),
    ],
)
def test_keys_and_roots_are_spelled_as_musicians_do(chart, shift, signature, key, first):
    data = midi(band(chart, shift=shift), signature=signature)

    assert (inspect(data).key, labels(data)[:4]) == (key, first)


def test_a_last_chorus_a_step_higher_changes_the_key_but_not_the_numerals():
    verse = band("C:maj G:maj A:min F:maj " * 10)
    data = midi(verse + [(start + 160, *rest) for start, *rest in band(POP, shift=2)])

    found, rows = inspect(data), chords(data)

    assert found.key == "C major"
    assert [span.key for span in found.keys] == ["C major", "D major"]
    assert found.keys[1].start_beat == pytest.approx(160, abs=4)
    assert (rows[42].chord, rows[42].numeral) == ("B:min", "vi")
    assert "I V vi IV" in found.progressions
    assert tonality_of(None, read_harmony(read(data))).other_keys == ["D major"]


def test_a_free_performance_has_the_chords_of_its_score():
    notes, times = freely(band(POP, drums=False))
    data = midi(notes, bpm=[(0, 120)])

    assert (inspect(data).key, labels(data)) == ("C major", POP.split())
    assert chords(data)[5].start_beat == pytest.approx(times[20], abs=0.01)


def test_six_eight_changes_chord_on_its_dotted_beats():
    notes = [(start / 2, length / 2, *rest) for start, length, *rest in band(POP, beats=3)]

    rows = chords(midi(notes, metres=[(0, 6, 8)]))

    assert [(row.start_beat, row.chord) for row in rows[:3]] == [
        (0, "C:maj"),
        (1.5, "G:maj"),
        (3, "A:min"),
    ]


def test_silence_and_a_lone_tune_have_no_chord():
    chance, pitch, tune = random.Random(0), 7, []
    for beat in range(128):
        pitch = min(max(pitch + chance.choice((-1, -1, 1, 1, 2, -2)), 0), 11)
        tune.append((beat / 2, 0.5, 60 + 12 * (pitch // 7) + (0, 2, 4, 5, 7, 9, 11)[pitch % 7], 0))

    assert labels(midi(band("N C:maj N N G:maj"))) == ["N", "C:maj", "N", "G:maj"]
    assert sum(it.end_beat - it.start_beat for it in chords(midi(tune)) if it.chord == "N") > 48


def test_a_key_is_asserted_only_if_the_notes_make_it_sure():
    chance = random.Random(0)
    noise = [(beat / 2, 1, chance.randrange(40, 90), 0) for beat in range(600)]

    def claim(notes, precision):
        return tonality_of(None, read_harmony(read(midi(notes)))).claims("piece", precision)[0]

    assert claim(band(WALTZ), 0.95).asserted
    assert not claim(band(WALTZ), 0.999).asserted
    assert not claim(noise, 0.95).asserted and claim(noise, 0.95).confidence < 0.6
    assert not claim(band("C:maj"), 0.95).asserted


def test_a_passing_or_suspended_chord_does_not_hide_a_progression():
    loop = "C:maj " * 4 + "G:sus4 G:sus4 G:maj G:maj " + "A:min7 " * 4 + "D:min " + "F:maj " * 3

    assert "I V vi IV" in inspect(midi(band(loop * 6 + "C:maj " * 8, beats=1))).progressions


@pytest.mark.parametrize("free", [False, True])
def test_a_stray_late_note_costs_nothing_and_a_long_piece_is_cut(free, monkeypatch):
    notes = freely(band(POP))[0] if free else band(POP)
    late = read(midi([*notes, (500_000, 1, 60, 0)]))
    assert len(frames.cut_frames(late, "free" if free else "sequenced").edge_s) < 200

    monkeypatch.setattr(frames, "MAX_FRAMES", 16)
    assert labels(late.data)[:3] == POP.split()[:3] and len(labels(late.data)) <= 5


BEATS = st.one_of(st.integers(0, 40), st.floats(0, 40), st.sampled_from([0, 1e-3, 200_000]))


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(BEATS, BEATS, st.integers(0, 127), st.integers(8, 10)), max_size=30),
    st.lists(st.tuples(BEATS, st.integers(1, 12), st.sampled_from([1, 4, 8, 32])), max_size=4),
    st.lists(st.tuples(BEATS, st.sampled_from([4, 60, 1e7])), max_size=3),
    st.sampled_from([1, 96, 480]),
)
def test_any_notes_give_spans_that_run_end_to_end(notes, metres, bpm, resolution):
    data = midi(notes, metres=metres, bpm=bpm, resolution=resolution)

    harmony, found = read_harmony(read(data)), inspect(data)

    assert (found.key is None) == all(channel == 9 for *_, channel in notes)
    if found.key:
        assert harmony.edge_beat[0] == harmony.edge_s[0] == 0
        assert (np.diff(harmony.edge_beat) > 0).all() and (np.diff(harmony.edge_s) > 0).all()
        assert all(one != other for one, other in pairwise(harmony.chord))
        assert 0 < found.key_confidence < 1
        assert found.key in [span.key for span in found.keys]


@pytest.mark.parametrize("minor", [False, True])
def test_every_numeral_reads_back_as_its_triad(minor):
    for degree in range(12 * TRIADS.index(None)):
        triad = 12 * TRIADS[degree // 12] + degree % 12
        assert parse_numerals(numeral(degree, minor), minor) == [triad], numeral(degree, minor)


def test_every_label_names_its_root():
    for sharps in range(-7, 8):
        for chord in range(48):
            name = harte_label(chord, Key(sharps, chord % 2 == 0)).split(":")[0]
            root = "C D EF G A B".index(name[0]) + name.count("#") - name[1:].count("b")
            assert len(name) <= 2 and root % 12 == chord % 12
