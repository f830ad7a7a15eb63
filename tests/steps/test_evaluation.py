import numpy as np
import pytest
from scipy import sparse

from midikg import InputError
from midikg.embed.settings import Settings
from midikg.embed.vectors import Vectors
from midikg.predict.embedding import PieceEmbedding
from tests.commands import midikg


@pytest.fixture
def fitted(monkeypatch):
    """The settings of each embedding that is trained from now on."""
    fit, seen = PieceEmbedding.fit, []

    def watched(graph, settings, **options):
        seen.append(settings)
        return fit(graph, settings, **options)

    monkeypatch.setattr(PieceEmbedding, "fit", watched)
    return seen


def test_evaluate_uses_the_stored_vectors_only_if_they_are_what_it_would_make(project, fitted):
    project.evaluate("genre", folds=2)
    assert not fitted

    project.evaluate("genre", folds=2, seed=1)
    assert len(fitted) == 1


def test_evaluate_measures_the_settings_that_the_project_was_embedded_with(project, fitted):
    brief = Settings(dimensions=96, walks=2)
    project.embed(brief)

    project.evaluate("genre", folds=2, unseen=True)

    assert fitted == [brief] * 3


@pytest.mark.parametrize("suffix", [".txt", ".bin", ".parquet", ".vec.gz"])
def test_exported_vectors_read_back_and_are_scored(project, tmp_path, suffix):
    path, vectors = tmp_path / f"vectors{suffix}", project.vectors()
    vectors.write(path)

    assert np.array_equal(Vectors.read(path).take(vectors.names).values, vectors.values)
    assert project.evaluate("genre", folds=2, vectors=path).accuracy > 0.9


def test_only_the_given_vectors_are_scored_and_paths_may_name_them(project, tmp_path):
    paths = [paths[0] for paths in project.collection().paths.values()]
    noise = np.random.default_rng(0).normal(size=(len(paths), 2))
    lines = ["path,x,y", *(f"{path},{x},{y}" for path, (x, y) in zip(paths, noise, strict=True))]
    (path := tmp_path / "noise.csv").write_text("\n".join(lines))

    assert project.evaluate("genre", vectors=path).accuracy < 0.45

    path.write_text("\n".join(lines[:40]))
    with pytest.raises(InputError, match="labelled pieces have no vector, such as"):
        project.evaluate("genre", vectors=path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.kv", b"", "pickle"), ("a.txt", b"1 3\nx 1 y 2", "a.txt"), ("a.bin", b"1 9\nx 1", "a.bin")],
)
def test_unreadable_vectors_are_refused_with_the_cause(project, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)

    with pytest.raises(InputError, match=cause):
        project.evaluate("genre", vectors=tmp_path / name)


def test_the_matrix_opens_in_scipy_with_named_rows_and_columns(project, tmp_path):
    midikg("embed", project.folder, "--matrix", path := tmp_path / "graph.npz")

    counts, names = sparse.load_npz(path), np.load(path)

    column = names["node_labels"].tolist().index("bars of 3 beats")
    holders = counts[:, [column]].nonzero()[0]
    assert {path.split("/")[0] for path in names["paths"][holders]} == {"waltz"}
    assert set(names["label:genre"][holders]) == {"Waltz", ""}
    assert counts.shape == (len(names["pieces"]), len(names["nodes"]))


def test_an_unknown_method_is_refused_with_the_known_ones(project):
    with pytest.raises(InputError, match="no method 'papre'; use default, paper or"):
        project.evaluate("genre", method="papre")
