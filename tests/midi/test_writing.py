import io

import mido
import pytest
from hypothesis import given

from midikg.midi.score import read
from midikg.midi.writer import encode, extract_parts, repair
from tests.midi.smf import ODDITIES, ONE_NOTE, TWO_NOTES, meta, midi_files, smf


def heard(score, part=None):
    notes = score.notes
    columns = (
        notes.onset_s,
        notes.end_s,
        notes.pitch,
        notes.velocity,
        notes.channel,
        notes.program,
    )
    chosen = slice(None) if part is None else notes.part == part
    return list(zip(*(column[chosen].tolist() for column in columns), strict=True))


@given(midi_files)
def test_events_give_back_the_bytes(data):
    assert encode(read(data).file) == data


@pytest.mark.parametrize("name", ODDITIES)
def test_mido_accepts_a_repaired_file_and_the_music_is_the_same(name):
    score = read(ODDITIES[name][0])

    repaired = repair(score)

    assert len(mido.MidiFile(file=io.BytesIO(repaired)).tracks) == score.track_count
    assert heard(read(repaired)) == heard(score)


@pytest.mark.parametrize("file_format", [1, 2])
def test_an_extracted_part_sounds_as_it_did_in_the_piece(file_format):
    conductor = meta(0x51, b"\x0f\x42\x40") + "00 c128 00 b1075a 00 b00720"
    score = read(smf(conductor, TWO_NOTES, TWO_NOTES + ONE_NOTE, file_format=file_format))
    assert [(part.track, part.channel) for part in score.parts] == [(1, 0), (2, 0), (2, 1)]

    data = extract_parts(score, score.parts[2:])

    assert heard(read(data, strict=True)) == heard(score, part=2)
    messages = [m for track in mido.MidiFile(file=io.BytesIO(data)).tracks for m in track]
    assert [(m.channel, m.value) for m in messages if m.type == "control_change"] == [(1, 90)]


def test_extracting_no_part_gives_a_silent_file():
    assert heard(read(extract_parts(read(smf(TWO_NOTES)), []), strict=True)) == []
