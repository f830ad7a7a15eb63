import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg.midi.score import read
from midikg.text.calibration import assertable
from midikg.text.reading import read_text
from midikg.text.rights import best_notice
from midikg.text.sources import asserted_findings, read_texts
from midikg.text.spellings import one_spelling
from midikg.text.values import Finding, as_name, as_title, cut_out
from tests.worded import TITLES, karaoke, score_with


def asserted(*scores, stated=()):
    """Return what is asserted of the first file. Alone, it must meet the precision by itself."""
    readings = {str(place): read_text(score) for place, score in enumerate(scores)}
    found = asserted_findings({"text": read_texts(readings, {}, stated)}, stated, 0.85)["text"]
    return {it.field: it.value for it, is_sure in found if is_sure and it.piece == "0"}


def test_credits_are_read_across_several_tracks():
    names = "Music by", "Helen Marsh", "Sequenced by", "Peter Quill", "peter@example.org"
    notice = "Copyright (c) 1997 Quill Music - All rights reserved"

    assert asserted(score_with(*names, title='** "PAPER LANTERNS" **', notice=notice)) == {
        "title": "Paper Lanterns",
        "composer": "Helen Marsh",
        "sequencer": "Peter Quill",
        "rights": "Copyright (c) 1997 Quill Music",
        "year": "1997",
    }


def test_a_karaoke_header_gives_the_title_and_who_it_is_by():
    found = asserted(read(karaoke("Paper Lanterns", "Mira Voss")))

    assert found["title"] == "Paper Lanterns"
    assert (found.get("artist") or found["creator"]) == "Mira Voss"


@pytest.mark.parametrize(
    "name",
    ["untitled", "Acoustic Grand Piano", "Track 1", "PAPERLAN", "lantern2.mid", "Tempo Track"],
)
def test_a_default_or_cryptic_name_is_no_title(name):
    assert asserted(score_with("Bass", "Drums", title=name)) == {}


def test_a_line_that_unrelated_files_share_is_no_title():
    alone = score_with(title="Songs from the Attic")
    readings = {str(n): read_text(alone) for n in range(30)}
    unrelated = {
        key: type(it)(it.lines, it.mentions, it.name, int(key)) for key, it in readings.items()
    }

    assert asserted(alone) == {"title": "Songs from the Attic"}
    assert min(it.confidence for it in read_texts(readings, {}, [])) > 0.85
    assert max((it.confidence for it in read_texts(unrelated, {}, [])), default=0) < 0.75


def test_a_bare_by_is_no_surer_a_sequencer_for_being_repeated():
    scores = [
        score_with(title=title, text=["By Helmut Orlik"], seed=n) for n, title in enumerate(TITLES)
    ]

    assert "sequencer" not in asserted(*scores)
    credited = score_with("Sequenced by Helmut Orlik")
    assert asserted(*scores, credited, credited)["sequencer"] == "Helmut Orlik"


def test_one_person_may_be_both_composer_and_sequencer():
    found = asserted(score_with("Composed and sequenced by Helen Marsh"))

    assert (found["composer"], found["sequencer"]) == ("Helen Marsh", "Helen Marsh")


@pytest.mark.parametrize(
    ("line", "composer"),
    [
        ("by Giovanni Pierluigi da Palestrina", "Giovanni Pierluigi da Palestrina"),
        ("By Josquin des Prez (1450-1521)", "Josquin des Prez"),
        ("Guillaume de Machaut (c.1300-1377)", "Guillaume de Machaut"),
        ("Toccata in D, BWV 912", "Johann Sebastian Bach"),
    ],
)
def test_a_composer_is_one_whole_name_and_no_sequencer(line, composer):
    found = asserted(score_with(text=[line]))

    assert (found["composer"], found.get("sequencer")) == (composer, None)


@pytest.mark.parametrize(
    "line", ["Originally written and performed by The Who", "Sequenced by: Don't even ask"]
)
def test_these_name_no_sequencer(line):
    assert "sequencer" not in asserted(score_with(text=[line]))


@pytest.mark.parametrize(
    "lines", [["Words: Helen Marsh (1674-1748)"], ["Words by", "Helen Marsh (1674-1748)"]]
)
def test_the_years_of_a_life_make_no_poet_a_composer(lines):
    assert "composer" not in asserted(score_with(*lines))


def test_a_name_beside_a_famous_one_is_only_suggested():
    reading = read_text(score_with("Mozart", "Recorded by Helen Marsh"))

    found = read_texts({"0": reading}, {}, [])
    assert {it.value for it in found if it.field == "creator" and it.confidence > 0.5} == {"Mozart"}


@pytest.mark.parametrize(
    ("written", "path", "title"),
    [
        ("WAITING FOR MCGEE", "x/Waiting for McGee.mid", "Waiting for McGee"),
        ("WAITING FOR THE FERRY", "x/waiting_for_the_ferry.mid", "Waiting for the Ferry"),
        ("Waiting for the Ferry", "x/Waiting For The Ferry.mid", "Waiting for the Ferry"),
    ],
)
def test_a_title_in_capitals_takes_the_case_of_the_files_name(written, path, title):
    found = read_texts({"0": read_text(score_with(title=written))}, {"0": [path]}, [])

    assert [it.value for it in found if it.field == "title"] == [title]


def test_garbled_text_is_no_value():
    assert cut_out("Lanterns ¢ÒÆ°¶ÞÒÝ", 0, 17) == ""
    assert best_notice(["©‚ç‚Ì‚â‚Â 1997"]) is None
    assert cut_out("Hääyöaie", 0, 8) == "Hääyöaie"


def test_a_reason_quotes_the_line_without_its_address():
    reading = read_text(score_with("Sequenced by Peter Quill <peter@example.org>"))

    [found] = read_texts({"0": reading}, {}, [])
    assert found.reasons == ("the file says “Sequenced by Peter Quill <[…]>”",)


def test_a_notice_gives_no_year_where_the_labels_mean_another():
    scores = [score_with(title=title, notice="(c) 1997 Quill Music") for title in TITLES[:4]]
    of_songs = [Finding(str(n), "year", "1964", 1.0, ()) for n in (1, 2, 3)]

    assert "year" in asserted(*scores)
    assert "year" not in asserted(*scores, stated=of_songs)


@pytest.mark.parametrize(
    ("line", "notice"),
    [
        ("Chant - Copyright (c) 1994 Ann Lee.  Enjoy!", "Copyright (c) 1994 Ann Lee"),
        ("Sequence © 2001 by Ann Lee - […]", "Sequence © 2001 by Ann Lee"),
        ("ALL RIGHTS RESERVED.", "All rights reserved"),
        ("Copyright © <Year> by <Name>", None),
        ("(c) 1994 by", None),
        ("Horn (C)", None),
        ("Copyright © 1998 by NoteWorthy ArtWare, Inc.", None),
    ],
)
def test_a_notice_is_cut_from_its_line_and_a_blank_form_is_none(line, notice):
    found = best_notice([line])

    assert (found and found.text) == notice


@pytest.mark.parametrize(
    ("line", "words", "title"),
    [
        ("'Rollin' Home'", "Rollin' Home", "Rollin' Home"),
        ("Keep Rollin' by Ann", "Keep Rollin", "Keep Rollin'"),
        ("(DON'T GO) STAY IN THE USA!", "DON'T GO) STAY IN THE USA", "(Don't Go) Stay in the USA!"),
        ("Lanterns (from a film", "Lanterns (from", "Lanterns"),
        ("sonata_in_a_minor", "sonata_in_a_minor", "Sonata in A Minor"),
        ("lanterns.mid", "lanterns.mid", ""),
    ],
)
def test_a_title_keeps_its_own_signs_and_no_others(line, words, title):
    start = line.index(words)

    assert as_title(cut_out(line, start, start + len(words))) == title


def test_one_person_has_one_spelling_and_two_people_have_two():
    names = [*["Helen Marsh"] * 3, "H. Marsh", "Helen Marsch", as_name("HELEN J. MARSH")]
    others = ["Ann Lee", "Alan Lee", "A. Lee", "Jon Quill", *["Ron Quill"] * 5]

    spellings = one_spelling(names + others, joins_initials=True)
    assert {spellings[name] for name in names} == {"Helen Marsh"}
    assert all(spellings[name] == name for name in others)
    assert one_spelling(names, ["Marsh, Helen"])["Helen Marsh"] == "Marsh, Helen"


@given(st.lists(st.floats(0, 1), max_size=40), st.floats(0.6, 0.99))
def test_what_is_asserted_keeps_the_promise(confidences, precision):
    bar = assertable(confidences, precision)

    sure = [chance for chance in confidences if chance >= bar]
    assert sum(sure) >= precision * len(sure) - 1e-6
    assert all(chance >= bar for chance in confidences if chance >= precision)


@given(st.lists(st.text(st.characters(max_codepoint=255), max_size=40), max_size=6))
def test_any_text_can_be_read(names):
    found = read_texts({"0": read_text(score_with("by", *names))}, {"0": ["a.mid"]}, [])

    assert all(it.value == it.value.strip() != "" and 0 < it.confidence < 1 for it in found)
