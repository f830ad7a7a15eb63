import csv
import io
import json
import shutil

import pytest

from benchmarks.versions.made import notes_in
from midikg import InputError, Project, validate
from midikg.mappings import versions as mapping
from midikg.model.claims import Run
from midikg.model.versions import Match, Relation, Versions
from tests.analysis.versions.arranging import changed, medley, near_copy, performed, tune
from tests.commands import midikg

A, B = tune(1), tune(2)
FILES = {
    "a": A,
    "a played": performed(A, semitones=2),
    "a cut": changed(A, keep=lambda notes: notes["part"] != 1),
    "a damaged": medley(A, A)[:-9],
    "b": B,
    "medley": medley(tune(3), B, tune(4)),
    **{f"c{n}": near_copy(tune(5, 16), n) for n in range(9)},
    **{f"other{n}": tune(10 + n, 16) for n in range(9)},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("versions")
    (folder / "midi").mkdir()
    for name, data in FILES.items():
        (folder / "midi" / f"{name}.mid").write_bytes(data)
    (folder / "new.mid").write_bytes(performed(B, 3, -1))
    rows = (f"{name}.mid,{'xy'[n % 2]},{name[:5]}" for n, name in enumerate(FILES))
    (folder / "labels.csv").write_text("\n".join(["path,mood,maker", *rows]))
    project = Project(folder / "music.kg", workers=1)
    project.add(folder / "midi", labels=folder / "labels.csv")
    project.embed()
    return folder


@pytest.fixture
def project(folder, tmp_path):
    return Project(shutil.copytree(folder / "music.kg", tmp_path / "music.kg"), workers=1)


def related(project, predicate):
    query = f"SELECT ?a ?b {{ ?x {predicate} ?y . ?x mk:path ?a . ?y mk:path ?b }}"
    return {(str(a)[:-4], str(b)[:-4]) for a, b in project.query(query)}


def pairs(*groups):
    return {(a, b) for group in groups for a in group for b in group if a != b}


AS, CS = [n for n in FILES if n[0] == "a"], [n for n in FILES if n[0] == "c"]


def test_the_graph_has_versions_parts_and_groups(project):
    preferred = "SELECT ?path { [] a mk:VersionGroup ; mk:preferredVersion/mk:path ?path }"
    evidence = """SELECT ?relation ?semitones { [] mk:path "a.mid" ; mk:prediction [
        mk:value/mk:path "a played.mid" ; mk:relation ?relation ; mk:semitones ?semitones ;
        mk:passages [] ; mk:asserted true ] }"""

    assert related(project, "mk:versionOf") == pairs(AS, CS)
    assert related(project, "mk:containedIn") == {("b", "medley")}
    assert min(str(path) for [path] in project.query(preferred)) == "a.mid"
    assert [tuple(map(str, row)) for row in project.query(evidence)] == [("version", "2")]
    assert list(project.table().to_frame()["version_group"][:4]) == ["a.mid"] * 4
    assert project.info().versions == 6 + 36
    assert validate(project.folder).conforms


def test_every_version_is_listed_with_its_passages_even_if_never_compared(project):
    for name in CS:
        found = project.versions(f"{name}.mid")

        assert {it.path[:-4] for it in found} == set(CS) - {name}
        assert all(it.asserted and it.relation == "edit" and it.passages for it in found)


def test_a_file_outside_the_project_has_relatives_and_neighbours(project, folder):
    found = project.versions(folder / "new.mid")
    near = project.similar(folder / "new.mid", 3)

    assert [(it.path, it.relation, it.semitones) for it in found] == [
        ("b.mid", "version", 1),
        ("medley.mid", "whole", 1),
    ]
    assert [(it.path, it.version) for it in near[:2]] == [("b.mid", True), ("medley.mid", False)]
    assert near[0].similarity > 0.8 >= near[1].similarity > 0.5 >= near[2].similarity


def test_adding_and_removing_keep_the_groups_right(project, folder):
    best = next(it.group for it in project.version_groups() if it.path == "c0.mid")

    project.add(folder / "new.mid")
    project.remove(best, "a.mid")

    left = [name for name in CS if name != best[:-4]]
    assert related(project, "mk:versionOf") == pairs(AS[1:], left, ["b", "new"])
    assert related(project, "mk:containedIn") == {("b", "medley"), ("new", "medley")}


def test_folds_keep_shared_music_and_named_groups_together(project):
    printed = midikg("folds", project.folder, "--folds", 3, "--format", "csv").stdout
    exported = {row["path"][:-4]: row["fold"] for row in csv.DictReader(io.StringIO(printed))}
    by_maker = {row.path[:-4]: row.fold for row in project.folds(3, group="maker")}
    outcomes = project.evaluate("mood", folds=3).outcomes
    paths = project.collection().paths
    evaluated = {paths[it.piece[-32:]][0][:-4]: it.fold for it in outcomes}

    for folds in (exported, by_maker, evaluated):
        assert (folds.keys(), len(set(folds.values()))) == (FILES.keys(), 3)
        assert all(folds[a] == folds[b] for a, b in pairs(AS, CS, ["b", "medley"]))
    assert len({by_maker[f"other{n}"] for n in range(9)}) == 1
    with pytest.raises(InputError, match=r"cannot make 13 folds.* 12 groups"):
        project.folds(13)


def test_the_command_line_lists_versions_and_searches(project, folder):
    def rows(*command):
        printed = midikg(*command, "--format", "json").stdout
        return [json.loads(line) for line in printed.splitlines()]

    [whole] = rows("versions", project.folder, "b.mid")
    by_file = rows("search", project.folder, "--melody", folder / "new.mid")
    notes = project.collection().source(project.collection().piece_named("other3.mid"))
    melody = notes_in(notes)[notes_in(notes)["part"] == 0][20:32]
    typed = " ".join(map(str, melody["pitch"] + 3))
    [hit] = rows("search", project.folder, "--melody", typed, "-n", 1)

    assert len(rows("versions", project.folder)) == 13
    assert (whole["path"], whole["relation"]) == ("medley.mid", "whole")
    assert whole["passages"] == [pytest.approx([0, 64, 65, 129], abs=3)]
    assert [row["path"] for row in by_file] == ["b.mid", "medley.mid"]
    assert (hit["path"], hit["match"], hit["track"]) == ("other3.mid", "exact, -3 semitones", 0)
    assert hit["start_s"] == pytest.approx(melody["onset_s"][0], abs=0.1)
    with pytest.raises(InputError, match="give one thing to search for"):
        project.search()


def test_a_huge_group_states_each_triple_once_and_not_every_pair(monkeypatch):
    monkeypatch.setattr(mapping, "STATED_VERSIONS", 2)
    matches = tuple(Match(a, b, Relation.EDIT, 1) for a, b in ("ab", "ac", "ad", "de"))

    lines = list(
        mapping.version_lines(Versions(0.9, matches, (tuple("abcde"),)), Run("", {}, 0, ""))
    )

    assert len(lines) == len(set(lines))
    assert sum(line.split()[1].endswith("#versionOf>") for line in lines) == 2 * (1 + 2 * 3 + 1)
