"""The records of an endpoint in any model, through a field mapping."""

from midikg.errors import InputError
from midikg.linking.catalogues.field_mapping import FieldMapping
from midikg.linking.catalogues.mapped_graph import mapped_paths, parse_path, read_mapped
from midikg.linking.catalogues.remote.crawl import crawl
from midikg.linking.catalogues.remote.sparql import Endpoint
from midikg.linking.records import Record
from midikg.ontology.namespaces import RDF


def fetch_mapped(endpoint: Endpoint, mapping: FieldMapping) -> list[Record]:
    """Return every member of the mapping's class."""
    paths = [path for field in mapped_paths(mapping).values() for path in field]
    if not mapping.rdf_class:
        raise InputError('a field mapping for an endpoint needs a class, as in class = "mo:Track"')
    kind = parse_path(mapping.rdf_class, mapping)[0].lstrip("^")
    roots = set(endpoint.iris("?record", f"?record a <{kind}>"))
    if not roots:
        raise InputError(f"{endpoint.name} holds nothing of the class {kind}")
    predicates = {RDF + "type", *(step.lstrip("^") for path in paths for step in path)}
    backwards = [
        {step[1:] for path in paths for step in path[level:] if step.startswith("^")}
        for level in range(max(map(len, paths)))
    ]
    return read_mapped(crawl(endpoint, roots, predicates, backwards), mapping)
