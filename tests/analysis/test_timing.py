import pytest

from midikg import inspect
from midikg.analysis.timing import find_timing
from midikg.midi.score import read
from tests.charts import POP, WALTZ, band, freely, midi


def timing_of(notes, **settings):
    return find_timing(read(midi(notes, **settings)))


def test_a_free_performance_has_neither_tempo_nor_metre():
    found = inspect(midi(freely(band(POP))[0], bpm=[(0, 120)]))

    assert (found.timing, found.tempo_bpm, found.metre) == ("free", None, None)
    assert (found.tempos_bpm, found.time_signatures) == ((120,), ("4/4",))


@pytest.mark.parametrize(("offset", "resolution"), [(0, 480), (0.37, 480), (0, 24), (0, 1000)])
def test_a_file_on_its_beat_is_sequenced_wherever_the_beat_starts(offset, resolution):
    notes = [(start + offset, *rest) for start, *rest in band(POP)]

    found = timing_of(notes, resolution=resolution)

    assert (found.kind, found.tempo_bpm, found.metre) == ("sequenced", 100, "4/4")


def test_the_beat_starts_anew_at_each_time_signature():
    notes = [(start + start // 8 * 0.107, *rest) for start, *rest in band(POP)]

    assert timing_of(notes).kind == "free"
    assert timing_of(notes, metres=[(8.107 * n, 4, 4) for n in range(14)]).kind == "sequenced"


def test_no_default_is_a_fact():
    found = timing_of(band(POP), bpm=(), metres=())

    assert (found.kind, found.tempo_bpm, found.metre) == ("sequenced", None, None)
    assert not found.tempo_classes and not found.time_signatures


def test_what_lasts_a_moment_is_neither_main_nor_listed():
    found = timing_of(band(POP), bpm=[(0, 200), (3, 90)], metres=[(0, 3, 4), (3, 4, 4)])

    assert (found.tempo_bpm, found.tempo_classes) == (90, [9])
    assert (found.metre, found.time_signatures) == ("4/4", ["4/4"])
    assert 0.98 < found.metre_share < 1


def test_shares_count_seconds_and_close_tempos_count_together():
    found = timing_of(band(POP), bpm=[(0, 180), (66, 60), (82, 61), (96, 59)])

    assert (found.tempo_bpm, found.tempo_classes) == (60, [6, 18])
    assert found.tempo_share == pytest.approx(45 / 67, abs=0.01)


@pytest.mark.parametrize(
    ("beats", "written", "metre"), [(3, 3, "3/4"), (3, 4, None), (4, 3, None), (4, 1, None)]
)
def test_a_time_signature_that_the_notes_contradict_is_no_fact(beats, written, metre):
    assert timing_of(band(WALTZ, beats), metres=[(0, written, 4)]).metre == metre


def test_too_few_notes_say_nothing():
    assert timing_of([]).kind is timing_of([(0, 1, 60, 0)]).kind is None
    assert timing_of([(0.13, 1, 60, 0), (1.51, 1, 62, 0), (2.9, 1, 64, 0)]).kind is None
