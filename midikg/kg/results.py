"""SPARQL results as rows of text, and as rdflib's objects."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from midikg.kg.sparql import Results
from midikg.kg.syntax import to_rdflib

if TYPE_CHECKING:
    import rdflib.query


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


def as_rdflib(results: Results) -> "rdflib.query.Result":
    """Return what `rdflib.Graph.query` would."""
    import rdflib.query

    if isinstance(results, ox.QueryBoolean):
        answer = rdflib.query.Result("ASK")
        answer.askAnswer = bool(results)
    elif isinstance(results, ox.QueryTriples):
        answer = rdflib.query.Result("CONSTRUCT")
        answer.graph = to_rdflib([results.serialize(format=ox.RdfFormat.N_TRIPLES) or b""])
    else:
        answer = rdflib.query.Result("SELECT")
        answer.vars = names = [rdflib.Variable(variable.value) for variable in results.variables]
        answer.bindings = [
            {n: _rdflib_term(t) for n, t in zip(names, row, strict=True) if t is not None}
            for row in results
        ]
    return answer


def _rdflib_term(term: Any) -> "rdflib.term.Identifier":
    import rdflib

    if isinstance(term, ox.NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, ox.BlankNode):
        return rdflib.BNode(term.value)
    if term.language or term.datatype.value == str(rdflib.XSD.string):
        return rdflib.Literal(term.value, lang=term.language)
    return rdflib.Literal(term.value, datatype=term.datatype.value)
