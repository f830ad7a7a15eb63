import hashlib
import json

import pytest
import rdflib
from typer.testing import CliRunner

from midikg.cli.files import app
from midikg.convert import to_rdf
from midikg.errors import InputError
from tests.midi.graphs import MIDI, MK, event, piece
from tests.midi.smf import ODDITIES, meta, smf

GOOD, DAMAGED = ODDITIES["plain"][0], ODDITIES["no end"][0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name, data in {"good.mid": GOOD, "damaged.MID": DAMAGED, "page.mid": b"<html>"}.items():
        (tmp_path / "in" / name).write_bytes(data)
    return tmp_path


def midikg(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def test_inspect_reports_every_readable_file_and_fails_for_the_others():
    result = midikg("inspect in/page.mid in/good.mid missing.mid in/damaged.MID --format json")

    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(r["path"], r["notes"], r["duration_s"], r["warnings"]) for r in rows] == [
        ("in/good.mid", 3, 1.0, []),
        ("in/damaged.MID", 2, 1.0, ["no-end-of-track"]),
    ]
    assert result.exit_code == 1
    assert "page.mid: it is not a Standard MIDI File" in result.stderr
    assert "missing.mid" in result.stderr


def test_strict_turns_a_warning_into_a_refusal(folder):
    assert midikg("inspect in/damaged.MID").exit_code == 0
    assert midikg("inspect in/damaged.MID --strict").exit_code == 1
    assert midikg("to-rdf in/damaged.MID --strict -o out.ttl").exit_code == 1
    assert not (folder / "out.ttl").exists()


def test_the_report_shows_parts_and_text_in_the_given_encoding(folder):
    (folder / "a.mid").write_bytes(smf(meta(3, "Вальс\x1b[2J".encode("koi8_r")) + "00 993c40"))

    report = midikg("inspect a.mid --encoding koi8-r").stdout

    assert "Вальс" in report and "Drums" in report and "unclosed-note" in report
    assert "\x1b" not in report


def test_one_file_goes_to_rdf_and_back(folder):
    assert "no-end-of-track" in midikg("to-rdf in/damaged.MID -o a.ttl").stderr
    assert midikg("to-midi a.ttl -o back.mid").exit_code == 0
    assert (folder / "back.mid").read_bytes() == DAMAGED


def test_a_folder_goes_to_rdf_and_back_despite_a_bad_file(folder):
    assert midikg("to-rdf in -o all.nt").exit_code == 1

    with pytest.raises(InputError, match="2 pieces"):
        midikg("to-midi all.nt -o one.mid")
    midikg("to-midi all.nt -o out")

    assert {path.name: path.read_bytes() for path in (folder / "out").iterdir()} == {
        hashlib.md5(data).hexdigest() + ".mid": data for data in (GOOD, DAMAGED)
    }


def test_the_graph_says_which_file_each_piece_came_from(folder):
    (folder / "in" / "deep").mkdir()
    (folder / "in" / "deep" / "copy.mid").write_bytes(GOOD)

    midikg(f"to-rdf in {folder}/in/good.mid -o all.ttl")

    graph = rdflib.Graph().parse("all.ttl")
    assert set(map(str, graph.objects(piece(GOOD), MK.path))) == {"good.mid", "deep/copy.mid"}


def test_a_faulty_piece_does_not_stop_the_others(folder):
    graph = to_rdf(GOOD) + to_rdf(DAMAGED)
    graph.remove((event(DAMAGED, 0), MIDI.velocity, None))
    graph.serialize("two.ttl")

    result = midikg("to-midi two.ttl -o out")

    assert (result.exit_code, "has no midi:velocity" in result.stderr) == (1, True)
    assert [path.read_bytes() for path in (folder / "out").iterdir()] == [GOOD]
