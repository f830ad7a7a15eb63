"""The raw cells of a CSV, TSV or xlsx file, before any header is known."""

import csv
import datetime
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

from midikg.errors import InputError, LimitError

MAX_TABLE_BYTES = 2**30
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# In order of preference: a tab is the least likely to be mere punctuation.
DELIMITERS = "\t;,"
_SNIFFED_CHARACTERS = 16_000

Line = tuple[int, list[str]]


def read_sheets(path: Path, expected: Collection[str] = ()) -> dict[str, Iterator[Line]]:
    """Return the numbered rows of each visible sheet. A text file is one sheet with no name."""
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            return _workbook(path)
        return {"": _delimited(path, _text(path), expected)}
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read the table {path}: {cause}") from error


def _check_size(path: Path, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise LimitError(f"{path} holds over {MAX_TABLE_BYTES >> 20} MiB of text; split the table")


def _text(path: Path) -> str:
    import chardet

    _check_size(path, path.stat().st_size)
    data = bytearray()
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        while block := stream.read(2**22):
            data += block
            _check_size(path, len(data))
    # Without the padding, a final accent would pass for the start of a UTF-8 character.
    guess = chardet.detect(
        data + b"\n\n", max_bytes=len(data) + 2, include_encodings=ENCODINGS, no_match_encoding=None
    )
    try:
        return unicodedata.normalize("NFC", data.decode(guess["encoding"] or "utf-8"))
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV UTF-8 or xlsx"
        ) from error


def _sample(text: str, expected: Collection[str]) -> str:
    """Return the line with most expected columns, which no title or list in a cell can blur."""

    def likeness(line: str) -> tuple[int, bool]:
        cells = {cell.strip(' "').lower() for cell in re.split(f"[{DELIMITERS}]", line)}
        return len(cells.intersection(expected)), len(cells) > 1

    opening = text[:_SNIFFED_CHARACTERS]
    header = max(opening.splitlines(), key=likeness, default="")
    return header if likeness(header)[0] else opening


def _delimited(path: Path, text: str, expected: Collection[str]) -> Iterator[Line]:
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    sample = _sample(text, expected)
    delimiter = max(DELIMITERS, key=lambda it: pattern_score(sample, SimpleDialect(it, '"', "")))
    lines = io.StringIO(text, newline="").readlines()
    del text
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            # A stray quote within a line is harmless; one that swallows later rows is not.
            if reader.line_num > start + 1:
                record = lines[start : reader.line_num]
                next(csv.reader(record, reader.dialect, strict=True))
            yield start + 1, cells
            start = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start + 1}: a quotation mark is not closed, or a cell is too long "
            f"({error}); correct that line"
        ) from error


def _workbook(path: Path) -> dict[str, Iterator[Line]]:
    import openpyxl

    sheets: dict[str, Iterator[Line]] = {}
    try:
        with zipfile.ZipFile(path) as package:
            _check_size(path, sum(member.file_size for member in package.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                # Some writers record a wrong extent, which would cut rows off.
                sheet.reset_dimensions()
                rows = [[_cell_text(value) for value in row] for row in sheet.values]
                sheets[sheet.title] = enumerate(rows, start=1)
    except (LimitError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # openpyxl passes on the errors of its zip and XML readers
        raise InputError(
            f"{path} is damaged, encrypted or not an xlsx workbook; save it again as xlsx or CSV"
        ) from error
    return sheets


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return unicodedata.normalize("NFC", str(value))
