"""SPARQL results as rows of text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import pyoxigraph as ox

from midikg.kg.sparql import Results
from midikg.ontology.namespaces import XSD

_BARE_FORMS = {
    XSD + "boolean": re.compile("true|false"),
    XSD + "integer": re.compile("[+-]?[0-9]+"),
    XSD + "decimal": re.compile(r"[+-]?[0-9]*\.[0-9]+"),
}
_NUMBERS = {XSD + name for name in ("integer", "decimal", "double", "float")}
# The start of a formula, and what could steer a terminal.
_LIVE = re.compile('(?<=^")[ =+\\-@＝＋－＠]|[\0-\x1f\x7f-\x9f]')


def as_rows(results: Results) -> tuple[list[str], Iterator[list[str]]]:
    """Return column names, and rows of the terms' plain texts, which are empty where unbound."""
    if isinstance(results, ox.QueryBoolean):
        return ["answer"], iter([[str(bool(results)).lower()]])
    rows = ([_text(term) for term in row] for row in results)
    if isinstance(results, ox.QueryTriples):
        return ["subject", "predicate", "object"], rows
    return [variable.value for variable in results.variables], rows


def _text(term: object) -> str:
    return "" if term is None else str(getattr(term, "value", term))


def as_cell(term: object) -> str | int | float:
    """Return a term for a spreadsheet: a number if it is typed as one, and else its text."""
    if isinstance(term, ox.Literal) and term.datatype.value in _NUMBERS:
        with suppress(ValueError):
            # A spreadsheet would round a longer number.
            if abs(number := float(term.value)) < 1e15:
                return int(number) if number.is_integer() else number
    return _text(term)


def write_tsv(results: ox.QuerySolutions | ox.QueryTriples, stream: IO[bytes]) -> None:
    """Write the standard's TSV, in which no spreadsheet finds a formula.

    A first character that would start one is escaped, which leaves the value as it is.
    """
    if isinstance(results, ox.QueryTriples):
        stream.write(b"?subject\t?predicate\t?object\n")
    else:
        stream.write(("\t".join(map(str, results.variables)) + "\n").encode())
    stream.writelines(("\t".join(map(_tsv_term, row)) + "\n").encode() for row in results)


def _tsv_term(term: Any) -> str:
    if not isinstance(term, ox.Literal):
        return "" if term is None else str(term)
    bare = _BARE_FORMS.get(term.datatype.value)
    if bare and bare.fullmatch(term.value):
        return term.value
    return _LIVE.sub(lambda found: f"\\u{ord(found[0]):04X}", str(term))
