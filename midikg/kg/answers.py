"""SPARQL results as rdflib's objects."""

from decimal import Decimal
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox
import rdflib
import rdflib.query

from midikg.kg.sparql import Results
from midikg.kg.syntax import to_rdflib
from midikg.reports import data_frame

if TYPE_CHECKING:
    import pandas


class QueryAnswer(rdflib.query.Result):
    """An rdflib result that can become a table."""

    def to_frame(self) -> "pandas.DataFrame":
        """Return a pandas DataFrame with a column for each variable, and numbers as numbers.

        A graph has the columns `subject`, `predicate` and `object`, and ASK has `answer`.
        """
        if self.type == "ASK":
            return data_frame({"answer": [self.askAnswer]})
        names = ("subject", "predicate", "object") if self.vars is None else map(str, self.vars)
        # Iterating over the result itself would leave out a row with nothing bound.
        rows = self.graph or [map(row.get, self.vars or ()) for row in self.bindings or ()]
        return data_frame([list(map(_plain, row)) for row in rows], columns=list(names))


def _plain(term: Any) -> object:
    if term is None:
        return None
    value = term.toPython()
    if isinstance(value, Decimal):
        return float(value)
    return str(value) if isinstance(value, str) else value


def as_rdflib(results: Results) -> QueryAnswer:
    """Return what `rdflib.Graph.query` would."""
    if isinstance(results, ox.QueryBoolean):
        answer = QueryAnswer("ASK")
        answer.askAnswer = bool(results)
    elif isinstance(results, ox.QueryTriples):
        answer = QueryAnswer("CONSTRUCT")
        answer.graph = to_rdflib([results.serialize(format=ox.RdfFormat.N_TRIPLES) or b""])
    else:
        answer = QueryAnswer("SELECT")
        answer.vars = names = [rdflib.Variable(variable.value) for variable in results.variables]
        answer.bindings = [
            {n: _rdflib_term(t) for n, t in zip(names, row, strict=True) if t is not None}
            for row in results
        ]
    return answer


def _rdflib_term(term: Any) -> rdflib.term.Identifier:
    if isinstance(term, ox.NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, ox.BlankNode):
        return rdflib.BNode(term.value)
    if term.language or term.datatype.value == str(rdflib.XSD.string):
        return rdflib.Literal(term.value, lang=term.language)
    return rdflib.Literal(term.value, datatype=term.datatype.value)
