"""format-1.zip was written by release 0.1.0 from nine songs of tests/songs.py. Never remake it."""

import json
import re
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


@pytest.fixture
def aged(old):
    """The project as a release with other motifs would have left it."""
    for path in Path(old.folder, "data").iterdir():
        if path.suffix in (".graph", ".space", ".model"):
            data, count = re.subn(rb"motif version \d", b"motif version 0", path.read_bytes())
            assert count == 1
            path.write_bytes(data)
        elif path.suffix == ".state":
            state = json.loads(path.read_bytes())
            state["values"]["lifter"][0] = 0
            for section in state["values"]["sections"].values():
                section["stamp"] = "of another release"
            path.write_text(json.dumps(state))
    return old


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("writable", [True, False])
def test_reading_needs_no_write_after_the_motifs_change(aged, tmp_path, writable, caplog):
    folder = Path(aged.folder)
    if not writable:
        (folder / "cache").write_text("in the way, also of a user who may write anywhere")
    before = contents(folder / "data"), contents(folder)

    assert aged.query(FACTS).askAnswer
    assert aged.export(tmp_path / "events.nt", layers="events", shards=True)["events"]
    assert "lifted again" not in caplog.text
    assert aged.similar("chant0.mid", 1)[0].path.startswith(("chant", "Byrd"))
    assert aged.explain("chant0.mid")[0].value == "Chant"
    assert all(aged.export(tmp_path / "all.nq", layers="all").values())
    assert aged.evaluate("genre", folds=2).outcomes
    assert aged.save_model(tmp_path / "model") == ["genre"]
    assert len(Project(folder).vectors().names) == 9

    assert (contents(folder / "data"), contents(folder)) == before
    assert caplog.text.count("lifted again") == (1 if writable else 2)


def test_any_write_renews_the_edges_vectors_and_models(aged, tmp_path):
    aged.vectors()
    (tmp_path / "new.mid").write_bytes(song("waltz", 8, bars=2))

    aged.decide(BYRD, "genre", "Waltz", "rejected")

    assert aged.query(FACTS).askAnswer
    assert not Path(aged.folder, "cache", "lifted").exists()
    aged.add(tmp_path / "new.mid")
    assert [p.value for p in aged.predictions() if p.path == "new.mid"] == ["Waltz"]
