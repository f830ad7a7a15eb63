import csv
import io
import json

import pyoxigraph as ox
import pytest

from midikg import InputError, MidikgError, Project
from tests.charts import POP, WALTZ, band, freely, midi
from tests.commands import midikg

FILES = {
    "pop.mid": midi(band(POP, shift=1)),
    "pop once.mid": midi(band("C:maj F:maj G:7 " * 8 + "C:maj G:maj A:min F:maj C:maj")),
    "relative.mid": midi(band("A:min F:maj C:maj G:maj " * 4 + WALTZ)),
    "waltz.mid": midi(band(WALTZ, 3), metres=[(0, 3, 4)], bpm=[(0, 150)]),
    "played.mid": midi(freely(band(WALTZ, 3, shift=1))[0], bpm=[(0, 120)]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("music")
    for name, data in FILES.items():
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture
def project(folder, tmp_path):
    project = Project(tmp_path / "music.kg", workers=1)
    project.add(folder)
    return project


def by_path(project, pattern):
    rows = project.query(f"SELECT ?path ?it {{ ?piece mk:path ?path ; {pattern} }}")
    return sorted(((str(path), it.toPython()) for path, it in rows), key=lambda row: row[0])


def test_the_graph_states_no_default(project):
    assert ("played.mid", "free") in by_path(project, "mk:timing ?it")
    assert by_path(project, "mk:hasTimeSignature/mk:numerator ?it")[-1] == ("waltz.mid", 3)
    assert by_path(project, "mk:hasTempoClass/mk:beatsPerMinute ?it")[-1] == ("waltz.mid", 150)
    timed = by_path(project, "mk:metre|mk:tempoBpm|mk:hasTempoClass|mk:hasTimeSignature ?it")
    assert {path for path, _ in timed} == set(FILES) - {"played.mid"}


def test_a_stated_key_overrules_the_notes_and_all_spellings_join(project, tmp_path):
    assert ("waltz.mid", "A minor") in by_path(project, "mk:key/rdfs:label ?it")
    (tmp_path / "keys.csv").write_text("path,key\nwaltz.mid,Des-Dur\npop once.mid,D-flat major\n")

    project.add(labels=tmp_path / "keys.csv")

    same = by_path(project, "mk:key ?it . ?it mk:tonic 1 ; mk:mode 'major'")
    assert [path for path, _ in same] == ["pop once.mid", "pop.mid", "waltz.mid"]
    assert len({value for _, value in same}) == 1
    agreeing = by_path(project, "midi:key ?it ; mk:key/mk:keyName ?it")
    assert ("pop.mid", "D- major") in agreeing and ("played.mid", "b- minor") in agreeing
    assert "waltz.mid" not in dict(agreeing)


def test_a_progression_is_stored_if_it_recurs_and_found_even_if_not(project):
    assert [p for p, it in by_path(project, "mk:progression ?it") if it == "I V vi IV"] == [
        "pop.mid"
    ]

    found = project.search(chords="I–V7–vi–IV")

    assert [it.path for it in found] == ["pop.mid", "pop once.mid", "relative.mid"]
    assert found[0].match == "Db:maj Ab:maj Bb:min Gb:maj in Db major, 6 times"
    assert (found[0].score, found[1].start_s, found[1].end_s) == (0.8571, 57.6, 67.2)
    assert project.search(chords="i bVI bIII bVII")[0].path == "pop.mid"
    assert project.search(chords="I bII") == []


@pytest.mark.parametrize("query", ["", "I", "I I", "C G Am F", "I VIII", "I V " * 40])
def test_a_progression_that_cannot_be_read_is_refused(project, query):
    with pytest.raises(InputError, match="I V vi IV"):
        project.search(chords=query)


def test_the_chords_layer_is_there_on_demand_and_forgets_a_removed_piece(project, tmp_path):
    query = """SELECT ?label ?numeral ?start { ?piece mk:path "pop.mid" ; mk:hasChordEvent ?first .
        ?first mk:startBeat 100.0 ; mk:nextChord ?event .
        ?event chord:chord/rdfs:label ?label ; mk:romanNumeral ?numeral ; event:time/tl:start ?start
    }"""
    with pytest.raises(MidikgError, match=r"load.*chords"):
        project.query(query)
    project.export(tmp_path / "before.nt", layers="chords")

    project.load("chords")

    assert [list(map(str, row)) for row in project.query(query)] == [["Ab:7", "V7", "62.4"]]
    (store := ox.Store()).load(path=tmp_path / "before.nt")
    assert {it.triple for it in store} == {
        it.triple for it in ox.parse(path=tmp_path / "before.nt")
    }
    project.remove("pop.mid")
    assert not list(project.query('SELECT * { ?event mk:localKey "Db major" }'))


def test_the_commands_list_chords_and_name_the_key(folder):
    (folder / "broken.txt").write_text("no music")

    listed = midikg(
        "chords", "broken.txt", "pop.mid", "--format", "csv", cwd=folder, succeeds=False
    )
    inspected = json.loads(midikg("inspect", folder / "pop.mid", "--format", "json").stdout)

    assert list(csv.reader(io.StringIO(listed.stdout)))[:2] == [
        ["path", "start_beat", "end_beat", "chord"],
        ["pop.mid", "0", "4", "Db:maj"],
    ]
    assert "broken.txt" in listed.stderr
    assert (inspected["key"], inspected["metre"], inspected["tempo_bpm"]) == (
        "Db major",
        "4/4",
        100,
    )
