import csv
import json

import mido
import pytest
from typer.testing import CliRunner

from midikg.cli.roles import app
from midikg.errors import InputError
from midikg.predict.roles.descriptors import DESCRIPTORS
from tests.predict.roles.bands import band, midi_bytes

BAND = band(99)


def roles(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture
def song(tmp_path):
    (tmp_path / "song.mid").write_bytes(midi_bytes(*BAND.values(), [(4, 72, 30, 1)]))
    return tmp_path / "song.mid"


def test_csv_lists_every_part_however_unsure(song):
    rows = rows_of(roles(song, "--format", "csv").stdout)
    assert list(rows[0]) == ["path", "track", "channel", "role", "confidence"]
    assert [row["role"] for row in rows[:5]] == list(BAND)
    assert (rows[5]["track"], rows[5]["channel"]) == ("5", "4")
    assert float(rows[5]["confidence"]) < 0.2


def test_a_bad_file_fails_the_command_but_not_the_batch(song):
    song.with_name("bad.mid").write_text("not music")
    result = roles(song.parent, "--format", "json")
    assert result.exit_code == 1
    assert [json.loads(line)["path"] for line in result.stdout.splitlines()] == ["song.mid"] * 6


def test_extract_writes_a_file_that_mido_reads(song, tmp_path):
    roles(song, "--extract", "bass", "-o", tmp_path / "bass.mid")
    assert {m.channel for m in mido.MidiFile(tmp_path / "bass.mid") if m.type == "note_on"} == {2}


def test_descriptors_are_exported_as_a_table(song, tmp_path):
    roles(song, "--descriptors", "--raw", "-o", tmp_path / "out.csv")
    rows = rows_of((tmp_path / "out.csv").read_text())
    assert list(rows[0]) == ["path", "track", "channel", *DESCRIPTORS]
    assert [float(row["notes"]) for row in rows] == [*map(len, BAND.values()), 1]


def test_a_users_model_is_trained_used_and_tested(song, band_table, tmp_path):
    model = tmp_path / "mine.model"
    roles("--train", band_table, "--method", "knn", "--descriptor-set", "TI+P", "-o", model)
    rows = rows_of(roles(song, "--model", model, "--format", "csv").stdout)
    assert [row["role"] for row in rows[:5]] == list(BAND)
    tested = json.loads(
        roles("--evaluate", band_table, "--model", model, "--format", "json").stdout
    )
    assert tested["confusion"]["bass"]["bass"] == 12


def test_evaluation_prints_a_confusion_matrix(band_table):
    lines = roles("--evaluate", band_table, "--method", "mlp").stdout.splitlines()
    assert lines[0] == "60 labelled parts in 12 files"
    assert lines[-1].split() == ["drums", "0", "0", "0", "0", "0", "12", "1.0000"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a MIDI file"),
        ("song.mid --extract melody", "add -o"),
        ("song.mid --extract melody -o song.mid", "also an input"),
        ("song.mid song.mid --extract melody -o out.mid", "one MIDI file at a time"),
        ("song.mid --extract tune -o out.mid", "not a role"),
        ("song.mid --notes-only", "goes with --train, --evaluate"),
        ("song.mid --model song.mid", "as a role model"),
        ("--evaluate t.csv --descriptor-set TI", "mlp or knn"),
    ],
)
def test_misuse_is_refused_with_the_remedy(song, monkeypatch, arguments, message):
    monkeypatch.chdir(song.parent)
    with pytest.raises(InputError, match=message):
        roles(*arguments.split())
