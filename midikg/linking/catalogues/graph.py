"""An RDF file or a folder of them, in the DOREMUS model or in any other with a field mapping."""

import logging
from dataclasses import replace
from itertools import chain

from midikg.errors import InputError
from midikg.kg.syntax import is_rdf, read_rdf
from midikg.linking.catalogues.doremus import read_doremus
from midikg.linking.catalogues.mapped_graph import read_mapped
from midikg.linking.catalogues.opening import Source
from midikg.linking.catalogues.triples import is_iri
from midikg.linking.records import Catalogue

log = logging.getLogger("midikg")


def takes(source: Source) -> bool:
    return source.path.is_dir() or is_rdf(source.path)


def read(source: Source) -> Catalogue:
    path, mapping, name = source.path, source.mapping, source.path.resolve().name
    files = sorted(filter(is_rdf, path.rglob("*"))) if path.is_dir() else [path]
    # Published dumps have faults, such as bad language tags, that do not touch the records.
    quads = chain.from_iterable(read_rdf(file, lenient=True, skip_faults=True) for file in files)
    found = read_mapped(quads, mapping, name) if mapping.fields else read_doremus(quads, name)
    valid = [record for record in found.records if is_iri(record.id)]
    if invalid := len(found.records) - len(valid):
        log.warning("%s: %d records have no valid IRI and are left out", path, invalid)
    if not valid and mapping.fields:
        raise InputError(f"the field mapping finds nothing in {path}; check its class and title")
    if not valid:
        problem = f"{path} holds no DOREMUS works"
        if not found.people:
            raise InputError(f"{problem}; describe it in a field mapping")
        log.warning("%s, so only its people are read; for works, give a field mapping", problem)
    return replace(found, records=valid)
