import pytest

from midikg.predict.embedding import PieceEmbedding
from tests.predict.pieces import packed
from tests.songs import STYLES, song


@pytest.fixture(scope="session")
def new():
    """One piece of each style that the embedding has not seen."""
    return packed(*(song(style, 1000) for style in STYLES))


@pytest.fixture(scope="session")
def embedding(styled):
    return PieceEmbedding.fit(styled[0])


@pytest.fixture(scope="session")
def features(styled, embedding, new):
    return embedding.features(styled[0] | new)
