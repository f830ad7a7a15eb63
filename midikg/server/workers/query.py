"""The worker that answers SPARQL queries. A result is whole before any of it is sent."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pyoxigraph as ox

from midikg.errors import InputError, LimitError
from midikg.io.tables import write_table
from midikg.kg.export import rebased_prefixes
from midikg.kg.results import as_rows
from midikg.kg.sparql import QuerySyntaxError, Results, query_hints, run_query
from midikg.kg.syntax import serialize
from midikg.server.media import GRAPH_TYPES, RESULT_TYPES, UPDATES_REFUSED, best_type
from midikg.server.workers.child import Reply, answer_requests
from midikg.server.workers.federation import ServiceRefusedError, refuse_service

# Only to word the refusal: an update is no query to the parser, and the store is read-only.
_UPDATE = re.compile(
    r"(?:\s|#.*|(?:PREFIX[^<]*+|BASE\s*+)<[^>]*+>)*+"
    r"(?:INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY|WITH)",
    re.IGNORECASE,
)


class _Capped(io.BytesIO):
    def __init__(self, most_mb: int) -> None:
        super().__init__()
        self.most_mb = most_mb

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self.most_mb << 20:
            raise LimitError(
                f"the result is over {self.most_mb} MB; page it with ORDER BY, LIMIT and OFFSET"
            )
        return super().write(data)


@lru_cache(maxsize=1)
def _open(path: str | None) -> ox.Store:
    return ox.Store.read_only(path) if path else ox.Store()


def answer(
    body: bytes,
    *,
    store: str | None,
    loaded: Sequence[str],
    base: str,
    dataset: dict[str, Any],
    accept: str,
    result_mb: int,
    spreadsheet: bool,
) -> Reply:
    query = body.decode()
    try:
        refuse_service(query)
        results = run_query(_open(store), query, loaded, base=base, **dataset)
        if spreadsheet:
            return _for_spreadsheet(results, _Capped(result_mb))
        reply = _serialise(results, accept, base, _Capped(result_mb))
        return replace(reply, hints=query_hints(_open(store), query, base))
    except ServiceRefusedError as error:
        return Reply(str(error).encode(), status=403)
    except LimitError as error:
        return Reply(str(error).encode(), status=503)
    except QuerySyntaxError:
        if _UPDATE.match(query):
            return Reply(UPDATES_REFUSED.encode(), status=403)
        raise
    except RuntimeError as error:
        raise InputError(f"the query cannot run: {error}") from error
    except OSError as error:
        return Reply(f"the query failed: {error}".encode(), status=500)


def _for_spreadsheet(results: Results, stream: io.BytesIO) -> Reply:
    # Excel takes a file without a byte-order mark for the local encoding.
    text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
    write_table(text, *as_rows(results))
    text.detach()
    return Reply(stream.getvalue(), "text/csv; charset=utf-8")


def _serialise(results: Results, accept: str, base: str, stream: io.BytesIO) -> Reply:
    offered = GRAPH_TYPES if isinstance(results, ox.QueryTriples) else RESULT_TYPES
    if (media_type := best_type(accept, offered)) is None:
        return Reply(f"this result can be had as {', '.join(offered)}".encode(), status=406)
    if isinstance(results, ox.QueryTriples):
        syntax: Any = GRAPH_TYPES[media_type]
        serialize(results, stream, syntax, rebased_prefixes(base))
    else:
        syntax = RESULT_TYPES[media_type]
        results.serialize(stream, syntax)
    return Reply(stream.getvalue(), syntax.media_type)


if __name__ == "__main__":
    answer_requests(answer)
