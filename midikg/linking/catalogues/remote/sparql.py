"""Whole answers from a SPARQL endpoint that caps rows and hides its time-outs."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import httpx

from midikg.errors import ServiceError
from midikg.io.services import CutShortError, retrying, send, service_name
from midikg.linking.catalogues.remote.cache import ResponseCache
from midikg.version import __version__

# By default Virtuoso refuses to sort past this row, so no query asks for more.
MAX_ROWS = 10_000
MAX_ANSWER_BYTES = 2**27
TIMEOUT_S = 120
BATCH_SIZE = 100
_NO_ENDPOINT = (
    "name a SPARQL endpoint, or a MusicBrainz service that ends in /ws/2, "
    "or download the file and name that"
)

Row = dict[str, dict[str, str]]


class IncompleteError(ServiceError):
    """The endpoint did not give all of an answer. A smaller question may succeed."""


class Endpoint:
    """Every answer is checked against its own count before it is used or cached."""

    def __init__(self, address: str, cache_dir: Path | None = None) -> None:
        self.name = service_name(address)
        self._address, self._cache = address, ResponseCache(address, cache_dir)
        self._http = httpx.Client(
            headers={
                "User-Agent": f"midikg/{__version__}",
                "Accept": "application/sparql-results+json, application/json",
            },
            timeout=TIMEOUT_S,
            follow_redirects=True,
            # With no idle connection, there is nothing to close.
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    def count(self, variables: str, pattern: str) -> int:
        """Return the number of distinct solutions."""
        query = f"SELECT DISTINCT {variables} WHERE {{ {pattern} }}"
        return self._cache.get(f"count {query}", lambda: self._count(query))

    def iris(self, variable: str, pattern: str) -> list[str]:
        """Return every IRI that `variable` takes, each page starting after the last one."""
        query = f"SELECT DISTINCT {variable} WHERE {{ {pattern} FILTER(isIRI({variable}))"

        def fetch() -> list[str]:
            total = self._count(query + " }")
            found: dict[str, None] = {}
            after, limit = "", MAX_ROWS
            while len(found) < total:
                last = f"FILTER(STR({variable}) > {json.dumps(after, ensure_ascii=False)})"
                try:
                    rows = self._ask(f"{query} {last} }} ORDER BY STR({variable}) LIMIT {limit}")
                except IncompleteError:
                    if limit <= 10:
                        raise
                    limit //= 10
                    continue
                page = [row[variable[1:]]["value"] for row in rows]
                if not page or page[-1] in found:
                    break
                found.update(dict.fromkeys(page))
                after = page[-1]
            self._check_count(len(found), total)
            return sorted(found)

        return self._cache.get(query, fetch)

    def batches(
        self, variables: str, pattern: str, iris: Sequence[str]
    ) -> Iterator[tuple[int, list[Row]]]:
        """Yield the solutions with ?root among `iris`, batch by batch, after the batch's size.

        A blank node's label holds only within its batch.
        """
        for start in range(0, len(iris), BATCH_SIZE):
            yield from self._halving(variables, pattern, iris[start : start + BATCH_SIZE])

    def _halving(
        self, variables: str, pattern: str, iris: Sequence[str]
    ) -> Iterator[tuple[int, list[Row]]]:
        terms = " ".join(f"<{iri}>" for iri in iris)
        query = f"SELECT DISTINCT {variables} WHERE {{ VALUES ?root {{ {terms} }} {pattern} }}"

        def fetch() -> list[Row] | None:
            try:
                return self._all_rows(variables, query)
            except IncompleteError:
                if len(iris) == 1:
                    raise
                return None  # Kept too, so that a resumed job goes straight to the halves.

        rows = self._cache.get(query, fetch)
        if rows is not None:
            yield len(iris), rows
        else:
            yield from self._halving(variables, pattern, iris[: len(iris) // 2])
            yield from self._halving(variables, pattern, iris[len(iris) // 2 :])

    def _all_rows(self, variables: str, query: str) -> list[Row]:
        total = self._count(query)
        if total > MAX_ROWS:
            raise IncompleteError(f"{self.name} has over {MAX_ROWS} rows about one resource")
        rows: list[Row] = []
        while len(rows) < total:
            window = f"LIMIT {total - len(rows)} OFFSET {len(rows)}"
            page = self._ask(f"{query} ORDER BY {variables} {window}")
            if not page:
                break
            if len(page) < total and any(map(_has_passing_label, page)):
                raise IncompleteError(f"{self.name} cut short an answer that has blank nodes")
            rows += page
        self._check_count(len({json.dumps(row, sort_keys=True) for row in rows}), total)
        return rows

    def _check_count(self, received: int, total: int) -> None:
        if received != total:
            raise IncompleteError(
                f"{self.name} counted {total} rows but sent {received}; try again, or use a dump"
            )

    def _count(self, query: str) -> int:
        rows = self._ask(f"SELECT (COUNT(*) AS ?total) WHERE {{ {query} }}")
        try:
            return int(rows[0]["total"]["value"])
        except (LookupError, ValueError) as error:
            raise IncompleteError(f"{self.name} did not count its rows; try again") from error

    def _ask(self, query: str) -> list[Row]:
        return retrying(lambda: self._attempt(query))

    def _attempt(self, query: str) -> list[Row]:
        timed_out = IncompleteError(f"{self.name} ran out of time; try again later, or use a dump")
        try:
            response, body = send(
                self._http,
                "POST",
                self._address,
                name=self.name,
                max_bytes=MAX_ANSWER_BYTES,
                data={"query": query},
            )
        except CutShortError:
            raise timed_out from None
        if (status := response.status_code) in (400, 500):
            kind = IncompleteError if status == 500 else ServiceError
            detail = " ".join(body[:300].decode(errors="replace").split())
            raise kind(f"{self.name} refused a query: {detail}")
        if not response.is_success:
            raise ServiceError(f"{self.name} answered HTTP {status}; {_NO_ENDPOINT}")
        # Virtuoso sends what it has found so far, and says so only here.
        if status == 206 or response.headers.get("X-SQL-State"):
            raise timed_out
        return self._rows(body, str(response.url))

    def _rows(self, body: bytes, answered_by: str) -> Any:
        try:
            return json.loads(body)["results"]["bindings"]
        except (ValueError, LookupError, TypeError):
            if body.lstrip().startswith(b"{") and b'"head"' in body[:1000]:
                raise IncompleteError(f"{self.name} broke off its answer; try again") from None
            moved = f", which moved to {answered_by}," if answered_by != self._address else ""
            raise ServiceError(
                f"{self.name}{moved} did not answer with SPARQL results; {_NO_ENDPOINT}"
            ) from None


def _has_passing_label(row: Row) -> bool:
    """SPARQL lets a store relabel blank nodes on every page; Virtuoso's nodeID labels last."""
    return any(
        term["type"] == "bnode" and not term["value"].startswith("nodeID://")
        for term in row.values()
    )
