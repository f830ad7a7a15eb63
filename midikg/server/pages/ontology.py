"""The ontology's terms, for people and as RDF."""

from dataclasses import dataclass
from functools import cache

import pyoxigraph as ox
from starlette.requests import Request
from starlette.responses import Response

from midikg.ontology.namespaces import OWL, RDF, RDFS
from midikg.ontology.owl import SOURCE, Description, parse, short
from midikg.ontology.reference import choices, sections
from midikg.server.descriptions import rdf_response, wanted_syntax
from midikg.server.pages.rendering import render
from midikg.server.site import site_of

_RELATIONS = {"subClassOf": "A kind of", "domain": "Said of", "range": "Its value is"}


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    definition: str
    relations: dict[str, list[str]]


def page(request: Request) -> Response:
    if syntax := wanted_syntax(request, or_html=True):
        return rdf_response(site_of(request), parse(SOURCE.read_text("utf-8")), syntax)
    names = {entry.name for entries in _chapters().values() for entry in entries}
    return render(request, "ontology.html", chapters=_chapters(), names=names)


@cache
def _chapters() -> dict[str, list[Entry]]:
    return {
        heading: [_entry(graph, node) for node in list(graph) if isinstance(node, ox.NamedNode)]
        for heading, graph in sections()
    }


def _entry(graph: Description, node: ox.NamedNode) -> Entry:
    said = graph[node]
    kinds = {kind.value for kind in said[RDF + "type"]}
    is_property = any(kind.endswith("Property") for kind in kinds)
    return Entry(
        short(node),
        "class" if OWL + "Class" in kinds else "property" if is_property else "individual",
        " ".join(comment.value for comment in said[RDFS + "comment"]),
        {
            lead: [name for other in said[RDFS + relation] for name in choices(graph, other)]
            for relation, lead in _RELATIONS.items()
        },
    )
