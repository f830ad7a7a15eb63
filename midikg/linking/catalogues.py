"""Opening any source of records: a table, RDF, a field mapping or a remote service."""

import logging
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from urllib.parse import quote

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.io.tables import TABLE_SUFFIXES, column_name, read_table
from midikg.kg.syntax import SYNTAXES, is_rdf, read_rdf
from midikg.linking.doremus import read_doremus
from midikg.linking.mapping import USUAL_COLUMNS, FieldMapping, cell_text, make_record, usual_fields
from midikg.linking.records import Catalogue, Record
from midikg.linking.remote import open_remote
from midikg.linking.triples import Triples, value_of
from midikg.ontology.namespaces import BASE, PREFIXES, RDF

log = logging.getLogger("midikg")
_IRI = re.compile(r"(?:https?://|urn:)\S+$")
_STEP = re.compile(r"(\^?)(?:<([^>]*)>|([\w-]*):([^/\s]*))\s*(?:/\s*|$)")


def open_catalogue(
    source: str | Path,
    *,
    wanted: Sequence[Record] = (),
    cache_dir: Path | None = None,
    mapping: FieldMapping | None = None,
) -> Catalogue:
    """Read the records of a source. Of a remote one, fetch what the `wanted` records may match."""
    if remote := open_remote(str(source), wanted=wanted, cache_dir=cache_dir):
        return remote
    path = Path(source)
    if not path.exists():
        raise InputError(f"the catalogue {path} does not exist")
    if path.suffix.lower() == ".toml":
        mapping = FieldMapping.load(path)
        if not mapping.source or mapping.source.lower().endswith(".toml"):
            raise InputError(f'{path} must name a table or an RDF file, as in source = "works.csv"')
        path = path.parent / mapping.source
    mapping = mapping or FieldMapping()
    if path.is_dir() or is_rdf(path):
        return Catalogue(mapping.name or path.resolve().name, _read_graph(path, mapping))
    if path.name.lower().endswith(TABLE_SUFFIXES):
        return _read_table(path, mapping)
    raise InputError(
        f"cannot tell what kind of catalogue {path} is; name a table ({', '.join(TABLE_SUFFIXES)}), "
        f"RDF ({', '.join(SYNTAXES)}), a .toml field mapping or an endpoint"
    )


def _read_table(path: Path, mapping: FieldMapping) -> Catalogue:
    mapped = {name: tuple(map(column_name, columns)) for name, columns in mapping.fields.items()}
    expected = chain.from_iterable((mapped or USUAL_COLUMNS).values())
    table = read_table(path, expect=list(expected))
    for column in chain.from_iterable(mapped.values()):
        if column not in table.columns:
            raise InputError(f"{path} has no column {column!r}; it has {', '.join(table.columns)}")
    fields = usual_fields(table.columns) | mapped
    if not fields.get("title") and not fields.get("catalogue"):
        raise InputError(
            f"{path} has no title column, only {', '.join(table.columns)}; "
            "rename one to title, or describe the table in a field mapping"
        )
    id_column = next(iter(fields.pop("id", ())), "")
    namespace = mapping.namespace or _namespace(path, id_column, fields)

    def iri_of(identifier: str) -> str:
        if _IRI.match(identifier):
            return (
                quote(identifier, safe="%/:?#@!$&'()*+,;=")
                if not _is_iri(identifier)
                else identifier
            )
        return namespace + quote(identifier, safe="")

    records = []
    table.rows.reverse()
    for number in range(1, len(table.rows) + 1):
        row = table.rows.pop()  # so that a long table is not held twice
        values = {
            name: [cell_text(column, row[column]) for column in columns]
            for name, columns in fields.items()
        }
        iri = (
            iri_of(row[id_column])
            if row.get(id_column)
            else _numbered(path, number, id_column, namespace)
        )
        records.append(make_record(iri, values, iri_of))
    return Catalogue(mapping.name or path.name, records, namespace)


def _row_namespace(path: Path) -> str:
    return f"{BASE}row/{quote(path.name.partition('.')[0], safe='')}/"


def _numbered(path: Path, number: int, id_column: str, namespace: str) -> str:
    """A row without an identifier must not pass for an MBID, nor for the row whose id is 7."""
    if not id_column:
        return f"{namespace}{number}"
    return f"{_row_namespace(path)}{'' if id_column == 'mbid' else 'row-'}{number}"


def _namespace(path: Path, id_column: str, fields: dict[str, tuple[str, ...]]) -> str:
    if id_column != "mbid":
        return _row_namespace(path)
    is_recording = "artist" in fields and "composer" not in fields
    return f"https://musicbrainz.org/{'recording' if is_recording else 'work'}/"


def _is_iri(text: str) -> bool:
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True


def _read_graph(path: Path, mapping: FieldMapping) -> list[Record]:
    files = sorted(filter(is_rdf, path.rglob("*"))) if path.is_dir() else [path]
    # Published dumps have faults, such as bad language tags, that do not touch the records.
    quads = chain.from_iterable(read_rdf(file, lenient=True) for file in files)
    records = _read_mapped(quads, mapping) if mapping.fields else read_doremus(quads)
    valid = [record for record in records if _is_iri(record.id)]
    if len(valid) < len(records):
        log.warning(
            "%s: %d records have no valid IRI and are left out", path, len(records) - len(valid)
        )
    if not valid:
        remedy = "check its class and title" if mapping.fields else "describe it in a field mapping"
        raise InputError(
            f"{path} holds no works{'' if mapping.fields else ' in the DOREMUS model'}; {remedy}"
        )
    return valid


def _read_mapped(quads: Iterable[ox.Quad], mapping: FieldMapping) -> list[Record]:
    prefixes = {**PREFIXES, **mapping.prefixes}
    paths = {
        name: [_parse_path(text, prefixes) for text in texts]
        for name, texts in mapping.fields.items()
        if name != "id"
    }
    if not paths.get("title"):
        raise InputError('a field mapping for RDF needs a title, as in title = "rdfs:label"')
    steps = [step for alternatives in paths.values() for path in alternatives for step in path]
    graph = Triples(quads, {iri: iri for iri in [RDF + "type", *(s.lstrip("^") for s in steps)]})
    if mapping.rdf_class:
        kind = ox.NamedNode(_parse_path(mapping.rdf_class, prefixes)[0])
        subjects = graph.follow(kind, f"^{RDF}type")
    else:
        subjects = [node for path in paths["title"] for node in graph.subjects(path[0])]
    return [
        make_record(
            node.value,
            {
                name: [value_of(end).strip() for path in each for end in graph.follow(node, *path)]
                for name, each in paths.items()
            },
        )
        for node in sorted(set(subjects), key=value_of)
        if isinstance(node, ox.NamedNode)
    ]


def _parse_path(text: str, prefixes: dict[str, str]) -> list[str]:
    """Turn "^ex:wrote/foaf:name" into full IRIs, each with its ^ if it has one."""
    steps, position = [], 0
    while position < len(text) or not steps:
        step = _STEP.match(text, position)
        if step and step[2] is None and step[3] not in prefixes:
            raise InputError(f"the prefix {step[3]!r} in {text!r} is unknown; add it to [prefixes]")
        if not step or not _is_iri(iri := step[2] or prefixes.get(step[3], "") + (step[4] or "")):
            raise InputError(f'{text!r} is not a property path such as "dcterms:creator/foaf:name"')
        steps.append(step[1] + iri)
        position = step.end()
    return steps
