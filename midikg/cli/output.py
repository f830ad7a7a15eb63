"""How results reach standard output."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from midikg.reports import Rows

_IRI_COLUMNS = "piece", "group_iri"
_CONTROLS = dict.fromkeys((*range(32), *range(127, 160)), "�") | {9: " ", 10: " "}
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in range(127, 160)}


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="Output form.")
]


def printable(value: object) -> str:
    """Return text that cannot steer a terminal."""
    return str(value).translate(_CONTROLS)


def cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    return "" if value is None else str(value)


def say(message: str = "") -> None:
    """Print one line of a result."""
    print(printable(message))


def json_text(value: object, indent: int | None = None) -> str:
    """Return JSON in which the control characters past ASCII are escaped too."""
    return json.dumps(value, ensure_ascii=False, indent=indent).translate(_JSON_ESCAPES)


def print_json(value: object) -> None:
    print(json_text(value, indent=2))


def print_records(records: "Rows[Any]", form: Format) -> None:
    """Print a column for each attribute. A table for reading leaves out the IRIs."""
    names = [it.name for it in fields(records.kind)]
    names = [name for name in names if form is not Format.table or name not in _IRI_COLUMNS]
    print_rows(names, ([getattr(record, name) for name in names] for record in records), form)


def print_rows(
    columns: Sequence[str], rows: Iterable[Sequence[object]], form: Format = Format.table
) -> None:
    """Print an aligned table, CSV, or JSON Lines."""
    if form is Format.json:
        for row in rows:
            print(json_text(dict(zip(columns, row, strict=True))))
    elif form is Format.csv:
        from midikg.io.tables import write_table

        write_table(sys.stdout, columns, ([cell(value) for value in row] for row in rows))
    else:
        from rich.cells import cell_len

        lines = [
            list(map(printable, columns)),
            *([printable(cell(value)) for value in row] for row in rows),
        ]
        widths = [min(60, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        for texts in lines:
            padded = (t + " " * (w - cell_len(t)) for t, w in zip(texts, widths, strict=True))
            print("  ".join(padded).rstrip())
