import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from midikg import Project
from midikg.errors import MissingExtraError
from midikg.io import services
from tests.predict.pieces import packed
from tests.servers import oxigraph_server, virtuoso_server
from tests.songs import STYLES, song, write_collection

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test that reaches torch or another extra that is not installed is skipped."""
    try:
        return (yield)
    except MissingExtraError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora; tests that need it are skipped without one."""
    folder = os.environ.get("MIDIKG_DATA")
    if not folder:
        pytest.skip("set MIDIKG_DATA to run corpus tests")
    return Path(folder)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A folder with `midi/`, `labels.csv` and the project `music.kg` built from them. Read only."""
    folder = tmp_path_factory.mktemp("built")
    write_collection(folder)
    Project(folder / "music.kg").build(folder / "midi", labels=folder / "labels.csv")
    return folder


@pytest.fixture
def project(built, tmp_path):
    """A copy of the built project, free to change."""
    return Project(shutil.copytree(built / "music.kg", tmp_path / "music.kg"))


@pytest.fixture(scope="session")
def virtuoso(tmp_path_factory):
    with virtuoso_server(tmp_path_factory.mktemp("virtuoso"), row_cap=20) as store:
        yield store


@pytest.fixture(scope="session")
def oxigraph(tmp_path_factory):
    with oxigraph_server(tmp_path_factory.mktemp("oxigraph")) as store:
        yield store


@pytest.fixture(params=["oxigraph", "virtuoso"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that clients would have waited."""
    asked = []
    monkeypatch.setattr(services, "pause", asked.append)
    return asked


@pytest.fixture(scope="session")
def styled():
    """A graph of 14 pieces in each of five styles, and the style of each."""
    styles = [style for style in STYLES for _ in range(14)]
    graph = packed(*(song(style, seed) for seed, style in enumerate(styles)))
    return graph, {piece: (style,) for piece, style in zip(graph, styles, strict=True)}
