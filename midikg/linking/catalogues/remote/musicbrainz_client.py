"""A polite client of the MusicBrainz web service."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import UUID

import httpx

from midikg.errors import InputError, ServiceError
from midikg.io import services
from midikg.io.services import BUSY_STATUSES, BusyError
from midikg.linking.catalogues.remote.cache import ResponseCache
from midikg.linking.catalogues.remote.musicbrainz_json import Entity
from midikg.version import __version__

CONTACT_VARIABLE = "MIDIKG_CONTACT"
INTERVAL_S = 1.0
PAGE_SIZE = 100
MAX_ANSWER_BYTES = 2**27
_LUCENE_SPECIAL = re.compile(r'[+\-&|!(){}\[\]^"~*?:\\/]')


def escape(text: str) -> str:
    r"""Return `text` as plain Lucene words. Lower case disarms AND, OR and NOT.

    >>> print(escape("AC/DC OR *"))
    ac\/dc or \*
    """
    return _LUCENE_SPECIAL.sub(r"\\\g<0>", " ".join(text.lower().split()))


class Client:
    """Sends at most one request a second, and none whose answer is cached."""

    # Shared, since the allowance is for the machine and one job may open several clients.
    _next_request_at = 0.0

    def __init__(self, base: str, cache_dir: Path | None = None) -> None:
        self.name = services.service_name(base)
        self._cache = ResponseCache(base, cache_dir)
        contact = os.environ.get(CONTACT_VARIABLE) or "https://w3id.org/midikg"
        if not (contact.isascii() and contact.isprintable()):
            raise InputError(f"{CONTACT_VARIABLE} must be an e-mail address or a URL in ASCII")
        self._http = httpx.Client(
            base_url=base,
            headers={"User-Agent": f"midikg/{__version__} ( {contact} )"},
            timeout=60,
            follow_redirects=True,
        )

    def close(self) -> None:
        self._http.close()

    def search(self, kind: str, query: str, *, most: int) -> list[Entity]:
        """Return the best `most` hits."""
        return list(self._pages(kind, "count", most, query=query))

    def browse(self, kind: str, **parameters: str) -> list[Entity]:
        """Return every entity that is linked to another; none if that one has been deleted."""
        return list(self._pages(kind, f"{kind}-count", None, **parameters))

    def lookup(self, kind: str, mbid: str, *, inc: str) -> Entity:
        """Return one entity, or an empty one if it was deleted after the search index was made."""
        path = f"{kind}/{UUID(mbid)}"

        def attempt() -> Entity:
            status, body = self._send(path, {"inc": inc})
            return {} if status == 404 else self._json(status, body)

        return self._cache.get(f"{path} {inc}", lambda: services.retrying(attempt))

    def _pages(self, kind: str, counter: str, most: int | None, **given: str) -> Iterator[Entity]:
        limit = min(most or PAGE_SIZE, PAGE_SIZE)
        offset, total = 0, 1
        while offset < min(total, most or total):
            total, page = self._page(kind, counter, {**given, "limit": limit, "offset": offset})
            yield from page
            # A page may be shorter than was asked for.
            offset += len(page)

    def _page(self, kind: str, counter: str, parameters: dict[str, Any]) -> Any:
        def attempt() -> tuple[int, list[Entity]]:
            status, body = self._send(kind, parameters)
            if status == 404 and "query" not in parameters:
                return 0, []
            answer = self._json(status, body)
            total, page = int(answer[counter]), list(answer[f"{kind}s"])
            if not page and parameters["offset"] < total:
                raise BusyError(f"{self.name} sent {parameters['offset']} of {total} {kind}s")
            return total, page

        return self._cache.get(f"{kind} {parameters}", lambda: services.retrying(attempt))

    def _send(self, path: str, parameters: dict[str, Any]) -> tuple[int, bytes]:
        services.pause(Client._next_request_at - time.monotonic())
        Client._next_request_at = time.monotonic() + INTERVAL_S
        response, body = services.send(
            self._http,
            "GET",
            path,
            name=self.name,
            max_bytes=MAX_ANSWER_BYTES,
            busy=BUSY_STATUSES | {500},
            params={**parameters, "fmt": "json"},
        )
        return response.status_code, body

    def _json(self, status: int, body: bytes) -> Entity:
        with suppress(ValueError, TypeError):
            if status == 200:
                return dict(json.loads(body))
        raise ServiceError(
            f"{self.name} did not answer as MusicBrainz does (HTTP {status}); check the address"
        )
