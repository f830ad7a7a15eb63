"""The media types on offer, each table in our order of preference, and the choice among them."""

import codecs
import io
from collections.abc import Iterable, Sequence
from urllib.parse import quote

import mimeparse
from pyoxigraph import QueryResultsFormat, RdfFormat

from midikg.io.tables import write_table

HTML = "text/html"
RESULT_TYPES = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "text/csv": QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
    "application/json": QueryResultsFormat.JSON,
    "application/xml": QueryResultsFormat.XML,
}
GRAPH_TYPES = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/ld+json": RdfFormat.JSON_LD,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/json": RdfFormat.JSON_LD,
    "application/xml": RdfFormat.RDF_XML,
}
TABLE_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".csv": "text/csv; charset=utf-8",
}
UPDATES_REFUSED = "this endpoint is read-only; LOAD and the other updates are refused"


def best_type(accept: str, offered: Iterable[str]) -> str | None:
    """Return the type that an Accept header likes best. A malformed one counts as absent.

    >>> best_type("text/*;q=0.5, application/ld+json", GRAPH_TYPES)
    'application/ld+json'
    """
    # On a tie, mimeparse takes the last.
    rising = list(offered)[::-1]
    try:
        return mimeparse.best_match(rising, accept.strip() or "*/*") or None
    except ValueError:
        return rising[-1]


def table_bytes(columns: Sequence[str], rows: Iterable[Sequence[object]], suffix: str) -> bytes:
    """Return a table in one of the `TABLE_TYPES`."""
    stream = io.BytesIO()
    # Excel takes a CSV file without a byte-order mark for the local encoding.
    stream.write(codecs.BOM_UTF8 if suffix == ".csv" else b"")
    write_table(stream, columns, rows, suffix=suffix)
    return stream.getvalue()


def attachment(name: str) -> dict[str, str]:
    """Return the header that has a response saved under a name, which may be any text."""
    safe = quote(name, safe="", errors="replace")
    return {"Content-Disposition": f"attachment; filename={safe}; filename*=UTF-8''{safe}"}
