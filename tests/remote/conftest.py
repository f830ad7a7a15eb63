import pytest

from midikg.io import services
from tests.servers import oxigraph_server, virtuoso_server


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
