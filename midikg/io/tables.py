"""Tables as people save them, and tables that are safe to open in a spreadsheet."""

import csv
import io
import logging
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.io.cells import Line, read_sheets

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".csv.gz", ".tsv.gz")
UNKNOWN_MARKERS = frozenset(
    spelling
    for marker in ("?", "??", "???", "-", "--", "–", "—", "n/a", "n.a.", "#n/a", "null", "unknown")
    for spelling in (marker, marker.upper(), marker.title(), marker.capitalize())
) | {"NA", "NaN", "\\N"}
_HEADER_WINDOW = 200
_FORMULA = re.compile(r"\s|[=@＝＋－＠]|[+-](?!\d+(\.\d+)?(e[+-]?\d+)?\Z)")

Row = Mapping[str, object] | Sequence[object]
log = logging.getLogger("midikg")


@dataclass(frozen=True, slots=True)
class Table:
    """`rows` are keyed by `columns`, the cleaned `headers`. Unknown cells are empty."""

    columns: tuple[str, ...]
    headers: tuple[str, ...]
    rows: list[dict[str, str]]
    line_numbers: list[int]


def column_name(header: str) -> str:
    """Return the key that a header has in a row.

    >>> column_name(" Artist  Group ")
    'artist group'
    """
    return " ".join(header.replace("\ufeff", "").replace("\u200b", "").lower().split())


def read_table(
    path: str | os.PathLike[str], *, expect: Collection[str] = (), verbatim: Collection[str] = ()
) -> Table:
    """Read a CSV, TSV or xlsx file.

    `expect` names columns that tell the header from a title above it, and the right sheet from
    the others; none has to be present. In the `verbatim` columns, "?" and the like are values.
    """
    file = Path(path)
    expected = {column_name(name) for name in expect}
    sheets = {}
    for name, lines in read_sheets(file, expected).items():
        filled = (line for line in lines if "".join(line[1]).strip())
        if head := list(islice(filled, _HEADER_WINDOW)):
            start = _header_position([cells for _, cells in head], expected)
            sheets[name] = (head[start], chain(head[start + 1 :], filled))
    if not sheets:
        raise InputError(f"the table {file} is empty; it needs a header row")
    chosen = max(sheets, key=lambda name: _hits(sheets[name][0][1], expected))
    if len(sheets) > 1:
        log.warning("%s has %d sheets; only %r is read", file, len(sheets), chosen)
    return _table(file, *sheets[chosen], verbatim)


def _hits(cells: list[str], expected: set[str]) -> int:
    return len(expected.intersection(map(column_name, cells)))


def _extent(cells: list[str]) -> int:
    return max(place for place, cell in enumerate(cells, start=1) if cell.strip())


def _header_position(head: list[list[str]], expected: set[str]) -> int:
    """Return the row with most expected names, else the first that is as wide as the body."""
    extents = [_extent(cells) for cells in head]
    ranks = [
        (_hits(cells, expected), extent > 1) for cells, extent in zip(head, extents, strict=True)
    ]
    if max(ranks)[0]:
        return ranks.index(max(ranks))
    usual = Counter(extent for extent in extents if extent > 1).most_common(1)
    width = usual[0][0] if usual else 1
    return next(place for place, extent in enumerate(extents) if extent >= width)


def _table(file: Path, header: Line, body: Iterator[Line], verbatim: Collection[str]) -> Table:
    header_line, typed = header
    headers = [_unescape(cell.strip()) for cell in typed]
    names = [column_name(cell) for cell in headers]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(
                f"{file}, line {header_line}: {count} columns are named {name!r}; rename them"
            )
    width = len(names)
    kept = [place for place, name in enumerate(names) if name in verbatim]
    unnamed = [place for place, name in enumerate(names) if not name]
    dropped: set[int] = set()
    rows, line_numbers = [], []
    for number, cells in body:
        if len(cells) != width:
            if surplus := "".join(cells[width:]).strip():
                raise InputError(
                    f"{file}, line {number}: {surplus[:40]!r} lies past the {width} columns of the "
                    f"header on line {header_line}; name its column, or quote the cell it is from"
                )
            cells = (cells + [""] * width)[:width]
        if cells == typed:
            continue
        values = [
            "" if cell in UNKNOWN_MARKERS else _unescape(cell) if cell[:1] == "'" else cell
            for cell in map(str.strip, cells)
        ]
        for place in kept:
            values[place] = _unescape(cells[place].strip())
        row = dict(zip(names, values, strict=True))
        if unnamed:
            dropped.update(place + 1 for place in unnamed if values[place])
            del row[""]
        rows.append(row)
        line_numbers.append(number)
    for place in sorted(dropped):
        log.warning("%s: column %d has no name in the header and is left out", file, place)
    named_headers = tuple(cell for cell, name in zip(headers, names, strict=True) if name)
    return Table(tuple(filter(None, names)), named_headers, rows, line_numbers)


def _needs_escape(text: str) -> bool:
    bare = text.lstrip("'")
    return bare in UNKNOWN_MARKERS or _FORMULA.match(bare) is not None


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_escape(cell) else cell


def escape_cell(value: object) -> str:
    """Return a cell's text, behind an apostrophe if it would read as a formula or as unknown.

    >>> escape_cell("=1+1"), escape_cell(-0.5), escape_cell(True), escape_cell(None)
    ("'=1+1", '-0.5', 'true', '')
    """
    if value is None:
        return ""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return "'" + text if _needs_escape(text) else text


def write_table(
    target: str | os.PathLike[str] | TextIO,
    columns: Sequence[str],
    rows: Iterable[Row],
    *,
    delimiter: str = ",",
) -> None:
    """Write rows, given as mappings or sequences, so that `read_table` returns the same text.

    A file is replaced whole, as TSV or xlsx if its name says so.
    """
    lines = (
        [
            escape_cell(value)
            for value in (map(row.get, columns) if isinstance(row, Mapping) else row)
        ]
        for row in chain([columns], rows)
    )
    if not isinstance(target, str | os.PathLike):
        _write_delimited(target, lines, delimiter)
        return
    name = Path(target).name.lower().removesuffix(".gz")
    with writing(target) as stream:
        if name.endswith(".xlsx"):
            stream.write(_workbook(lines))
        else:
            text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
            _write_delimited(text, lines, "\t" if name.endswith((".tsv", ".tab")) else delimiter)
            text.detach()


def _write_delimited(stream: TextIO, lines: Iterable[list[str]], delimiter: str) -> None:
    plain = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    quoted = csv.writer(stream, plain.dialect, quoting=csv.QUOTE_ALL)
    for cells in lines:
        # Before Python 3.13, csv leaves a lone carriage return unquoted.
        (quoted if "\r" in "".join(cells) else plain).writerow(cells)


def _workbook(lines: Iterable[list[str]]) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for cells in lines:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub("\ufffd", cell) or None for cell in cells])
    packed = io.BytesIO()
    book.save(packed)
    return packed.getvalue()
