import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora; tests that need it are skipped without one."""
    folder = os.environ.get("MIDIKG_DATA")
    if not folder:
        pytest.skip("set MIDIKG_DATA to run corpus tests")
    return Path(folder)
