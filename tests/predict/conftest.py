import pytest

from midikg.predict.space import Space
from tests.predict.pieces import lift
from tests.songs import STYLES, song


@pytest.fixture(scope="session")
def styled():
    """A graph of 14 pieces in each of five styles, and the style of each."""
    styles = [style for style in STYLES for _ in range(14)]
    graph = lift(*(song(style, seed) for seed, style in enumerate(styles)))
    return graph, {piece: (style,) for piece, style in zip(graph.pieces, styles, strict=True)}


@pytest.fixture(scope="session")
def space(styled):
    return Space.fit(styled[0], workers=1)


@pytest.fixture(scope="session")
def features(styled, space):
    return space.features(styled[0])
