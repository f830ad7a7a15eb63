"""The records of an endpoint in any model, through a field mapping."""

from midikg.errors import InputError
from midikg.linking.catalogues.graph_people import IDENTITY
from midikg.linking.catalogues.mapped_graph import mapped_paths, parse_path, read_mapped
from midikg.linking.catalogues.opening import Source
from midikg.linking.catalogues.remote.crawl import crawl
from midikg.linking.catalogues.remote.sparql import Endpoint
from midikg.linking.records import Catalogue


def takes(source: Source) -> bool:
    return bool(source.mapping.fields)


def read(source: Source) -> Catalogue:
    """Return every member of the mapping's class."""
    endpoint, mapping = Endpoint(source.location, source.cache_dir), source.mapping
    paths = [path for field in mapped_paths(mapping).values() for path in field]
    if not mapping.rdf_class:
        raise InputError('a field mapping for an endpoint needs a class, as in class = "mo:Track"')
    kind = parse_path(mapping.rdf_class, mapping)[0].lstrip("^")
    roots = set(endpoint.iris("?record", f"?record a <{kind}>"))
    if not roots:
        raise InputError(f"{endpoint.name} holds nothing of the class {kind}")
    predicates = {*IDENTITY, *(step.lstrip("^") for path in paths for step in path)}
    backwards = [
        {step[1:] for path in paths for step in path[level:] if step.startswith("^")}
        for level in range(max(map(len, paths)))
    ]
    return read_mapped(crawl(endpoint, roots, predicates, backwards), mapping, endpoint.name)
