"""Field mappings: which column or property path of a source holds which field of a record."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from midikg.errors import InputError
from midikg.linking.catalogues.triples import distinct, is_iri
from midikg.linking.records import Record
from midikg.text.codes import OWNERS
from midikg.text.folding import listed

# The columns that fill each field when no mapping is given, the preferred one first.
USUAL_COLUMNS = {
    "id": ("id", "iri", "mbid"),
    "title": ("title", "work title", "track title", "canonical title", "name", "label", "work"),
    "composer": ("composer", "composers", "composer name", "track composer", "canonical composer"),
    "artist": ("artist", "artists", "artist credit", "artist name", "performer"),
    "catalogue": ("catalogue", "catalog", "catalogue number", "catalog number", "series number"),
    "opus": ("opus", "op"),
    "number": ("number", "no"),
    "key": ("key",),
    "genre": ("genre", "form"),
    "casting": ("casting", "instruments", "instrumentation", "scoring", "instrument"),
    "movement": ("movement", "movement title"),
    "parent": ("parent",),
    "date": ("date", "year"),
    "album": ("album", "release"),
    "note": ("note", "disambiguation", "subtitle"),
}
_PLURALS = {name: f"{name}s" for name in listed("title composer artist number key genre date note")}
_PLURALS |= {"catalogue": "catalogue_numbers", "opus": "catalogue_numbers", "casting": "casting"}
PEOPLE = ("composer", "artist")
_SCHEMES = ("http://", "https://")
_BETWEEN_IRIS = re.compile(r"[\s|]+|[;,]\s*(?=http)")
_PATH_COLUMNS = ("path", "file", "filename", "file name")


@dataclass(frozen=True, slots=True)
class FieldMapping:
    """`fields` gives, for each field, its columns or its property paths."""

    fields: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    source: str = ""
    name: str = ""
    namespace: str = ""
    rdf_class: str = ""
    prefixes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "FieldMapping":
        """Check and take the keys of a mapping file."""
        _refuse_unknown(
            values, ["source", "name", "namespace", "class", "prefixes", "fields"], "key"
        )
        tables = [values.get(key, {}) for key in ("fields", "prefixes")]
        texts = [values.get(key, "") for key in ("source", "name", "namespace", "class")]
        if not all(isinstance(table, dict) for table in tables):
            raise InputError("in a field mapping, [fields] and [prefixes] must be tables")
        fields = {name: tuple(v) if isinstance(v, list) else (v,) for name, v in tables[0].items()}
        _refuse_unknown(fields, list(USUAL_COLUMNS), "field")
        for value in [*texts, *tables[1].values(), *(v for each in fields.values() for v in each)]:
            if not isinstance(value, str):
                raise InputError(f"in a field mapping, {value!r} must be text in quotes")
        source, name, namespace, rdf_class = texts
        return cls(fields, source, name, namespace, rdf_class, tables[1])

    @classmethod
    def load(cls, path: Path) -> "FieldMapping":
        try:
            with path.open("rb") as stream:
                return cls.from_dict(tomllib.load(stream))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not a valid field mapping: {error}") from error


def _refuse_unknown(given: Mapping[str, Any], known: list[str], kind: str) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"a field mapping has no {kind} {name!r}; use {', '.join(known)}")


def usual_fields(columns: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Return the fields that these columns fill by their names alone."""
    spelled = {re.sub(r"[ _-]", "", column): column for column in reversed(columns)}
    fields = {}
    for name, usual in (USUAL_COLUMNS | {"title": USUAL_COLUMNS["title"] + _PATH_COLUMNS}).items():
        present = [spelled[key] for column in usual if (key := column.replace(" ", "")) in spelled]
        if present:
            fields[name] = tuple(present if name in ("catalogue", "composer") else present[:1])
    if own := tuple(column for column in columns if column in OWNERS):
        fields["catalogue"] = fields.get("catalogue", ()) + own
    return fields


def cell_text(column: str, value: str) -> str:
    """In a column named "bwv", 846 means BWV 846."""
    return f"{column} {value}" if column in OWNERS and value[:1].isdigit() else value


def iris_in(cell: str) -> list[str]:
    """Return the IRIs of a cell that begins with one."""
    return list(filter(is_iri, _BETWEEN_IRIS.split(cell))) if cell.startswith(_SCHEMES) else []


def make_record(
    iri: str, values: Mapping[str, Sequence[str]], iri_of: Callable[[str], str] = str
) -> Record:
    """Build a record from the values of its fields; `iri_of` resolves the parent's identifier."""
    given: dict[str, Any] = {}
    for name, texts in values.items():
        filled = distinct(texts) if len(texts) != 1 else (texts[0],) if texts[0] else ()
        if not filled:
            continue
        if name == "opus":
            filled = tuple(f"Op. {text}" if text[0].isdigit() else text for text in filled)
        elif name in PEOPLE and (cells := [text for text in filled if text.startswith(_SCHEMES)]):
            given[f"{name}_ids"] = distinct(iri for cell in cells for iri in iris_in(cell))
            filled = tuple(text for text in filled if text not in cells)
        if name in _PLURALS:
            given[_PLURALS[name]] = given.get(_PLURALS[name], ()) + filled
        else:
            given[name] = iri_of(filled[0]) if name == "parent" else ". ".join(filled)
    return Record(iri, **given)
