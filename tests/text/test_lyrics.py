import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg.text.lyrics import read_lyrics, timed_lyrics
from tests.worded import VERSE, score_with

SUNG = "Paper lanterns\non the bay"


@pytest.mark.parametrize(
    ("kind", "syllables"),
    [
        ("text", ["\\Pa", "per", " lan", "terns", "/on", " the", " bay"]),
        ("lyrics", ["Pa", "per ", "lan", "terns", "\r", "on ", "the ", "bay", "\r"]),
        ("lyrics", ["Pa-", "per", "lan-", "terns\n", "on", "the", "bay"]),
        ("lyrics", ["%Am", "<Paper ", "lanterns", "%G7", "<on the ", "bay"]),
    ],
)
def test_each_way_of_writing_syllables_gives_the_same_text(kind, syllables):
    assert read_lyrics(score_with(sung=syllables, kind=kind)).text == SUNG


def test_verses_are_parted_and_headers_left_out():
    score = score_with(text=["@LENGL", "@TPaper Lanterns"], sung=VERSE)

    assert read_lyrics(score).text == f"{SUNG}\n\nDrifting away"


def test_a_line_with_an_address_is_left_out():
    score = score_with(sung=[*VERSE[:7], "/ann@", "example.org"])

    assert read_lyrics(score).text == SUNG


@pytest.mark.parametrize("kind", ["text", "lyrics", "marker"])
def test_chord_names_are_no_lyrics(kind):
    assert read_lyrics(score_with(sung=["C", "Am7", "F/G", "G7"] * 20, kind=kind)).text == ""


def test_words_with_no_marked_lines_are_broken_at_their_sentences():
    syllables = ["Pa", "per ", "lan", "terns ", "on ", "the ", "bay. "] * 8

    assert (
        read_lyrics(score_with(sung=syllables, kind="lyrics")).text.splitlines()
        == ["Paper lanterns on the bay."] * 8
    )


def test_lines_and_syllables_have_their_times_in_seconds():
    lines = timed_lyrics(score_with(sung=VERSE))

    assert [(line.start_s, line.text) for line in lines] == [
        (0.5, "Paper lanterns"),
        (2.5, "on the bay"),
        (4.0, "Drifting away"),
    ]
    assert lines[1].syllables == ((2.5, "on "), (3.0, "the "), (3.5, "bay"))


@given(st.lists(st.text("ab -/\\\r\n<%@é\0", max_size=4), max_size=30))
def test_the_timed_lines_are_those_of_the_text(syllables):
    score = score_with(sung=syllables, kind="lyrics")

    lines = [line for line in read_lyrics(score).text.split("\n") if line]
    assert [line.text for line in timed_lyrics(score)] == lines
