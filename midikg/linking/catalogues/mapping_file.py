"""A .toml file that names another source, and says where its fields are."""

from midikg.errors import InputError
from midikg.linking.catalogues.field_mapping import FieldMapping
from midikg.linking.catalogues.opening import Source, open_catalogue
from midikg.linking.catalogues.remote import service_address
from midikg.linking.records import Catalogue


def takes(source: Source) -> bool:
    return source.path.suffix.lower() == ".toml"


def read(source: Source) -> Catalogue:
    path = source.path
    mapping = FieldMapping.load(path)
    if not mapping.source or mapping.source.lower().endswith(".toml"):
        raise InputError(f'{path} must name a table or an RDF file, as in source = "works.csv"')
    named = service_address(mapping.source, path.parent) or path.parent / mapping.source
    return open_catalogue(named, wanted=source.wanted, cache_dir=source.cache_dir, mapping=mapping)
