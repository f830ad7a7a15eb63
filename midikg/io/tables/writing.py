"""Tables that read back unchanged, and in which no text is a formula."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import IO, Any, BinaryIO, TextIO, cast

from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.io.tables.cells import cell_text, escape_cell
from midikg.io.tables.delimited import write_delimited

Row = Mapping[str, object] | Sequence[object]


def write_table(
    target: str | os.PathLike[str] | IO[Any],
    columns: Sequence[str],
    rows: Iterable[Row],
    *,
    delimiter: str = ",",
    suffix: str = "",
) -> None:
    """Write rows, given as mappings or sequences, so that `read_table` returns the same text.

    A file is replaced whole, as TSV, xlsx or Parquet if its name says so, and else as CSV. A stream
    takes text, unless `suffix` names the format of a binary one. In xlsx and Parquet, text stays
    text and numbers stay numbers.
    """
    values = (list(map(row.get, columns)) if isinstance(row, Mapping) else row for row in rows)
    if isinstance(target, str | os.PathLike):
        suffix = table_suffix(Path(target))
        if suffix in (".xls", ".xlsm", ".ods"):
            raise InputError(f"cannot write {target}: use .csv, .tsv, .xlsx or .parquet")
        with writing(target) as stream:
            _write_bytes(stream, suffix, columns, values, delimiter)
    elif suffix:
        _write_bytes(cast(BinaryIO, target), suffix, columns, values, delimiter)
    else:
        write_delimited(cast(TextIO, target), _escaped(columns, values), delimiter)


def table_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _escaped(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[list[str]]:
    return (list(map(escape_cell, row)) for row in chain([columns], rows))


def _write_bytes(
    stream: BinaryIO,
    suffix: str,
    columns: Sequence[str],
    rows: Iterator[Sequence[object]],
    delimiter: str,
) -> None:
    if suffix == ".xlsx":
        from midikg.io.tables.xlsx_writing import write_workbook

        # A zip is finished by seeking, which a compressed stream cannot do.
        packed = io.BytesIO()
        write_workbook(packed, columns, rows)
        stream.write(packed.getbuffer())
    elif suffix == ".parquet":
        _write_parquet(stream, columns, rows)
    else:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        delimiter = "\t" if suffix in (".tsv", ".tab") else delimiter
        write_delimited(text, _escaped(columns, rows), delimiter)
        text.detach()


def _write_parquet(
    stream: BinaryIO, columns: Sequence[str], rows: Iterator[Sequence[object]]
) -> None:
    import pyarrow
    import pyarrow.parquet

    arrays = {}
    for name, *values in zip_longest(columns, *rows):
        known = [None if value == "" else value for value in values]
        try:
            array = pyarrow.array(known)
        except (pyarrow.ArrowException, OverflowError, UnicodeError):  # Values of several kinds.
            array = pyarrow.array([cell_text(value) or None for value in known])
        arrays[name] = array.cast(pyarrow.string()) if array.type == pyarrow.null() else array
    pyarrow.parquet.write_table(pyarrow.table(arrays), stream)
