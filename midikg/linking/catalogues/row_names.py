"""The IRIs that we mint for the rows of a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from urllib.parse import quote

from midikg.linking.records import Catalogue, Record
from midikg.model.digests import digest
from midikg.ontology.namespaces import BASE

_NUMBERED = re.compile(rf"{re.escape(BASE)}row/[^/]+/\d+")
_BY_CONTENT = "c-"


def stem_of(name: str) -> str:
    return PurePath(name[:-3] if name.lower().endswith(".gz") else name).stem


def row_namespace(stem: str) -> str:
    return f"{BASE}row/{quote(stem, safe='')}/"


def is_numbered(iri: str) -> bool:
    return bool(_NUMBERED.fullmatch(iri))


def named_by_content(records: Iterable[Record], namespace: str) -> Iterator[Record]:
    """Name each record that has no identifier by what it says, so that its row may move."""
    met = Counter[str]()
    for record in records:
        if not record.id:
            name = digest(*filter(None, map(record.__getattribute__, record.__slots__)))
            met[name] += 1
            twin = f"-{met[name]}" if met[name] > 1 else ""
            record = replace(record, id=f"{namespace}{_BY_CONTENT}{name}{twin}")
        yield record


def row_numbers(catalogue: Catalogue) -> dict[str, str]:
    """Return a numbered IRI for each record of a table that has no identifiers, by its own IRI."""
    namespace, records = catalogue.namespace, catalogue.records
    if not namespace or not all(it.id.startswith(namespace + _BY_CONTENT) for it in records):
        return {}
    return {record.id: f"{namespace}{number}" for number, record in enumerate(records, 1)}


def kept_apart(catalogue: Catalogue, other: Catalogue) -> Catalogue:
    """Give a table's rows a namespace of their own, if its namesake has the same."""
    old = catalogue.namespace
    if old != other.namespace or not old.startswith(BASE) or catalogue.records == other.records:
        return catalogue
    new = f"{old[:-1]}-2/"
    records = [
        replace(it, id=it.id.replace(old, new), parent=it.parent.replace(old, new))
        for it in catalogue.records
    ]
    return Catalogue(catalogue.name, records, new)


def follow_rows(catalogue: Catalogue) -> Callable[[str, str], str]:
    """Return what gives a record's IRI from its label and an earlier IRI.

    A numbered IRI means that row if the label agrees, or else the only row with the label. Any
    other IRI is returned as it is.
    """
    by_label: dict[str, dict[str, str]] = defaultdict(dict)
    for record, numbered in zip(catalogue.records, row_numbers(catalogue).values(), strict=False):
        for label in (record.label, ""):
            by_label[label][numbered] = record.id

    def find(iri: str, label: str) -> str:
        rows = by_label.get(label, {})
        if not iri.removeprefix(catalogue.namespace).isdecimal():
            return iri
        return rows.get(iri) or (next(iter(rows.values())) if label and len(rows) == 1 else iri)

    return find
