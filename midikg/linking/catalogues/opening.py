"""Opening any source of records: a table, RDF, a field mapping or a remote service."""

import logging
import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from midikg.errors import InputError
from midikg.io.memory import collector_paused
from midikg.io.tables import TABLE_SUFFIXES, Table, column_name, read_table
from midikg.kg.syntax import SYNTAXES, is_rdf, read_rdf
from midikg.linking.catalogues.doremus import read_doremus
from midikg.linking.catalogues.field_mapping import (
    USUAL_COLUMNS,
    FieldMapping,
    cell_text,
    make_record,
    usual_fields,
)
from midikg.linking.catalogues.mapped_graph import read_mapped
from midikg.linking.catalogues.remote import open_remote, service_address
from midikg.linking.catalogues.row_names import named_by_content, row_namespace, stem_of
from midikg.linking.catalogues.triples import is_iri
from midikg.linking.records import Catalogue, Record

log = logging.getLogger("midikg")
_ABSOLUTE = re.compile(r"https?://|urn:")


def open_catalogue(
    source: str | Path,
    *,
    wanted: Sequence[Record] = (),
    cache_dir: Path | None = None,
    mapping: FieldMapping | None = None,
) -> Catalogue:
    """Read the records of a source. Of a remote one, fetch what the `wanted` records may match."""
    if remote := open_remote(str(source), wanted=wanted, cache_dir=cache_dir, mapping=mapping):
        return remote
    path = Path(source)
    if not path.exists():
        raise InputError(f"the catalogue {path} does not exist")
    if path.suffix.lower() == ".toml":
        mapping = FieldMapping.load(path)
        if not mapping.source or mapping.source.lower().endswith(".toml"):
            raise InputError(f'{path} must name a table or an RDF file, as in source = "works.csv"')
        named = service_address(mapping.source, path.parent) or path.parent / mapping.source
        return open_catalogue(named, wanted=wanted, cache_dir=cache_dir, mapping=mapping)
    mapping = mapping or FieldMapping()
    if path.is_dir() or is_rdf(path):
        return Catalogue(mapping.name or path.resolve().name, _read_graph(path, mapping))
    if path.name.lower().endswith(TABLE_SUFFIXES):
        return _read_table(path, mapping)
    raise InputError(
        f"cannot tell what kind of catalogue {path} is; name a table "
        f"({', '.join(TABLE_SUFFIXES)}), RDF ({', '.join(SYNTAXES)}), a .toml field mapping "
        "or an endpoint"
    )


@collector_paused()
def _read_table(path: Path, mapping: FieldMapping) -> Catalogue:
    mapped = {name: tuple(map(column_name, columns)) for name, columns in mapping.fields.items()}
    table = read_table(path, expect=list(chain.from_iterable((mapped or USUAL_COLUMNS).values())))
    fields = _fields(path, table, mapped)
    id_column = next(iter(fields.pop("id", ())), "")
    rows = row_namespace(stem_of(path.name))
    kind = "recording" if "artist" in fields and "composer" not in fields else "work"
    namespace = f"https://musicbrainz.org/{kind}/" if id_column == "mbid" else rows
    namespace = mapping.namespace or namespace
    if not is_iri(namespace):
        raise InputError(f"the namespace {namespace!r} of the field mapping is not an IRI")
    # A row that lacks its identifier must not pass for an MBID.
    unnamed = rows if id_column == "mbid" else namespace

    def iri_of(identifier: str) -> str:
        if _ABSOLUTE.match(identifier) and is_iri(identifier):
            return identifier
        return namespace + quote(identifier, safe="")

    records = []
    table.rows.reverse()
    while table.rows:
        row = table.rows.pop()  # so that a long table is not held twice
        values = {
            name: [cell_text(column, row[column]) for column in columns]
            for name, columns in fields.items()
        }
        iri = iri_of(row[id_column]) if row.get(id_column) else ""
        records.append(make_record(iri, values, iri_of))
    return Catalogue(mapping.name or path.name, list(named_by_content(records, unnamed)), namespace)


def _fields(
    path: Path, table: Table, mapped: dict[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    """Return the mapped fields, and the others by the usual names of the columns that are left."""
    taken = list(chain.from_iterable(mapped.values()))
    for column in taken:
        if column not in table.columns:
            raise InputError(f"{path} has no column {column!r}; it has {', '.join(table.columns)}")
    fields = usual_fields([column for column in table.columns if column not in taken]) | mapped
    if not fields.get("title") and not fields.get("catalogue"):
        raise InputError(
            f"{path} has no title column, only {', '.join(table.columns)}; "
            "rename one to title, or describe the table in a field mapping"
        )
    return fields


def _read_graph(path: Path, mapping: FieldMapping) -> list[Record]:
    files = sorted(filter(is_rdf, path.rglob("*"))) if path.is_dir() else [path]
    # Published dumps have faults, such as bad language tags, that do not touch the records.
    quads = chain.from_iterable(read_rdf(file, lenient=True, skip_faults=True) for file in files)
    records = read_mapped(quads, mapping) if mapping.fields else read_doremus(quads)
    valid = [record for record in records if is_iri(record.id)]
    if invalid := len(records) - len(valid):
        log.warning("%s: %d records have no valid IRI and are left out", path, invalid)
    if not valid and mapping.fields:
        raise InputError(f"the field mapping finds nothing in {path}; check its class and title")
    if not valid:
        raise InputError(f"{path} holds no DOREMUS works; describe it in a field mapping")
    return valid
