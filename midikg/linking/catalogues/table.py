"""A table with a row for each record."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from urllib.parse import quote

from midikg.errors import InputError
from midikg.io.memory import collector_paused
from midikg.io.tables import TABLE_SUFFIXES, Table, column_name, read_table
from midikg.linking.catalogues.field_mapping import (
    PEOPLE,
    USUAL_COLUMNS,
    cell_text,
    make_record,
    usual_fields,
)
from midikg.linking.catalogues.opening import Source
from midikg.linking.catalogues.row_names import named_by_content, row_namespace, stem_of
from midikg.linking.catalogues.triples import distinct, is_iri
from midikg.linking.records import Catalogue, Record
from midikg.model.people import Musician

Fields = dict[str, tuple[str, ...]]
_ABSOLUTE = re.compile(r"https?://|urn:")
_MBID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Columns with these words hold the address of something other than the record itself.
_OTHER_THING = re.compile(
    "audio|video|youtube|spotify|image|cover|pdf|score|midi|file|download|source|licen[cs]e|rights"
    "|site|page|publisher|lyricist|librettist|arranger|author|creator|performer"
)
_ITSELF = re.compile(r"(?:expression|work|recording|song|record)?[ _]?(?:id|iri|uri)?")
_SAMPLED_CELLS = 200

log = logging.getLogger("midikg")


def takes(source: Source) -> bool:
    return source.path.is_file() and source.path.name.lower().endswith(TABLE_SUFFIXES)


@collector_paused()
def read(source: Source) -> Catalogue:
    path, mapping = source.path, source.mapping
    mapped = {name: tuple(map(column_name, columns)) for name, columns in mapping.fields.items()}
    table = read_table(path, expect=list(chain.from_iterable((mapped or USUAL_COLUMNS).values())))
    fields = _fields(path, table, mapped)
    if people := _only_people(table, fields):
        return Catalogue(path.name, [], people=people)
    kind = "recording" if "artist" in fields and "composer" not in fields else "work"
    _add_iri_columns(path, table, fields)
    id_column = next(iter(fields.pop("id", ())), "")
    rows = row_namespace(stem_of(path.name))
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
    records = list(named_by_content(records, unnamed))
    return Catalogue(path.name, records, namespace, _people(records))


def _fields(path: Path, table: Table, mapped: Fields) -> Fields:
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


def _sample(table: Table, column: str) -> list[str]:
    return list(islice(filter(None, (row[column] for row in table.rows)), _SAMPLED_CELLS))


def _holds_iris(table: Table, column: str) -> bool:
    cells = _sample(table, column)
    return 2 * sum(bool(_ABSOLUTE.match(cell)) for cell in cells) > len(cells)


def _add_iri_columns(path: Path, table: Table, fields: Fields) -> None:
    """Give the columns of IRIs that no field has taken to the people, and one to the record."""
    left = []
    for column in [it for it in table.columns if it not in set(chain(*fields.values()))]:
        role = next((name for name in PEOPLE if column.startswith(name)), None)
        if role and column.endswith(("mbid", "mbids")):
            for row in table.rows:
                mbids = _MBID.findall(row[column])
                row[column] = " ".join(f"https://musicbrainz.org/artist/{it}" for it in mbids)
        if not _holds_iris(table, column):
            continue
        if role:
            fields[role] = (*fields.get(role, ()), column)
        elif 2 * len({row[column] for row in table.rows}) > len(table.rows):
            left.append(column)
    fitting = [it for it in left if _ITSELF.fullmatch(it)] or [
        it for it in left if not _OTHER_THING.search(it)
    ]
    if "id" not in fields and len(fitting) == 1:
        fields["id"] = (fitting[0],)
        if not _ITSELF.fullmatch(fitting[0]):
            log.warning("%s: the IRIs of the column %r name its records", path, fitting[0])
    elif left and not ("id" in fields and _has_own_iris(table, fields["id"][0])):
        message = "%s: the IRIs in %s are not used; if they name the records, call their column id"
        log.warning(message, path, " and ".join(map(repr, left)))


def _has_own_iris(table: Table, id_column: str) -> bool:
    return id_column == "mbid" or _holds_iris(table, id_column)


def _only_people(table: Table, fields: Fields) -> list[Musician]:
    """A table of names beside the IRIs of composers or artists lists no works."""
    roles = [column for role in PEOPLE for column in fields.get(role, ())]
    if fields.get("title") != ("name",) or len(fields) > 2 or len(roles) != 1:
        return []
    if not _holds_iris(table, roles[0]):
        return []
    pairs = ((row[roles[0]], row["name"]) for row in table.rows if is_iri(row[roles[0]]))
    return _merged(((iri,), (name,)) for iri, name in pairs)


def _people(records: Sequence[Record]) -> list[Musician]:
    credits = dict.fromkeys((it.composer_ids, it.composers) for it in records if it.composer_ids)
    credits |= dict.fromkeys((it.artist_ids, it.artists) for it in records if it.artist_ids)
    return _merged(pair for iris, names in credits for pair in _paired(iris, names))


def _paired(
    iris: tuple[str, ...], cells: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """One name may have an IRI in each of several databases. Several names have one IRI each."""
    names = distinct(name.strip() for cell in cells for name in re.split("[|;]", cell))
    if len(iris) == 1:
        yield iris, cells
    elif len(names) == 1 and len({iri.rpartition("/")[0] for iri in iris}) == len(iris):
        yield iris, names
    elif len(names) == len(iris):
        yield from (((iri,), (name,)) for iri, name in zip(iris, names, strict=True))


def _merged(pairs: Iterator[tuple[tuple[str, ...], tuple[str, ...]]]) -> list[Musician]:
    people: dict[str, Musician] = {}
    for iris, names in pairs:
        known = people.get(iris[0], Musician())
        people[iris[0]] = Musician(distinct(known.iris + iris), distinct(known.names + names))
    return list(people.values())
