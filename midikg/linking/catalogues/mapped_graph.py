"""Records from any RDF, by the property paths of a field mapping."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.linking.catalogues.field_mapping import FieldMapping, make_record
from midikg.linking.catalogues.graph_people import IDENTITY, musician_at
from midikg.linking.catalogues.triples import TripleIndex, distinct, is_iri, value_of
from midikg.linking.records import Catalogue, Record
from midikg.model.people import Musician
from midikg.ontology.namespaces import PREFIXES

_STEP = re.compile(r"(\^?)(?:<([^>]*)>|([\w-]*):([^/\s]*))\s*(?:/\s*|$)")


def mapped_paths(mapping: FieldMapping) -> dict[str, list[list[str]]]:
    """Return each field's paths as full IRIs, a backward step with its ^."""
    if not mapping.fields.get("title"):
        raise InputError('a field mapping for RDF needs a title, as in title = "rdfs:label"')
    return {
        name: [parse_path(text, mapping) for text in texts]
        for name, texts in mapping.fields.items()
        if name != "id"
    }


def parse_path(text: str, mapping: FieldMapping) -> list[str]:
    """Split a path such as "^ex:wrote/foaf:name" into its steps."""
    prefixes = {**PREFIXES, **mapping.prefixes}
    steps: list[str] = []
    position = 0
    while position < len(text) or not steps:
        step = _STEP.match(text, position)
        if step and step[2] is None and step[3] not in prefixes:
            raise InputError(f"the prefix {step[3]!r} in {text!r} is unknown; add it to [prefixes]")
        if not step or not is_iri(iri := step[2] or prefixes.get(step[3], "") + (step[4] or "")):
            raise InputError(f'{text!r} is not a property path such as "dcterms:creator/foaf:name"')
        steps.append(step[1] + iri)
        position = step.end()
    return steps


def read_mapped(
    quads: Iterable[ox.Quad | ox.Triple], mapping: FieldMapping, name: str = ""
) -> Catalogue:
    """Return a record for each member of the mapping's class, or for whatever has a title."""
    paths = {
        field: [[_named(step) for step in path] for path in each]
        for field, each in mapped_paths(mapping).items()
    }
    steps = (step.lstrip("^") for each in paths.values() for path in each for step in path)
    graph = TripleIndex(quads, {step: step for step in steps} | IDENTITY)
    if mapping.rdf_class:
        kind = ox.NamedNode(parse_path(mapping.rdf_class, mapping)[0].lstrip("^"))
        subjects = graph.follow(kind, "^type")
    else:
        subjects = [node for path in paths["title"] for node in graph.subjects(path[0])]
    people: dict[str, Musician] = {}

    def values(node: ox.NamedNode, path: list[str]) -> list[str]:
        return graph.texts(node, *path) or sorted(map(value_of, graph.follow(node, *path)))

    def credited(node: ox.NamedNode, field: str) -> Iterator[str]:
        """A path to a name passes through its bearer."""
        for *way, naming in paths.get(field, ()):
            for person in graph.follow(node, *way) if way else ():
                if isinstance(person, ox.NamedNode) and (names := graph.texts(person, naming)):
                    if person.value not in people:
                        people[person.value] = musician_at(graph, person, names)
                    yield person.value

    def record_at(node: ox.NamedNode) -> Record:
        texts = {f: [v for path in each for v in values(node, path)] for f, each in paths.items()}
        record = make_record(node.value, texts)
        return replace(
            record,
            composer_ids=distinct([*record.composer_ids, *sorted(credited(node, "composer"))]),
            artist_ids=distinct([*record.artist_ids, *sorted(credited(node, "artist"))]),
        )

    nodes = sorted(set(subjects), key=value_of)
    records = [record_at(node) for node in nodes if isinstance(node, ox.NamedNode)]
    return Catalogue(name, records, people=[it for it in people.values() if it.iris])


def _named(step: str) -> str:
    predicate = step.lstrip("^")
    return step.replace(predicate, IDENTITY.get(predicate, predicate))
