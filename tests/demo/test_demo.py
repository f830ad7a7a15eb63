import pytest
from typer.testing import CliRunner

from midikg import InputError, Project
from midikg.cli.main import app
from midikg.demo import corpus
from midikg.demo.run import run_demo
from midikg.midi.score import read
from midikg.server.pages.editor import EXAMPLES
from midikg.steps.validating import validate

PIECES = corpus.demo_pieces()
# Some chorales, one of them a minor one in triple time, and masses. They convert quickly.
SOME = PIECES[:8] + PIECES[9:10] + PIECES[13:14] + PIECES[22:32]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder and the output of the command, run on a part of its pieces."""
    folder = tmp_path_factory.mktemp("demo") / "my demo"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpus, "demo_pieces", lambda: SOME)
        result = CliRunner().invoke(app, ["demo", str(folder), "--workers", "1"])
        assert result.exit_code == 0, result.exception
        yield folder, result.stdout


def test_music21_has_every_score_and_every_fifth_is_withheld():
    assert len({piece.path for piece in PIECES}) == len({piece.score for piece in PIECES}) == 75
    assert [p.score for p in PIECES if not (corpus.corpus_folder() / p.score).is_file()] == []
    assert [piece for piece in PIECES if piece.withheld] == PIECES[4::5]


def test_every_withheld_value_is_one_that_the_labels_name():
    for target in corpus.TARGETS:
        shown = {piece.truth[target] for piece in PIECES if not piece.withheld}
        assert shown == {piece.truth[target] for piece in PIECES}


def test_it_shows_links_predictions_and_a_query(demo):
    folder, output = demo
    lines = [" ".join(line.split()) for line in output.splitlines()]
    predicted = Project(folder / "music.kg").predictions("composer")
    truth = {piece.path: piece.truth["composer"] for piece in SOME}

    link = "downloads/bwv0253.mid Ach bleib bei uns, Herr Jesu Christ, BWV 253 accepted"
    assert any(line.startswith(link) for line in lines)
    assert len(predicted) == 4
    for p in predicted:
        [row] = (line for line in lines if line.startswith(p.path))
        assert row.startswith(f"{p.path} {p.value} {p.confidence:.2f}")
        assert row.endswith(truth[p.path])
    right = sum(p.value == truth[p.path] for p in predicted)
    assert f"Composer: {right} of 4 right" in output
    assert "composer pieces linked predicted minutes" in lines
    assert f"midikg serve '{folder / 'music.kg'}'" in lines
    assert validate(folder / "music.kg").conforms


def test_the_cookbook_finds_bachs_pieces_by_his_doremus_iri(demo):
    [example] = (it for it in EXAMPLES if "DOREMUS IRI" in it.title)

    found = {str(row.path) for row in Project(demo[0] / "music.kg").query(example.query)}

    assert len(found) > 5
    assert found <= {it.path for it in SOME if it.truth["composer"] == "Johann Sebastian Bach"}


def test_nothing_but_its_music_is_known_of_a_withheld_piece(demo):
    folder, _ = demo
    query = """SELECT DISTINCT ?path { ?piece mk:path ?path
        VALUES ?layer { layer:stated layer:linked } GRAPH ?layer { ?piece ?p ?o } }"""
    known = {str(row.path) for row in Project(folder / "music.kg").query(query)}

    assert known == {piece.path for piece in SOME if not piece.withheld}
    for piece in SOME:
        texts = read((folder / "midi" / piece.path).read_bytes()).texts
        assert bool(texts) != piece.withheld


def test_a_rerun_keeps_the_users_files(demo):
    folder, _ = demo
    (folder / "notes.txt").write_text("mine")

    again = run_demo(folder, workers=1)

    assert again.report.unchanged
    assert len(again.guesses) == 8
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_folder_of_the_users_is_refused_and_left_alone(tmp_path):
    (tmp_path / "labels.csv").write_text("mine")

    with pytest.raises(InputError, match="did not make it"):
        run_demo(tmp_path)

    assert [path.name for path in tmp_path.iterdir()] == ["labels.csv"]


def test_the_query_page_has_examples_that_find_something_in_it(demo):
    project = Project(demo[0] / "music.kg")
    assert [it.title for it in EXAMPLES if not project.query(it.query)] == []
