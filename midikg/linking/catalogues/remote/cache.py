"""Complete answers on disk, so that an interrupted job resumes and a repeated one asks nothing."""

import gzip
import hashlib
import json
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from midikg.io.atomic import writing

MAX_AGE_S = 30 * 24 * 3600


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


class ResponseCache:
    """The answers of one service, in `folder` or else the user's cache folder."""

    def __init__(self, address: str, folder: Path | None = None) -> None:
        root = folder or platformdirs.user_cache_path("midikg") / "responses"
        self._folder = Path(root) / _digest(address)

    def get(self, request: str, fetch: Callable[[], Any]) -> Any:
        """Return the JSON value kept for `request`, fetching it if it is absent, old or damaged."""
        entry = self._folder / f"{_digest(request)}.json.gz"
        with suppress(OSError, EOFError, ValueError, zlib.error):
            if time.time() - entry.stat().st_mtime < MAX_AGE_S:
                return json.loads(gzip.decompress(entry.read_bytes()))
        value = fetch()
        self._folder.mkdir(parents=True, exist_ok=True)
        with writing(entry) as stream:
            stream.write(json.dumps(value).encode())
        return value

    def clear(self) -> None:
        for entry in self._folder.glob("*.json.gz"):
            entry.unlink(missing_ok=True)
