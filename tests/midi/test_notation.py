import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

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


def played(name, data):
    """Each note's pitch, onset and length in beats."""
    score = read(notation_to_midi(name, data)[0][1], strict=True)
    notes, beat = score.notes, score.ticks_per_beat
    times = (
        (notes.onset_tick / beat).round(2),
        ((notes.end_tick - notes.onset_tick) / beat).round(2),
    )
    return list(zip(notes.pitch.tolist(), *(each.tolist() for each in times), strict=True))


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ("G ^G A G | G _B A B | G4", "67 68 69 68 67 70 69 70 67"),
        ("[^CE] C c =C | ^F4- | F2 F2", "61 64 61 73 60 66 65"),
        ("F [K:G] F [K:Dm] B F | [K:A dor ^c] F c", "65 66 70 65 66 73"),
        ("F4 |\nK:Bb treble-8\nB4", "65 58"),
        ('!fermata!C +trill+D "Am7"HE {ga}~F % G', "60 62 64 65"),
        ("C4 :: D4 |1 E4 :|2 F4 || G4 :", "60 60 62 64 62 65 67 67"),
        ("|: C4 |[1,2 D4 :|[3 E4", "60 62 60 62 60 64"),
        ("C4|\n\nA fine tune, bar none\nw: a b", "60"),
    ],
)
def test_abc_pitches_follow_the_standard(music, expected):
    assert pitches("a.abc", tune(1, "A", music).encode()) == [list(map(int, expected.split()))]


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ("C [L:1/8] D E/", [(60, 0, 1), (62, 1, 0.5), (64, 1.5, 0.25)]),
        ("C4 | [M:3/4] Z2 | x D", [(60, 0, 4), (62, 11, 1)]),
        ("C>D (3:2:2 E2F", [(60, 0, 1.5), (62, 1.5, 0.5), (64, 2, 1.33), (65, 3.33, 0.67)]),
        ("[C-E]2 [CE]2", [(60, 0, 4), (64, 0, 2), (64, 2, 2)]),
        ("C4 & E2 F2", [(60, 0, 4), (64, 0, 2), (65, 2, 2)]),
        ("[V:1] C4 |\n[V:2] E4 |\nV:1\nD4", [(60, 0, 4), (64, 0, 4), (62, 4, 4)]),
    ],
)
def test_abc_times_follow_the_standard(music, expected):
    assert played("a.abc", tune(1, "A", music).encode()) == expected


def test_an_abc_header_orders_the_parts_and_sets_tempo_and_sound():
    text = "X:1\nT:Bourr\\'ee\nM:6/8\nQ:3/8=60\nP:A2B\n%%MIDI program 73\nK:Em\nP:A\nF3|\nP:B\nG3|"
    score = read(notation_to_midi("a.abc", text.encode())[0][1])
    assert (score.title, score.notes.pitch.tolist()) == ("Bourrée", [66, 66, 67])
    assert (round(score.duration_s, 3), score.parts[0].programs) == (3, (73,))
    assert (score.time_signatures, score.key_signatures) == ([(0, 6, 8)], [(0, 1, True)])


@pytest.mark.parametrize("music", ["C ^/D", "[CE", "C/0", "[K:perc] C", "c'''''''"])
def test_abc_that_cannot_be_played_is_refused_with_its_line(music):
    with pytest.raises(InputError, match=r"cannot be played: .+ in "):
        notation_to_midi("a.abc", tune(1, "A", music).encode())


@given(st.text("CDcz^_=,'/0123|:[]()<>-&{}!\"\nKMLQVP ", max_size=30))
def test_any_abc_is_played_or_refused(music):
    with suppress(InputError):
        read(notation_to_midi("a.abc", tune(1, "A", "C" + music).encode())[0][1])


def score(*parts):
    """Each part is what the list of parts says of it, and then its bars."""
    listed = "".join(f'<score-part id="P{n}">{p[0]}</score-part>' for n, p in enumerate(parts))
    music = "".join(
        f'<part id="P{n}">'
        + "".join(
            f"<measure><attributes><divisions>1</divisions></attributes>{b}</measure>" for b in bars
        )
        + "</part>"
        for n, (_, *bars) in enumerate(parts)
    )
    return f"<score-partwise><part-list>{listed}</part-list>{music}</score-partwise>".encode()


def note(step, more=""):
    pitch = f"<pitch><step>{step}</step><octave>4</octave></pitch>" if step else "<unpitched/>"
    return f"<note>{more}{pitch}<duration>4</duration></note>"


def sound(name, tag, number):
    return f'<midi-instrument id="{name}"><midi-{tag}>{number}</midi-{tag}></midi-instrument>'


def test_each_note_of_a_drum_set_has_its_own_drum():
    kit = sound("a", "unpitched", 37) + sound("b", "unpitched", 43) + sound("c", "unpitched", 39)
    hits = [note("", f'<instrument id="{name}"/>') for name in "abcb"]
    notes = read(notation_to_midi("a.xml", score((kit, *hits)))[0][1]).notes
    assert (notes.pitch.tolist(), notes.is_drum.all()) == ([36, 42, 38, 42], True)
    with pytest.raises(InputError, match="which drum"):
        notation_to_midi("a.xml", score(("<part-name>Things</part-name>", note(""))))


def test_a_score_ends_with_its_last_note_at_its_sounding_tempo():
    mark = "<metronome><beat-unit>half</beat-unit><per-minute>c. 30</per-minute></metronome>"
    tempo = f'<direction><direction-type>{mark}</direction-type><sound tempo="60"/></direction>'
    assert read(notation_to_midi("a.xml", score(("", tempo + note("C"))))[0][1]).duration_s == 4


def test_all_parts_follow_the_repeat_that_one_part_shows():
    repeat = '<barline location="right"><repeat direction="backward"/></barline>'
    data = score(("", note("C") + repeat, note("D")), ("", note("E"), note("F")))
    assert pitches("a.xml", data) == [[60, 64, 60, 64, 62, 65]]


def test_cue_notes_are_silent_and_a_tie_holds_one_note_of_a_chord():
    start, stop = (f'<tie type="{kind}"/>' for kind in ("start", "stop"))
    bars = note("C", start) + note("E", "<chord/>"), note("C", stop) + note("E", "<chord/>")
    data = score(("", note("A", "<cue/>"), *bars))
    assert played("a.xml", data) == [(60, 4, 8), (64, 4, 4), (64, 8, 4)]


def test_each_of_many_parts_keeps_its_program():
    data = score(*((sound("a", "program", n + 1), note("C")) for n in range(18)))
    parts = read(notation_to_midi("a.xml", data)[0][1]).parts
    assert [(part.programs, part.is_drum) for part in parts] == [((n,), False) for n in range(18)]


def test_kern_sections_are_played_as_listed():
    text = "**kern\n*>[A,B,A,C]\n*>A\n=1\n1c\n*>B\n=2\n1d\n=3:|!\n*>C\n1e\n==\n*-\n"
    assert pitches("a.krn", text.encode()) == [[60, 62, 60, 64]]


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
