import pytest

from midikg.predict.roles.labels import read_labelled_files
from tests.predict.roles.bands import write_bands


@pytest.fixture(scope="session")
def band_table(tmp_path_factory):
    return write_bands(tmp_path_factory.mktemp("bands"), 12)


@pytest.fixture(scope="session")
def bands(band_table):
    return read_labelled_files(band_table)
