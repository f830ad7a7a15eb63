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
    counts = old.export(tmp_path / "all.nq", layers="all")
    assert [layer for layer in counts if not counts[layer]] == ["lyrics"]


def test_a_format_1_project_keeps_its_facts_as_it_grows(old, tmp_path):
    (tmp_path / "new.mid").write_bytes(song("waltz", 8, bars=2))

    old.add(tmp_path / "new.mid")
    old.complete("genre")

    assert old.query(FACTS).askAnswer
    assert [p.value for p in old.predictions() if p.path == "new.mid"] == ["Waltz"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("writable", [True, False])
def test_reading_needs_no_write(old, tmp_path, writable, caplog):
    folder = Path(old.folder)
    if not writable:
        (folder / "cache").write_text("in the way, also of a user who may write anywhere")
    before = contents(folder / "data"), contents(folder)

    assert old.query(FACTS).askAnswer
    assert old.export(tmp_path / "events.nt", layers="events", shards=True)["events"]
    assert "made again" not in caplog.text
    assert old.similar("chant0.mid", 1)[0].path.startswith(("chant", "Byrd"))
    assert old.explain("chant0.mid")[0].value == "Chant"
    counts = old.export(tmp_path / "all.nq", layers="all")
    assert [layer for layer in counts if not counts[layer]] == ["lyrics"]
    assert old.evaluate("genre", folds=2).outcomes
    assert old.save_model(tmp_path / "model") == ["genre"]
    assert len(Project(folder).vectors().names) == 9

    assert (contents(folder / "data"), contents(folder)) == before
    assert caplog.text.count("made again") == (1 if writable else 2)


def test_any_write_renews_the_edges_vectors_and_models(old, tmp_path):
    old.vectors()
    (tmp_path / "new.mid").write_bytes(song("waltz", 8, bars=2))

    before = old.predictions(), old.links()
    old.decide(BYRD, "genre", "Waltz", "rejected")
    assert (old.predictions(), old.links()) == before
    assert old.info().format == 2

    assert old.query(FACTS).askAnswer
    assert not Path(old.folder, "cache", "lifted").exists()
    old.add(tmp_path / "new.mid")
    assert [p.value for p in old.predictions() if p.path == "new.mid"] == ["Waltz"]
