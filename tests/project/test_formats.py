"""format-1.zip was written by release 0.1.0 from nine songs of tests/songs.py. Never remake it."""

import zipfile
from pathlib import Path

import pytest

from midikg import Project
from tests.songs import song

BYRD = "Byrd Pavane no. 1 in A minor.mid"
FACTS = """ASK {
    ?a mk:path "chant1.mid" ; mk:genre/rdfs:label "Chant" ; field:mood/rdfs:label "calm", "slow" .
    ?b mk:path "waltz0.mid" ; mk:genre/rdfs:label "Waltz" .
    ?c mk:path "waltz1.mid" ; mk:hasPart [ mk:trackIndex 1 ; mk:role mk:Solo ] ;
        mk:hasNoteGroup [] .
    ?d mk:encodes <http://example.org/pavane> ; mk:composer/rdfs:label "William Byrd" }"""


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path)
    return Project(tmp_path / "format-1.kg")


def test_a_format_1_project_opens_whole(old, tmp_path):
    assert (old.info().pieces, old.info().decisions) == (9, 1)
    assert old.query(FACTS).askAnswer
    assert [(p.path, p.value) for p in old.predictions()] == [
        (BYRD, "Chant"),
        ("chant0.mid", "Chant"),
    ]
    assert old.collection().source(old.collection().piece_named(BYRD)) == song("chant", 9, bars=2)
    assert old.similar("chant0.mid", 1)[0].path.startswith(("chant", "Byrd"))
    assert old.explain("chant0.mid")[0].value == "Chant"
    assert all(old.export(tmp_path / "all.nq", layers="all").values())


def test_a_format_1_project_keeps_its_facts_as_it_grows(old, tmp_path):
    (tmp_path / "new.mid").write_bytes(song("waltz", 8, bars=2))

    old.add(tmp_path / "new.mid")
    old.complete("genre")

    assert old.query(FACTS).askAnswer
    assert [p.value for p in old.predictions() if p.path == "new.mid"] == ["Waltz"]


def test_files_are_lifted_again_when_the_motifs_change(old, monkeypatch):
    monkeypatch.setattr("midikg.steps.relifting.MOTIF_VERSION", -1)
    before = old.collection().state.file_names("content")

    old.complete("genre")

    assert old.collection().state.file_names("content") != before
    assert old.query(FACTS).askAnswer
    assert len(old.predictions()) == 2
