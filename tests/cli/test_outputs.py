"""No output replaces an input, and a review table keeps what its user added."""

import os
import shutil

import openpyxl
import pytest
from typer.testing import CliRunner

from midikg import InputError, Project, write_rdf
from midikg.cli.main import app
from midikg.io.tables import read_table
from tests.songs import song

CATALOGUE = """@prefix : <http://example.org/> .
:846 a :Work ; :title "Prelude and Fugue in C major, BWV 846" ; :by "Johann Sebastian Bach" .
"""
MAPPING = """source = "c.ttl"
class = "<http://example.org/Work>"
[fields]
title = "<http://example.org/title>"
composer = "<http://example.org/by>"
"""
WORKS = 'iri,title,composer\nhttp://example.org/w,"Prelude and Fugue, BWV 846",J. S. Bach\n'
BACH = "Bach BWV 846 Prelude and Fugue.mid"


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    (folder / "midi").mkdir()
    for seed, name in enumerate((BACH, "a.mid")):
        (folder / "midi" / name).write_bytes(song(seed=seed, bars=2))
    texts = {"c.ttl": CATALOGUE, "c.toml": MAPPING, "works.tsv": WORKS, "other.tsv": WORKS}
    texts |= {"labels.txt": "path,mood\na.mid,calm\n", "g.nt": "", "answers.tsv": "source,target\n"}
    texts |= {"labels.csv": "path,form\na.mid,air\n", "roles.csv": "path,track,channel,role\n"}
    for name, text in texts.items():
        (folder / name).write_text(text)
    write_rdf(folder / "midi/a.mid", folder / "a.ttl")
    project = Project(folder / "p")
    project.add(folder / "midi", labels=[folder / "labels.txt", folder / "labels.csv"])
    project.link(folder / "c.toml", folder / "works.tsv")
    return folder


@pytest.fixture
def folder(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "copy"))
    os.link("other.tsv", "hard.tsv")
    os.link("midi/a.mid", "hard.ttl")
    (tmp_path / "copy/soft.txt").symlink_to("g.nt")
    return tmp_path / "copy"


@pytest.mark.parametrize(
    "line",
    [
        "link p c.toml -o c.ttl",
        "link p -o c.ttl",
        "link p other.tsv -o hard.tsv",
        "link p other.tsv --review ./other.tsv",
        "link p -o works.tsv",
        "link p -o answers.tsv --reference answers.tsv",
        "link p -o new.tsv --review midi/../new.tsv",
        "match other.tsv c.toml -o c.ttl",
        "match other.tsv works.tsv -o hard.tsv",
        "export p -o c.ttl",
        "export p -o p/data/all.ttl",
        "table p -o labels.csv",
        "table p -o works.tsv",
        "embed p -o labels.txt",
        "embed p --edges new.txt -o new.txt",
        "embed g.nt -o soft.txt",
        "save-model p -o midi/a.mid",
        "save-model p -o p/midikg.json",
        "evaluate p --target mood --report labels.csv",
        "to-rdf midi/a.mid -o hard.ttl",
        "to-midi a.ttl -o a.ttl",
        "roles midi --descriptors -o midi/a.mid",
        "roles midi/a.mid --extract bass -o hard.ttl",
        "roles --train roles.csv -o midi/a.mid",
        "roles --train roles.csv -o roles.csv",
        "ontology -o p/data/terms.ttl",
    ],
)
def test_no_output_replaces_an_input_or_another_output(folder, line):
    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(InputError, match=r"also an input|two outputs|own data"):
        run(line)
    assert contents() == before


@pytest.mark.parametrize("line", ["export p -o midi/all.ttl", "to-rdf midi -o midi/all.ttl"])
def test_an_earlier_output_is_replaced(folder, line):
    assert run(line).exit_code == run(line).exit_code == 0


@pytest.mark.parametrize("line", ["link p", "match other.tsv works.tsv"])
def test_a_review_workbook_keeps_its_users_sheets_columns_rows_and_notes(folder, line):
    run(f"{line} --review mine.xlsx")
    book = openpyxl.load_workbook("mine.xlsx")
    sheet = book.active
    sheet["A2"], sheet["H2"], sheet["M1"], sheet["M2"] = "yes", "sure", "Checked by", "Ann"
    sheet.append({"H": "To do: ask about the rest"})
    book.create_sheet("Mine", 0)["A1"] = "=1+1"
    book.save("mine.xlsx")

    run(f"{line} --review mine.xlsx")

    first, *_, last = read_table("mine.xlsx", expect=["decision"]).rows
    kept = [first[name] for name in ("decision", "note", "checked by", "history")]
    assert kept == ["accept", "sure", "Ann", "accept"]
    assert last["note"] == "To do: ask about the rest"
    assert openpyxl.load_workbook("mine.xlsx")["Mine"]["A1"].value == "=1+1"


def test_a_tables_encoding_can_be_named_and_other_files_are_counted(folder):
    (folder / "cz.csv").write_bytes("path,composer\na.mid,Dvořák\n".encode("cp1250"))
    (folder / "midi/notes.txt").touch()
    with pytest.raises(InputError, match="--table-encoding cp1250"):
        run("add p --labels cz.csv")
    done = run("add p midi --labels cz.csv --table-encoding cp1250")
    assert "Passed over 1 file that is not MIDI: 1 .txt" in done.stderr
    assert Project("p").query("ASK { ?p mk:composer/rdfs:label 'Dvořák' }").askAnswer
