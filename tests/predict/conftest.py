import pytest

from midikg.predict.space import Space


@pytest.fixture(scope="session")
def space(styled):
    return Space.fit(styled[0], workers=1)


@pytest.fixture(scope="session")
def features(styled, space):
    return space.features(styled[0])
