"""The IRIs that we mint for the rows of a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from urllib.parse import quote

from midikg.linking.records import Catalogue, Record
from midikg.model.digests import digest
from midikg.ontology.namespaces import BASE

_NUMBERED = re.compile(rf"{re.escape(BASE)}row/[^/]+/\d+")
_BY_CONTENT = "c-"
_RETIRED = "-was-"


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
    return moved_to(catalogue, f"{old[:-1]}-2/")


def moved_to(catalogue: Catalogue, new: str) -> Catalogue:
    """Return a table with its rows in another namespace."""
    old = catalogue.namespace
    records = [
        replace(it, id=it.id.replace(old, new), parent=it.parent.replace(old, new))
        for it in catalogue.records
    ]
    return replace(catalogue, records=records, namespace=new)


class NumberedRows:
    """Finds the row that an IRI with a number once meant, since numbers pass to other rows."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._namespace = catalogue.namespace
        positions = row_numbers(catalogue)
        self._has_ids = not positions
        self._by_label: dict[str, dict[str, str]] = defaultdict(dict)
        for record in catalogue.records if catalogue.namespace else ():
            if positions or is_numbered(record.id):
                for label in (record.label, ""):
                    self._by_label[label][positions.get(record.id, record.id)] = record.id

    def find(self, iri: str, label: str, *, is_offered: bool) -> str:
        """Return the present IRI of the record that had this IRI and this label.

        That is the row with the number if its label agrees, or else the only row with the label.
        Where the numbers are identifiers, that row may be a mere namesake, so it counts only if
        the link `is_offered` again. Otherwise the result is an IRI that no row has.
        """
        numbered = iri.partition(_RETIRED)[0]
        if not self._namespace or not numbered.removeprefix(self._namespace).isdecimal():
            return iri
        rows = self._by_label.get(label, {})
        if numbered in rows:
            return rows[numbered]
        if label and len(rows) == 1 and (is_offered or not self._has_ids):
            return next(iter(rows.values()))
        is_taken = self._has_ids and numbered in self._by_label.get("", ())
        return f"{numbered}{_RETIRED}{digest(label)}" if is_taken else iri
