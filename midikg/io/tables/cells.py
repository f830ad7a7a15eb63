"""What every format shares: raw sheets, unknown cells, and the apostrophe that keeps text text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from midikg.errors import LimitError
from midikg.io.controls import without_controls

MAX_TABLE_BYTES = 2**30
# What a spreadsheet shows, and saves in a CSV file, for a formula that failed.
_ERRORS = (
    *("#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#NV", "#BEZUG!", "#WERT!", "#VALEUR!", "#NOM?", "#N/D", "#¡REF!", "#¡VALOR!", "#RIF!"),
)
UNKNOWN_MARKERS = frozenset(
    spelling
    for marker in ("?", "??", "???", "-", "--", "–", "—", "n/a", "n.a.", "#n/a", "null", "unknown")
    for spelling in (marker, marker.upper(), marker.title(), marker.capitalize())
) | {"NA", "NaN", "\\N", *_ERRORS}
_FORMULA = re.compile(r"\s|[=@＝＋－＠]|[+-](?!\d+(\.\d+)?(e[+-]?\d+)?\Z)")

# A row's number, from 1, and its cells.
Line = tuple[int, list[str]]


@dataclass(frozen=True, slots=True)
class Sheet:
    """Raw rows, before any header is known. A text file is one sheet with no name."""

    name: str
    lines: Iterator[Line]
    warnings: list[str] = field(default_factory=list)
    delimiter: str = ""
    encoding: str = ""


def check_size(path: Path, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise LimitError(f"{path} holds over {MAX_TABLE_BYTES >> 20} MiB of text; split the table")


def column_name(header: str) -> str:
    """Return the key that a header has in a row.

    >>> column_name(" Artist  Group ")
    'artist group'
    """
    return " ".join(header.replace("\ufeff", "").replace("\u200b", "").lower().split())


def needs_escape(text: str) -> bool:
    bare = text.lstrip("'")
    return bare in UNKNOWN_MARKERS or _FORMULA.match(bare) is not None


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and needs_escape(cell) else cell


def cell_text(value: object) -> str:
    """Return a value as text that is harmless in XML and on a terminal."""
    if isinstance(value, str):
        return without_controls(value)
    if value is None:
        return ""
    return str(value).lower() if isinstance(value, bool) else without_controls(str(value))


def escape_cell(value: object) -> str:
    """Return a cell's text, behind an apostrophe if it would read as a formula or as unknown.

    >>> escape_cell("=1+1"), escape_cell(-0.5), escape_cell(True), escape_cell(None)
    ("'=1+1", '-0.5', 'true', '')
    """
    text = cell_text(value)
    return "'" + text if needs_escape(text) else text
