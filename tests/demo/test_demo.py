import csv
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from midikg import InputError, Project, validate
from midikg.cli.main import app
from midikg.demo.corpus import demo_works
from midikg.demo.run import run_demo
from midikg.demo.scoring import marks, tally
from midikg.demo.staging import staged_files
from midikg.midi.score import read
from midikg.server.pages.editor import EXAMPLES
from tests.steps.test_table import rows_of

FILES = staged_files(demo_works())


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder and the output of the command."""
    folder = tmp_path_factory.mktemp("demo") / "my demo"
    result = CliRunner().invoke(app, ["demo", str(folder), "--workers", "1"])
    assert result.exit_code == 0, result.exception
    return folder, [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_a_folder_without_labels_becomes_a_catalogue_by_every_source(demo):
    folder, lines = demo
    project = Project(folder / "no-labels.kg")
    rows = rows_of(project)

    assert len({it.work for it in FILES}) == 75
    assert len(rows) == len(FILES)
    assert not project.collection().labels
    sources = {row["composer_source"] for row in rows.values()} - {None}
    assert sources == {"text", "name", "linked", "version", "predicted"}
    for field in ("title", "composer"):
        found = tally(list(marks(FILES, rows)), field)
        assert found.right + found.wrong == sum(bool(row[field]) for row in rows.values())
        assert found.right > len(FILES) / 2
        assert any(it.startswith(f"{field} 83 {found.right} {found.wrong} ") for it in lines)
    assert f"midikg serve '{folder / 'music.kg'}' --review" in lines
    assert validate(folder / "music.kg").conforms


def test_the_score_counts_a_wrong_value_and_no_label():
    file = replace(FILES[0], sequencer="")
    row = {"title": file.work.title.upper(), "composer": "J.S. Bach|Byrd", "sequencer": "Sor"}
    row |= {"genre": "chorale", "genre_source": "stated"}

    marked = {it.field: it.is_right for it in marks([file], {file.path: row})}

    assert marked == {"title": True, "composer": False, "sequencer": False}


def test_a_bare_file_gives_nothing_away(demo):
    bare = [it for it in FILES if it.path.startswith("unknown/")]
    assert len(bare) == 23
    assert not [it for it in bare if read((demo[0] / "midi" / it.path).read_bytes()).texts]


def test_the_cookbook_finds_bachs_pieces_by_his_doremus_iri(demo):
    [example] = (it for it in EXAMPLES if "DOREMUS IRI" in it.title)

    found = {str(row.path) for row in Project(demo[0] / "music.kg").query(example.query)}

    assert len(found) > 5
    assert found <= {it.path for it in FILES if it.work.composer == "Johann Sebastian Bach"}


def test_every_example_query_finds_something(demo):
    project = Project(demo[0] / "music.kg")
    assert [it.title for it in EXAMPLES if not project.query(it.query)] == []
    assert len(project.query((demo[0] / "query.rq").read_text())) > 3


def test_a_rerun_keeps_the_users_files(demo):
    folder, _ = demo
    with (folder / "truth.csv").open("a", newline="") as stream:
        csv.writer(stream).writerow(["mine"])

    again = run_demo(folder, workers=1)

    assert again.unlabelled.report.unchanged
    assert again.labelled.report.unchanged
    assert (folder / "truth.csv").read_text("utf-8").endswith("mine\n")


def test_a_folder_of_the_users_is_refused_and_left_alone(tmp_path):
    (tmp_path / "labels.csv").write_text("mine")

    with pytest.raises(InputError, match="did not make it"):
        run_demo(tmp_path)

    assert [path.name for path in tmp_path.iterdir()] == ["labels.csv"]
