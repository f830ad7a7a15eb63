import numpy as np
import pytest

from midikg.embed.settings import FactorSettings, Settings
from midikg.predict.embedding import PieceEmbedding
from midikg.predict.features import unit
from tests.predict.pieces import packed, played, rearranged
from tests.songs import STYLES, song


@pytest.mark.parametrize("settings", [FactorSettings(8), Settings(16, walks=200, window=2)])
def test_a_later_piece_lies_nearest_to_its_own_style(styled, new, settings, tmp_path):
    PieceEmbedding.fit(styled[0], settings, workers=1).save(tmp_path / "embedding")

    features = PieceEmbedding.load(tmp_path / "embedding").features(styled[0] | new)

    known, later = (unit(features.vectors_of(list(graph))) for graph in (styled[0], new))
    styles = [values[0] for values in styled[1].values()]
    assert [styles[row] for row in (later @ known.T).argmax(axis=1)] == list(STYLES)
    assert later.shape == (5, settings.dimensions)


def test_a_transposed_copy_lies_nearest_to_its_original(styled, embedding):
    copy = packed(rearranged(song("waltz", 3), 2))

    [vector] = embedding.embed(list(copy.values())).astype(float)

    nearest = embedding.pieces[(unit(embedding.vectors.astype(float)) @ vector).argmax()]
    assert nearest.decode() == list(styled[0])[3]


def test_the_order_of_pieces_changes_no_vector(styled, embedding):
    again = PieceEmbedding.fit(dict(reversed(styled[0].items())))

    assert np.array_equal(again.vectors, embedding.vectors)


def test_pieces_past_the_sample_get_the_vectors_that_later_ones_would(styled, monkeypatch):
    monkeypatch.setattr("midikg.predict.embedding.MAX_SAMPLE", 30)
    made, pieces = PieceEmbedding.fit(styled[0]), list(styled[0])

    stored, anew = (
        it.features(styled[0]).vectors_of(pieces) for it in (made, made.without_pieces())
    )

    assert np.allclose(stored, anew, atol=2e-3) and stored.any(axis=1).all()


@pytest.mark.parametrize("files", [[song()], [played([])], [played([]), song()]])
def test_the_smallest_collections_get_finite_vectors(files):
    vectors = PieceEmbedding.fit(packed(*files)).vectors

    assert vectors.shape == (len(files), 256) and np.isfinite(vectors).all()
