import io
import zipfile

import pytest

from midikg.convert import inspect
from midikg.errors import InputError, LimitError
from midikg.midi import notation
from midikg.midi.notation import notation_to_midi
from midikg.midi.score import read

pytest.importorskip("music21")

NOTES = "".join(
    f"<note><pitch><step>{step}</step><octave>4</octave></pitch><duration>1</duration></note>"
    for step in "CDEF"
)


def musicxml(*, doctype="", title="Étude", attributes="", opening=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>{doctype}
    <score-partwise version="3.1"><work><work-title>{title}</work-title></work>
    <part-list><score-part id="P"><part-name>Solo</part-name></score-part></part-list>
    <part id="P"><measure number="1">{opening}
    <attributes><divisions>1</divisions>{attributes}</attributes>{NOTES}</measure></part>
    </score-partwise>""".encode()


def mxl(score):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        container = '<container><rootfiles><rootfile full-path="a.xml"/></rootfiles></container>'
        archive.writestr("META-INF/container.xml", container)
        archive.writestr("a.xml", score)
    return stream.getvalue()


def tune(number, title, notes):
    return f"X:{number}\nT:{title}\nM:4/4\nL:1/4\nK:C\n{notes}|\n\n"


def pitches(path, data):
    return [read(midi).notes.pitch.tolist() for _, midi in notation_to_midi(path, data)]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.musicxml", musicxml()),
        ("a.MXL", mxl(musicxml())),
        ("a.krn", "!!!OTL: Étude\r\n**kern\r\n*M4/4\r\n4c\r\n4d\r\n4e\r\n4f\r\n*-\r\n".encode()),
        ("a.abc", tune(1, "Étude", "CDEF").encode("cp1252")),
    ],
    ids=["musicxml", "mxl", "kern", "abc"],
)
def test_a_score_gives_the_same_titled_midi_each_time(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)

    assert pitches(name, data) == [[60, 62, 64, 65]]
    assert notation_to_midi(name, data) == notation_to_midi(name, data)
    assert inspect(tmp_path / name).title == "Étude"


def test_a_book_of_tunes_gives_a_piece_for_each_that_plays(caplog):
    book = ("%abc\n" + tune(1, "A", "CDEF") + tune(2, "B", "") + tune(7, "C", "GABc")).encode()

    assert [path for path, _ in notation_to_midi("b.abc", book)] == ["b.abc#1", "b.abc#3"]
    assert pitches("b.abc", book) == [[60, 62, 64, 65], [67, 69, 71, 72]]
    assert "b.abc#2" in caplog.text


def test_transposing_instruments_play_at_sounding_pitch():
    clarinet = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"

    assert pitches("a.xml", musicxml(attributes=clarinet)) == [[58, 60, 62, 63]]


def test_repeats_are_played_unless_their_signs_do_not_pair():
    assert pitches("a.abc", tune(1, "A", "|:C4|D4:|E4").encode()) == [[60, 62, 60, 62, 64]]
    assert pitches("a.abc", tune(1, "A", "|:C4|D4|:E4|F4").encode()) == [[60, 62, 64, 65]]


def test_grace_notes_leave_no_note_sounding():
    [(_, midi)] = notation_to_midi("a.abc", tune(1, "A", "{g}CDEF").encode())

    assert read(midi, strict=True).notes.pitch.tolist() == [60, 62, 64, 65]


def test_external_entities_are_not_loaded(tmp_path):
    (tmp_path / "other.txt").write_text("other")
    doctype = (
        f'<!DOCTYPE score-partwise [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    )

    with pytest.raises(InputError, match="not MusicXML"):
        notation_to_midi("a.xml", musicxml(doctype=doctype, title="&x;"))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.xml", b"<rss/>"),
        ("a.mxl", b"PK\3\4"),
        ("a.krn", b"words"),
        ("a.abc", b""),
        ("a.pdf", b""),
    ],
)
def test_what_is_not_a_score_is_refused(name, data):
    with pytest.raises(InputError):
        notation_to_midi(name, data)


def test_a_compressed_score_cannot_expand_past_the_limit(monkeypatch):
    monkeypatch.setattr(notation, "MAX_NOTATION_BYTES", 10_000)

    with pytest.raises(LimitError):
        notation_to_midi("a.mxl", mxl(musicxml() + b" " * 20_000))
