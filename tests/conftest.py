import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from midikg import Project
from tests.songs import write_collection

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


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
