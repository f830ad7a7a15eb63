"""A file of the project that was cut short."""

import shutil
from pathlib import Path

import pytest

from midikg import Project, ProjectError


def use_everything(project, out):
    project.export(out, layers="all")
    project.query("ASK { ?s ?p ?o }")
    project.explain("waltz/0.mid")
    project.similar("waltz/0.mid")
    return project.predictions(), project.collection().pieces


CUT = {
    "sources": lambda it: it.shards[0].sources,
    "labels": lambda it: it.labels,
    "paths": lambda it: it.files,
    "summary": lambda it: it.shards[0].analyses["summary"].file,
    "edges": lambda it: it.shards[0].analyses["edges"].file,
    "vectors": lambda it: it.embedding.file,
    "model": lambda it: it.models["genre"].file,
    "predictions": lambda it: it.claims["model/genre"].file,
    "triples": lambda it: it.index.sections["stated/facts"].file,
    "store": lambda it: it.index.store,
}


@pytest.mark.parametrize("kind", CUT)
def test_a_truncated_file_is_named_with_a_remedy_that_works(project, built, tmp_path, kind):
    name = CUT[kind](project.collection().manifest)
    path = Path(project.folder, "data", name)
    path = max(path.iterdir(), key=lambda it: it.stat().st_size) if path.is_dir() else path
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    is_derived = kind not in ("sources", "labels", "paths")
    with pytest.raises(ProjectError, match=f"{name} is damaged.*{'build` again' * is_derived}"):
        use_everything(Project(project.folder), tmp_path / "out.nt")
    if is_derived:
        project.build(built / "midi", labels=built / "labels.csv")
        expected = use_everything(Project(built / "music.kg"), tmp_path / "out.nt")
        assert use_everything(project, tmp_path / "out.nt") == expected


def test_a_truncated_state_is_named_and_nothing_is_collected(project, tmp_path):
    [state] = Path(project.folder, "data").glob("*.state")
    shutil.copy(state, tmp_path / "backup")
    state.write_bytes(state.read_bytes()[:100])
    for command in (project.info, project.complete):
        with pytest.raises(ProjectError, match=f"{state.name} is damaged.*backup"):
            command()
    shutil.copy(tmp_path / "backup", state)
    assert project.predictions()
