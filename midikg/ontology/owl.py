"""The ontology and its shapes as files, and small tools to read them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from midikg.ontology.namespaces import PREFIXES, RDF

SOURCE = Path(__file__).with_name("midikg.ttl")
SHAPES = Path(__file__).with_name("shapes.ttl")

# Subject, then the IRI of the predicate, then objects; all in the order of the file.
Description = dict[Any, dict[str, list[Any]]]


def parse(turtle: str) -> list[ox.Triple]:
    return [quad.triple for quad in ox.parse(turtle, ox.RdfFormat.TURTLE)]


def describe_all(triples: Iterable[ox.Triple]) -> Description:
    graph: Description = defaultdict(lambda: defaultdict(list))
    for triple in triples:
        graph[triple.subject][triple.predicate.value].append(triple.object)
    return graph


def members(graph: Description, node: Any) -> list[Any]:
    """Return the members of an RDF list."""
    found = []
    while node.value != RDF + "nil":
        found += graph[node][RDF + "first"]
        [node] = graph[node][RDF + "rest"]
    return found


def short(node: Any) -> str:
    """Return a term for people to read, with a prefix if it has one."""
    if isinstance(node, ox.Literal):
        return f'"{node.value}"' if node.datatype.value.endswith("#string") else node.value
    if isinstance(node, ox.NamedNode):
        for prefix, namespace in PREFIXES.items():
            if node.value.startswith(namespace):
                return f"{prefix}:{node.value.removeprefix(namespace)}"
    return str(node)


@cache
def defined_terms() -> frozenset[str]:
    """Return the IRI of every class, property and role."""
    graph = describe_all(parse(SOURCE.read_text("utf-8")))
    return frozenset(node.value for node in graph if isinstance(node, ox.NamedNode))


@cache
def mentioned_terms() -> frozenset[str]:
    """Return every IRI in the ontology and its shapes: our terms, and others' that we use."""
    triples = parse(SOURCE.read_text("utf-8")) + parse(SHAPES.read_text("utf-8"))
    return frozenset(node.value for it in triples for node in it if isinstance(node, ox.NamedNode))
