"""The constants that `python -m training.predict` has fitted."""

import json
from functools import cache
from pathlib import Path

PATH = Path(__file__).with_name("fitted.json")


@cache
def fitted(name: str) -> dict[str, float]:
    """Return the kernel's first "weights", or the slopes of the test for "strangers"."""
    return json.loads(PATH.read_text("utf-8"))[name]
