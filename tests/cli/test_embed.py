import json

import pytest
from typer.testing import CliRunner

from midikg.cli.main import app
from midikg.embed.edge_lists import read_edge_list
from midikg.errors import InputError
from midikg.ontology.namespaces import PIECE
from midikg.predict.paper import network
from midikg.project import Project
from tests.songs import song


def midikg(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embed")
    (folder / "midi").mkdir()
    rows = ["path,style"]
    for style in "waltz", "chant":
        for seed in range(7):
            (folder / "midi" / f"{style}{seed}.mid").write_bytes(song(style, seed, bars=4))
            rows.append(f"{style}{seed}.mid,{style if seed else ''}")
    (folder / "labels.csv").write_text("\n".join(rows))
    Project(folder / "music.kg", workers=1).add(folder / "midi", labels=folder / "labels.csv")
    return folder / "music.kg"


@pytest.mark.parametrize("method", ["default", "paper", "DistMult"])
def test_a_projects_vectors_are_named_by_piece(project, tmp_path, method):
    options = "--method", method, "--dimensions", 8, "--epochs", 1
    said = midikg("embed", project, "-o", tmp_path / "v.kv", *options)

    keyed = pytest.importorskip("gensim.models").KeyedVectors.load(str(tmp_path / "v.kv"))
    assert keyed.index_to_key == [PIECE + piece for piece in Project(project).collection().paths]
    assert keyed.vector_size == 8
    assert ("filtered MRR" in said) == (method == "DistMult")


def test_the_papers_edge_list_is_written_and_embedded(project, tmp_path):
    edges = tmp_path / "paper.edgelist"
    midikg("embed", project, "--edges", edges, "--variant", "no-drums")
    midikg("embed", edges, "-o", tmp_path / "v.txt", "--walks", 2)

    names = read_edge_list(edges)[0]
    assert {"tempo-15", "ts-3/4", "program-73", *Project(project).collection().paths} < set(names)
    assert (
        pytest.importorskip("gensim.models")
        .KeyedVectors.load_word2vec_format(tmp_path / "v.txt")
        .index_to_key
        == names
    )


def test_the_papers_method_writes_predictions_with_their_provenance(project):
    midikg("complete", project, "--target", "style", "--method", "paper")

    found = {row.path: row.value for row in Project(project).predictions("style")}
    assert found == {"waltz0.mid": "waltz", "chant0.mid": "chant"}
    assert Project(project).query('ASK { ?run mk:model ?m FILTER CONTAINS(?m, "MIDI2vec") }')


def test_a_variant_does_not_differ_from_itself(project, monkeypatch):
    monkeypatch.setattr(network, "EPOCHS", 1)
    said = midikg("compare", project, "tempo", "tempo", "--target", "style", "--format", "json")

    found = json.loads(said)
    assert found["first_accuracy"] == found["second_accuracy"] > 0
    assert found["p_value"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "paper"], "name a file with -o"),
        (["--variant", "notes"], "add --method paper"),
        (["--include", "rdf:type"], "for RDF files"),
        (["--method", "TransE", "--walks", 3, "-o", "v.txt"], "--walks is for node2vec"),
        (["--method", "paper", "--variant", "lyrics", "-o", "v.txt"], "choose from all, notes"),
        (["--q", 0], "q must be from"),
    ],
)
def test_options_that_do_not_fit_are_refused(project, options, message):
    with pytest.raises(InputError, match=message):
        midikg("embed", project, *options)
