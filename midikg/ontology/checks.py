"""The SHACL shapes as SPARQL queries, which Oxigraph runs on graphs too large for pySHACL.

Only what shapes.ttl uses is translated, and anything else is an error. The tests hold the
results to pySHACL's.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyoxigraph as ox

from midikg.ontology.namespaces import RDF, XSD
from midikg.ontology.owl import SHAPES, Description, describe_all, members, parse, short

SH = "http://www.w3.org/ns/shacl#"
_TARGETS = {
    "targetClass": "?this a {} .",
    "targetSubjectsOf": "?this {} [] .",
    "targetObjectsOf": "[] {} ?this .",
}
# Oxigraph keeps an ill-formed literal with its datatype, so the text needs a test of its own.
_WELL_FORMED = {
    "string": "true",
    "integer": "isNumeric(?value)",
    "decimal": "isNumeric(?value)",
    "boolean": "STR(?value) IN ('true', 'false')",
    "hexBinary": "REGEX(STR(?value), '^([0-9A-Fa-f]{2})*$')",
}
_NODE_KINDS = {"IRI": ("isIRI", "an IRI"), "Literal": ("isLiteral", "a literal")}


@dataclass(frozen=True)
class Check:
    """Each row of `query` is a node ?this that breaks the rule, perhaps with a ?value."""

    shape: str
    rule: str
    query: str


def checks() -> list[Check]:
    graph = describe_all(parse(SHAPES.read_text("utf-8")))
    shapes = [s for s in graph if ox.NamedNode(SH + "NodeShape") in graph[s].get(RDF + "type", ())]
    return [
        Check(shape.value.rpartition("#")[2], rule, query)
        for shape in shapes
        for rule, query in _node_rules(graph, shape)
    ]


def _parameters(graph: Description, node: Any) -> dict[str, list[Any]]:
    held = graph[node].items()
    return defaultdict(list, {p.removeprefix(SH): v for p, v in held if p.startswith(SH)})


def _node_rules(graph: Description, shape: Any) -> Iterator[tuple[str, str]]:
    parameters = _parameters(graph, shape)
    target = " UNION ".join(
        f"{{ {pattern.format(node)} }}"
        for name, pattern in _TARGETS.items()
        for node in parameters.pop(name, ())
    )
    focus = f"{{ SELECT DISTINCT ?this {{ {target} }} }}"
    # Few nodes break a rule, so it is cheaper to ask of those alone whether they are targets.
    is_target = f"FILTER EXISTS {{ {target} }}"
    for node in parameters.pop("property", ()):
        yield from _property_rules(graph, _parameters(graph, node), focus, is_target)
    for node in parameters.pop("sparql", ()):
        own = _parameters(graph, node)
        found = own["select"][0].value
        yield (
            own["message"][0].value,
            f"SELECT DISTINCT ?this ?value {{ {{ {found} }} {is_target} }}",
        )
    if parameters:
        words, test = _value_test(graph, parameters)
        query = f"SELECT ?this {{ {focus} BIND (?this AS ?value) FILTER (!{test}) }}"
        yield f"must be {words}", query


def _property_rules(
    graph: Description, parameters: dict[str, list[Any]], focus: str, is_target: str
) -> Iterator[tuple[str, str]]:
    name, edge = _path(graph, parameters.pop("path")[0])
    for count in parameters.pop("minCount", ()):
        if count.value != "1":
            raise NotImplementedError(f"sh:minCount {count.value}")
        yield f"lacks {name}", f"SELECT ?this {{ {focus} MINUS {{ {edge} }} }}"
    for count in parameters.pop("maxCount", ()):
        many = f"SELECT ?this {{ {edge} }} GROUP BY ?this HAVING (COUNT(DISTINCT ?value) > {count})"
        yield f"has more than {count.value} {name}", f"SELECT ?this {{ {{ {many} }} {is_target} }}"
    if parameters:
        words, test = _value_test(graph, parameters)
        wrong = f"SELECT DISTINCT ?this ?value {{ {edge} FILTER (!{test}) }}"
        yield f"{name} must be {words}", f"SELECT ?this ?value {{ {{ {wrong} }} {is_target} }}"


def _path(graph: Description, path: Any) -> tuple[str, str]:
    """Return a path in words, and as a pattern from ?this to ?value."""
    if isinstance(path, ox.NamedNode):
        return short(path), f"?this {path} ?value"
    kinds = _parameters(graph, path)
    if inverse := kinds["inversePath"]:
        return f"incoming {short(inverse[0])}", f"?value {inverse[0]} ?this"
    choices = members(graph, kinds["alternativePath"][0])
    pattern = " UNION ".join(f"{{ ?this {choice} ?value }}" for choice in choices)
    return " or ".join(map(short, choices)), pattern


def _value_test(graph: Description, parameters: dict[str, list[Any]]) -> tuple[str, str]:
    """Return what ?value must be, in words and as an expression that is never an error."""
    parts = [_condition(graph, name, given) for name, [given] in parameters.items()]
    words, tests = zip(*parts, strict=True)
    return ", ".join(words), f"COALESCE({' && '.join(tests)}, false)"


def _condition(graph: Description, name: str, given: Any) -> tuple[str, str]:
    match name:
        case "datatype":
            well_formed = _WELL_FORMED[given.value.removeprefix(XSD)]
            return f"an {short(given)}", f"DATATYPE(?value) = {given} && {well_formed}"
        case "class":
            return f"of the class {short(given)}", f"EXISTS {{ ?value a {given} }}"
        case "nodeKind":
            function, words = _NODE_KINDS[given.value.removeprefix(SH)]
            return words, f"{function}(?value)"
        case "minInclusive":
            return f"at least {given.value}", f"?value >= {given}"
        case "maxInclusive":
            return f"at most {given.value}", f"?value <= {given}"
        case "pattern":
            return f"of the form {given.value}", f"REGEX(STR(?value), {given})"
        case "or":
            choices = (_value_test(graph, _parameters(graph, it)) for it in members(graph, given))
            phrases, tests = zip(*choices, strict=True)
            return " or ".join(phrases), f"({' || '.join(tests)})"
        case "in":
            allowed = members(graph, given)
            test = " || ".join(f"sameTerm(?value, {one})" for one in allowed)
            return f"one of {' '.join(map(short, allowed))}", f"({test})"
    raise NotImplementedError(f"sh:{name}")
