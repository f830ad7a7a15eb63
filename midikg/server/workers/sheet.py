"""The worker that turns a query's answer into a spreadsheet."""

import gzip
import zlib

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.kg.results import as_cell, as_rows
from midikg.server.media import TABLE_TYPES, table_bytes
from midikg.server.workers.child import Reply, answer_requests


def answer(body: bytes, *, suffix: str, is_graph: bool) -> Reply:
    try:
        return Reply(_table(gzip.decompress(body), suffix, is_graph), TABLE_TYPES[suffix])
    except (SyntaxError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"this is not the gzipped answer to a query: {error}") from error


def _table(text: bytes, suffix: str, is_graph: bool) -> bytes:
    if is_graph:
        cells = (list(map(as_cell, quad.triple)) for quad in ox.parse(text, ox.RdfFormat.TURTLE))
        return table_bytes(["subject", "predicate", "object"], cells, suffix)
    results = ox.parse_query_results(text, ox.QueryResultsFormat.JSON)
    if isinstance(results, ox.QueryBoolean):
        return table_bytes(*as_rows(results), suffix)
    columns = [variable.value for variable in results.variables]
    return table_bytes(columns, (list(map(as_cell, row)) for row in results), suffix)


if __name__ == "__main__":
    answer_requests(answer)
