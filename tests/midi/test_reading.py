import io
import os
import subprocess
import sys
from collections import defaultdict, deque
from pathlib import Path

import mido
import numpy as np
import pytest
from hypothesis import given

from midikg.analysis.harmony.reading import read_harmony
from midikg.errors import InputError, LimitError
from midikg.midi import events, names
from midikg.midi.score import read
from tests.midi.smf import END, ODDITIES, ONE_NOTE, TWO_NOTES, chunk, header, meta, midi_files, smf
from tests.songs import song


def spans(score):
    return list(zip(score.notes.onset_s.tolist(), score.notes.end_s.tolist(), strict=True))


@pytest.mark.parametrize("name", ODDITIES)
def test_odd_files_give_their_notes_duration_and_warnings(name):
    data, notes, duration_s, warnings = ODDITIES[name]

    score = read(data)

    assert len(score.notes) == notes
    assert score.duration_s == pytest.approx(duration_s)
    assert {warning.name for warning in score.warnings} == set(warnings.split())


@pytest.mark.parametrize("name", ODDITIES)
def test_strict_refuses_exactly_the_files_with_warnings(name):
    data, notes, _, warnings = ODDITIES[name]
    if warnings:
        with pytest.raises(InputError, match=warnings.split()[0]):
            read(data, strict=True)
    else:
        assert len(read(data, strict=True).notes) == notes


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>The MThd chunk comes first.</html>", "not a Standard MIDI File"),
        (b"SMF2CLIP" + bytes(20), "MIDI 2.0"),
        (header(1)[:11], "ends inside"),
        (header(1), "no track"),
        (smf(TWO_NOTES, division=0), "division"),
        (smf(TWO_NOTES, division=0xE700), "division"),
    ],
)
def test_what_is_not_playable_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_files_past_a_limit_are_refused():
    with pytest.raises(LimitError, match="MiB"):
        read(smf(TWO_NOTES) + bytes(events.MAX_FILE_BYTES))
    with pytest.raises(LimitError, match="events"):
        read(header(1) + chunk(b"\0\xd0\0" + bytes(2 * events.MAX_EVENTS)))
    with pytest.raises(LimitError, match="tracks"):
        read(header(1) + chunk(END) * (events.MAX_TRACKS + 1))


def test_many_wrong_lengths_do_not_each_search_the_whole_file():
    # Searching afresh for every track would read 600 GB.
    data = header(60_000) + chunk(END, error=2**31) * 60_000 + bytes(10**7)

    assert read(data).track_count == 60_000


def test_overlapping_notes_pair_first_in_first_out():
    assert spans(read(smf("00 903c64 8360 903c32 8360 803c40 8360 903c00"))) == [(0, 1), (0.5, 1.5)]


def test_an_unclosed_note_ends_with_its_own_track():
    score = read(smf("00 903c64 8360 b00700", "00 903c64 8740 803c40 8360 803c40"))

    assert spans(score) == [(0, 0.5), (0, 1)]


def test_programs_belong_to_the_channel_whichever_track_sets_them():
    playing = "00 923c64 8360 823c40 00 923e64 00 c249 00 924064 00 934064"

    score = read(smf(playing, "00 c228"))

    assert score.notes.program.tolist() == [40, 40, 73, 0]
    assert [(p.track, p.channel, p.note_count, p.programs) for p in score.parts] == [
        (0, 2, 3, (40, 73)),
        (0, 3, 1, (0,)),
    ]


def test_tempo_comes_from_every_track_and_changes_within_a_note():
    score = read(smf("00 903c64 8b20 803c40", "8360 ff51030f4240 8360 ff510303d090"))

    assert score.tempos == [(480, 1_000_000), (960, 250_000)]
    assert spans(score) == [(0, 1.75)]


def test_only_valid_signatures_are_interpreted():
    valid = meta(0x58, b"\6\3\x18\x08") + meta(0x59, b"\xfe\1")
    score = read(smf(meta(0x58, b"\3\2") + meta(0x59, b"\x09\0"), valid))

    assert score.time_signatures == [(0, 6, 8)]
    assert score.key_signatures == [(0, -2, True)]


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1251", ["Вальс цветов из балета Щелкунчик", "Piano", "и"]),
        ("koi8-r", ["Подмосковные вечера"]),
        ("cp1250", ["Antonín Dvořák", "Příliš žluťoučký kůň"]),
        ("cp1253", ["Τα παιδιά του Πειραιά"]),
        ("cp932", ["ほんとはこんなにきこえるのに", "千本桜", "Ｐｉａｎｏ"]),
        ("gbk", ["月亮代表我的心", "茉莉花"]),
        ("cp949", ["아리랑 고개로 넘어간다"]),
        ("cp1252", ["La vita è bella", "più", "rò"]),
        ("cp1252", ["Copyright © 1997 by Jim"]),
        ("cp1252", ["Prélude à l’après-midi", "Sørensen"]),
    ],
)
def test_a_files_texts_together_show_their_encoding(encoding, texts):
    data = smf("".join(meta(1, text.encode(encoding)) for text in texts))
    assert list(read(data).texts) == texts


def test_utf8_added_to_older_text_is_read_and_a_given_encoding_wins():
    mixed = smf(meta(1, "© Fauré".encode("cp1252")) + meta(1, "né ♪".encode()))
    russian = smf(meta(3, "Да".encode("cp1251")))
    assert read(mixed).texts == ("© Fauré", "né ♪")
    assert read(russian, encoding="cp1251").title == "Да"
    for wrong in ("klingon", "hex"):
        with pytest.raises(InputError, match="encoding"):
            read(russian, encoding=wrong)


def test_an_instruments_name_is_not_the_title():
    assert read(smf(meta(3, b"Song"), meta(3, b"Flute") + ONE_NOTE)).title == "Song"
    assert read(smf(meta(3, b"Flute") + TWO_NOTES, ONE_NOTE)).title is None


def test_notes_and_seconds_agree_with_mido():
    file = mido.MidiFile(file=io.BytesIO(song("blues")))
    file.tracks[0][-1:] = [mido.MetaMessage("set_tempo", tempo=t, time=777) for t in (9**6, 8**6)]
    now, sounding, expected = 0.0, defaultdict(deque), []
    for message in file:
        now += message.time
        if message.type == "note_on":
            sounding[message.channel, message.note].append(now)
        elif message.type == "note_off":
            onset = sounding[message.channel, message.note].popleft()
            expected.append((message.channel, message.note, onset, now))

    score = read(file)

    notes = score.notes
    found = zip(notes.channel, notes.pitch, notes.onset_s, notes.end_s, strict=True)
    assert np.allclose(sorted(found), sorted(expected))
    assert score.duration_s == pytest.approx(file.length)


@given(midi_files)
def test_notes_are_in_order_and_belong_to_their_parts(data):
    score = read(data)
    notes = score.notes

    order = list(zip(notes.onset_tick.tolist(), notes.event.tolist(), strict=True))
    assert order == sorted(order)
    assert sorted(notes.event) == score.notes_by_track["event"].tolist()
    places = [(score.parts[part].track, score.parts[part].channel) for part in notes.part]
    assert places == list(zip(notes.track, notes.channel, strict=True))
    assert (notes.end_s <= score.duration_s).all()


def test_notes_stay_in_order_when_ticks_near_64_bits():
    late = bytes.fromhex("ffffffff7f 903c40") * 40_000 + bytes.fromhex(END)

    notes = read(header(2) + chunk(late) + chunk(ONE_NOTE + END)).notes

    assert notes.track[0] == 1
    assert (np.diff(notes.onset_tick) > 0).all()


def test_no_mutated_file_crashes_hangs_or_reads_out_of_bounds(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-m", "tests.midi.mutations", "10000"],
        env=os.environ | checked,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=600,
    )

    assert run.returncode == 0, run.stderr
    assert int(run.stdout) > 5000


@pytest.mark.parametrize(
    ("pitches", "name", "in_cloud"),
    [
        ((63, 65, 67, 68, 70, 72, 74, 75, 70, 67, 63), "Eb major", "E- major"),
        ((59, 61, 62, 64, 66, 67, 70, 71, 66, 62, 59), "B minor", "b minor"),
    ],
)
def test_the_key_comes_from_pitched_notes_alone(pitches, name, in_cloud):
    tune = "".join(f"00 90{pitch:02x}40 60 80{pitch:02x}40" for pitch in pitches)
    drums = "00 992440 8f00 892440" * 20

    key = read_harmony(read(smf(meta(0x59, b"\0\0") + tune, drums))).key

    assert (str(key), key.in_music21) == (name, in_cloud)
    assert read_harmony(read(smf(drums))).key is None


def test_general_midi_names_line_up_with_their_numbers():
    assert len(set(names.PROGRAM_NAMES)) == 128
    assert (names.PROGRAM_NAMES[73], names.family_name(73)) == ("Flute", "Pipe")
    assert (names.drum_name(42), names.drum_name(81)) == ("Closed Hi-Hat", "Open Triangle")
    assert (names.note_name(0), names.note_name(69)) == ("C-1", "A4")
