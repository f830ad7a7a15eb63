import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.versions.made import NOTE, notes_in, write
from midikg.analysis.versions.comparison import Comparer
from midikg.model.versions import Relation
from tests.analysis.versions.arranging import changed, fingerprints, medley, performed, tune
from tests.midi.smf import ODDITIES

SONG = tune(1)


def match(one, other):
    return Comparer(fingerprints(a=one, b=other)).match("a", "b")


def on_one_track(file):
    notes = notes_in(file)
    notes["part"] = 0
    return write(notes)


def half(file, first):
    return changed(file, keep=lambda notes: (notes["onset_s"] < 32) == first)


@pytest.mark.parametrize(
    ("other", "relation", "semitones"),
    [
        (on_one_track(SONG), "same notes", 0),
        (changed(SONG, 3, 2.5), "edit", 3),
        (changed(SONG, -2, 0.5, lambda notes: notes["part"] != 1), "edit", -2),
        (performed(SONG, semitones=5), "version", 5),
        (performed(medley(half(SONG, True), SONG)), "version", 0),
        (performed(medley(half(SONG, False), half(SONG, True))), "version", 0),
        (performed(medley(tune(2), SONG, tune(3))), "part", 0),
        (performed(half(SONG, False)), "whole", 0),
        (medley(half(SONG, True), tune(2, 20)), "overlap", 0),
    ],
    ids=range(9),
)
def test_a_work_is_recognised_with_its_relation_and_key(other, relation, semitones):
    found = match(SONG, other)

    assert (found.relation, found.semitones) == (relation, semitones)
    assert found.confidence > 0.95


def test_passages_are_in_the_seconds_of_each_piece():
    notes = notes_in(medley(tune(2), changed(SONG, stretch=1.5)))
    for name in ("onset_s", "end_s"):
        notes[name] += 600 * (notes[name] > 64.5)

    found = match(SONG, write(notes))

    assert np.allclose(found.passages, [(0, 64, 665, 761)], atol=3)
    assert np.allclose(found.seen_from("b").passages, [(665, 761, 0, 64)], atol=3)
    assert found.seen_from("b").relation is Relation.WHOLE


def line(pitches, step_s, channel=0):
    return [(step_s * n, step_s * (n + 0.9), p, 80, channel, 0, channel) for n, p in pitches]


def blues(seed):
    """The same boogie bass, chords and drums under a tune of its own."""
    roots = [0, 0, 0, 0, 5, 5, 0, 0, 7, 7, 0, 0] * 4
    bass = [40 + root + step for root in roots for step in (0, 0, 4, 4, 7, 7, 9, 7)]
    notes = line(enumerate(bass), 0.25, 1) + line(enumerate([36, 42, 38, 42] * 96), 0.25, 9)
    for step in (4, 7, 10):
        notes += line(enumerate(52 + root + step for root in roots), 2, 2)
    chance = np.random.default_rng(seed)
    verse = [
        (n, chance.choice([64, 67, 69, 70, 71, 74])) for n in range(96) if chance.random() < 0.6
    ]
    notes += line([(96 * again + n, p) for again in range(4) for n, p in verse], 0.25)
    return write(np.array(notes, NOTE))


def scale(octaves, step_s):
    up = [48 + 12 * octave + step for octave in range(octaves) for step in (0, 2, 4, 5, 7, 9, 11)]
    return write(np.array(line(enumerate((up + up[:0:-1]) * 4), step_s), NOTE))


@pytest.mark.parametrize(
    "pair",
    [(SONG, tune(2)), (blues(1), blues(2)), (blues(3), blues(4)), (scale(2, 0.2), scale(3, 0.25))],
    ids=["style", "blues", "more blues", "scales"],
)
def test_common_stock_is_no_evidence(pair):
    found = match(*pair)

    assert found is None or found.confidence < 0.5


def test_drums_match_only_note_for_note():
    loop = line(enumerate([36, 42, 38, 42] * 20), 0.25, 9)
    drums, longer = (
        write(np.array(loop, NOTE)),
        write(np.array(loop + line([(80, 49)], 0.25, 9), NOTE)),
    )

    assert match(drums, changed(drums, stretch=2)).relation is Relation.SAME_NOTES
    assert match(drums, longer) is None


def test_odd_files_can_be_compared():
    files = {name: data for name, (data, *_) in ODDITIES.items()}
    comparer = Comparer(fingerprints(song=SONG, **files))

    assert not any(comparer.match(name, "song", 0.5) for name in files)


NOTES = st.tuples(
    st.floats(0, 40) | st.floats(0, 1e4), st.floats(0, 20), st.integers(0, 127), st.integers(0, 2)
)


@given(st.lists(NOTES, min_size=1, max_size=80), st.integers(1, 4), st.floats(0.3, 3))
def test_passages_lie_within_both_pieces(rows, repeats, stretch):
    notes = np.array([(at, at + long, p, 64, part, 0, part) for at, long, p, part in rows], NOTE)
    files = write(notes), changed(medley(*[write(notes)] * repeats), stretch=stretch)

    if found := match(*files):
        ends = np.repeat([notes_in(file)["end_s"].max() for file in files], 2)
        passages = np.array(found.passages)
        assert 0 <= found.confidence <= 1
        assert (passages >= 0).all() and (passages <= ends + 0.1).all()
        assert (passages[:, ::2] <= passages[:, 1::2]).all()
