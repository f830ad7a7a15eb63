"""Finding the table in a file, and cleaning its cells."""

import logging
import os
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from midikg.errors import InputError
from midikg.io.controls import without_controls
from midikg.io.tables.cells import UNKNOWN_MARKERS, Line, Sheet, column_name, unescape
from midikg.io.tables.delimited import read_delimited

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".csv.gz", ".tsv.gz")
_HEADER_WINDOW = 200
# Empty rows, and the fence of a table copied out of Markdown.
_FILLERS = ("", "```")

log = logging.getLogger("midikg")


@dataclass(frozen=True, slots=True)
class Table:
    """`rows` are keyed by `columns`, the cleaned `headers`. Unknown cells are empty."""

    columns: tuple[str, ...]
    headers: tuple[str, ...]
    rows: list[dict[str, str]]
    line_numbers: list[int]


def read_table(
    path: str | os.PathLike[str], *, expect: Collection[str] = (), verbatim: Collection[str] = ()
) -> Table:
    """Read a CSV, TSV or xlsx file.

    `expect` names columns that tell the header from a title above it, and the right sheet from
    the others; none has to be present. In the `verbatim` columns, "?" and the like are values.
    """
    file = Path(path)
    sheet, _, header, body = find_table(file, expect)
    for warning in sheet.warnings:
        log.warning("%s: %s", file, warning)
    return _table(file, header, body, verbatim)


def find_table(
    file: Path, expect: Collection[str]
) -> tuple[Sheet, list[Line], Line, Iterator[Line]]:
    """Return the sheet that holds the table, and its filled rows: above, header and body."""
    expected = {column_name(name) for name in expect}
    tables = []
    for sheet in _sheets(file, expected):
        filled = (line for line in sheet.lines if "".join(line[1]).strip() not in _FILLERS)
        if head := list(islice(filled, _HEADER_WINDOW)):
            start = _header_position([cells for _, cells in head], expected)
            tables.append((sheet, head[:start], head[start], chain(head[start + 1 :], filled)))
    if not tables:
        raise InputError(f"the table {file} is empty; it needs a header row")
    chosen = max(tables, key=lambda table: _hits(table[2][1], expected))
    if len(tables) > 1:
        chosen[0].warnings.append(f"of its {len(tables)} sheets, only {chosen[0].name!r} is read")
    return chosen


def _sheets(file: Path, expected: Collection[str]) -> list[Sheet]:
    try:
        if file.suffix.lower() not in (".xlsx", ".xlsm"):
            return [read_delimited(file, expected)]
        from midikg.io.tables.xlsx_reading import open_workbook

        with open_workbook(file) as book:
            return book.read()
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read the table {file}: {cause}") from error


def clean(cell: str) -> str:
    """Return a cell's text, with "?" and the like as they stand."""
    return unescape(_tidy(cell))


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", without_controls(cell)).strip()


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
    headers = list(map(clean, typed))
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
        text = "".join(cells)
        tidy = str.strip if text.isascii() and text.isprintable() else _tidy
        values = [
            "" if cell in UNKNOWN_MARKERS else unescape(cell) if cell[:1] == "'" else cell
            for cell in map(tidy, cells)
        ]
        for place in kept:
            values[place] = clean(cells[place])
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
