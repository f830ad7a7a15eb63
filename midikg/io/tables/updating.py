"""Refreshing a table that its user also writes in."""

import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.io.tables.cells import Sheet, cell_text, column_name, escape_cell
from midikg.io.tables.delimited import write_delimited
from midikg.io.tables.reading import clean, find_table
from midikg.io.tables.writing import table_suffix, write_table

# Row and column, both from 1, to the new value.
_Changes = dict[int, dict[int, object]]


def update_table(
    path: str | os.PathLike[str],
    columns: Sequence[str],
    rows: Iterable[Mapping[str, object]],
    *,
    key: Sequence[str],
    was_written: Callable[[Mapping[str, str]], object] = lambda row: False,
) -> None:
    """Write `rows` into the table at `path`, keeping all that its user added.

    A row goes where the `key` columns match, or else at the end; None leaves a cell as it is. Other
    sheets, columns and rows, the order of the rows, formulas, comments and formats all stay. A row
    that is no longer among `rows` goes only if `was_written` says it is ours and the user has added
    nothing to it. A missing or empty file is simply written.
    """
    file = Path(path)
    if not file.is_file() or not file.stat().st_size or table_suffix(file) == ".parquet":
        write_table(file, columns, rows)
        return
    sheet, above, (header_line, header), body = find_table(file, columns)
    names = [column_name(clean(cell)) for cell in header]
    if missing := [name for name in key if column_name(name) not in names]:
        raise InputError(
            f"{file} holds another table, with no {missing[0]!r} column; choose a new file name"
        )
    lines = dict([*above, (header_line, header), *body])
    width = max(map(len, lines.values()))
    added = [name for name in columns if column_name(name) not in names]
    names += [""] * (width - len(names)) + list(map(column_name, added))
    places = {name: names.index(column_name(name)) for name in columns}
    changes: _Changes = {header_line: {places[name] + 1: name for name in added}}

    fresh = {tuple(cell_text(row[name]).strip() for name in key): row for row in rows}
    unplaced, outdated = dict(fresh), set()
    for number, cells in lines.items():
        if number <= header_line:
            continue
        texts = list(map(clean, cells)) + [""] * (len(names) - len(cells))
        old = {name: texts[place] for name, place in places.items()}
        identity = tuple(old[name] for name in key)
        if (row := fresh.get(identity)) is not None:
            unplaced.pop(identity, None)
            changes[number] = {
                places[name] + 1: value
                for name in columns
                if (value := row.get(name)) is not None and cell_text(value).strip() != old[name]
            }
        elif sum(map(bool, texts)) == sum(map(bool, old.values())) and was_written(old):
            outdated.add(number)
    for number, row in enumerate(unplaced.values(), start=max(lines) + 1):
        changes[number] = {place + 1: row.get(name) for name, place in places.items()}

    if sheet.delimiter:
        kept = {number: cells for number, cells in lines.items() if number not in outdated}
        _update_text(file, sheet, kept, changes, len(names), header_line)
    else:
        _update_workbook(file, sheet, changes, outdated, places.values())


def _update_text(
    file: Path,
    sheet: Sheet,
    lines: dict[int, list[str]],
    changes: _Changes,
    width: int,
    header_line: int,
) -> None:
    def line(number: int) -> list[str]:
        cells = lines.get(number, [])
        cells += [""] * (width - len(cells) if number >= header_line else 0)
        for column, value in changes.get(number, {}).items():
            cells[column - 1] = escape_cell(value)
        return cells

    # The user's encoding may lack our letters. Excel takes UTF-8 for such only after a mark.
    encoding = sheet.encoding if sheet.encoding.startswith("utf") else "utf-8-sig"
    text = io.StringIO()
    write_delimited(text, map(line, sorted(lines.keys() | changes.keys())), sheet.delimiter)
    with writing(file) as stream:
        stream.write(text.getvalue().encode(encoding))


def _update_workbook(
    file: Path, sheet: Sheet, changes: _Changes, outdated: set[int], places: Iterable[int]
) -> None:
    from midikg.io.tables.xlsx_reading import open_workbook
    from midikg.io.tables.xlsx_writing import write_changed

    # Formulas and comments refer to rows by number, so a row is emptied and never removed.
    emptied = dict.fromkeys(place + 1 for place in places)
    with writing(file) as stream, open_workbook(file) as book:
        changes |= dict.fromkeys(outdated - book.commented_rows(sheet.name), emptied)
        write_changed(stream, book, sheet.name, {n: new for n, new in changes.items() if new})
