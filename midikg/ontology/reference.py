"""The ontology's reference page, in Markdown with Mermaid diagrams."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pyoxigraph as ox

from midikg.ontology.namespaces import OWL, RDF, RDFS
from midikg.ontology.owl import SOURCE, Description, describe_all, members, parse, short

_OPENING = """\
<!-- Generated from midikg/ontology/midikg.ttl by `midikg ontology -o docs/ontology.md`. -->
# {title}

{summary}

```sh
midikg ontology -o midikg.owl    # RDF/XML, for Protégé and owlready2; or .ttl, .nt, .jsonld
```

That file also names the 128 notes (`note:60` is C4) and the 128 General MIDI programs
(`program:40` is the Violin, of the `mk:StringsFamily`). A project's `core` layer holds the
programs and families too, but no axioms, so a query must use the classes that the graph states.
See the [data model](data-model.md) for examples, and [validation](validation.md) for the shapes.

In the diagrams, an arrow leads from a property's domain to its range, and a dotted one to a
superclass. In the tables, a star marks a property that can have several values."""
_KINDS = {"ObjectProperty", "DatatypeProperty", "AnnotationProperty"}


def reference_page() -> str:
    header = SOURCE.read_text("utf-8").partition("\n### ")[0]
    [about] = (d for d in describe_all(parse(header)).values() if RDFS + "label" in d)
    title, summary = (about[RDFS + name][0].value for name in ("label", "comment"))
    blocks = [_OPENING.format(title=title, summary=summary)]
    for heading, graph in sections():
        blocks += [f"## {heading}", *_section(graph)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def sections() -> Iterator[tuple[str, Description]]:
    """Yield each heading of the ontology's file, with the terms under it."""
    header, *texts = SOURCE.read_text("utf-8").split("\n### ")
    prefixes = "\n".join(line for line in header.splitlines() if line.startswith("@prefix"))
    for text in texts:
        heading, _, turtle = text.partition("\n")
        yield heading, describe_all(parse(prefixes + turtle))


def _section(graph: Description) -> Iterator[str]:
    terms = [node for node in graph if isinstance(node, ox.NamedNode)]
    kinds = {t: {kind.value.removeprefix(OWL) for kind in graph[t][RDF + "type"]} for t in terms}
    classes = [t for t in terms if "Class" in kinds[t]]
    properties = [t for t in terms if kinds[t] & _KINDS]

    def cell(node: Any, relation: str) -> str:
        unions = (choices(graph, other) for other in graph[node][RDFS + relation])
        return ", ".join(" or ".join(f"`{name}`" for name in names) for names in unions)

    def definition(node: Any) -> str:
        leads = {"subPropertyOf": "Subproperty of", "seeAlso": "Compare"}
        more = (f"{lead} {named}." for name, lead in leads.items() if (named := cell(node, name)))
        return " ".join([graph[node][RDFS + "comment"][0].value, *more])

    yield _diagram(graph, classes, [t for t in properties if "ObjectProperty" in kinds[t]])
    yield _table(
        ("Class", "Subclass of", "Definition"),
        [(f"`{short(t)}`", cell(t, "subClassOf"), definition(t)) for t in classes],
    )
    yield _table(
        ("Property", "Domain", "Range", "Definition"),
        [
            (
                f"`{short(t)}`" + ("" if "FunctionalProperty" in kinds[t] else " \\*"),
                *(cell(t, "domain"), cell(t, "range"), definition(t)),
            )
            for t in properties
        ],
    )
    yield _table(
        ("Individual", "Definition"),
        [(f"`{short(t)}`", definition(t)) for t in terms if "NamedIndividual" in kinds[t]],
    )


def choices(graph: Description, node: Any) -> list[str]:
    """Return a class's name, or the names of a union's members."""
    if isinstance(node, ox.NamedNode):
        return [short(node)]
    return list(map(short, members(graph, graph[node][OWL + "unionOf"][0])))


def _diagram(graph: Description, classes: Sequence[Any], properties: Sequence[Any]) -> str:
    def named(node: Any, relation: str) -> list[str]:
        return [name for other in graph[node][RDFS + relation] for name in choices(graph, other)]

    def box(name: str) -> str:
        return f'{name.replace(":", "_").replace("-", "_")}["{name}"]'

    arrows = defaultdict(list)
    for node in properties:
        for start in named(node, "domain"):
            for end in named(node, "range"):
                arrows[start, end].append(short(node))
    lines = [f'{box(a)} -- "{"<br>".join(names)}" --> {box(b)}' for (a, b), names in arrows.items()]
    # The tables give the rest of the hierarchy, which would swamp a diagram.
    drawn = {name for ends in arrows for name in ends}
    lines += [
        f"{box(short(node))} -.-> {box(short(parent))}"
        for node in classes
        for parent in graph[node][RDFS + "subClassOf"]
        if short(node) in drawn and isinstance(parent, ox.NamedNode)
    ]
    return "\n    ".join(["```mermaid\nflowchart LR", *lines]) + "\n```" if lines else ""


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Return a Markdown table without its empty columns, or nothing if it has no rows."""
    filled = [place for place in range(len(columns)) if any(row[place] for row in rows)]
    lines = (columns, ["---"] * len(columns), *rows) if rows else ()
    return "\n".join(f"| {' | '.join(line[place] for place in filled)} |" for line in lines)
