"""CSV and TSV files: their encoding, delimiter and quotation marks."""

import codecs
import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from midikg.errors import InputError
from midikg.io.encodings import TABLE_ENCODINGS, assumed, guess_encoding, is_utf8
from midikg.io.tables.cells import Line, Sheet, check_size, column_name

# In order of preference: a tab is the least likely to be mere punctuation.
_DELIMITERS = "\t;,"
_SNIFFED_CHARACTERS = 16_000
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ACCENTED_CELL = re.compile(rb"(?<![^\r\n,;\t])[^\r\n,;\t\x80-\xff]*+[\x80-\xff][^\r\n,;\t]*")
_QUOTED = r'"(?:[^"]|"")*+"'
_QUOTED_TSV_CELL = re.compile(rf"(?<![^\t\r\n]){_QUOTED}(?![^\t\r\n])")
_QUOTED_TSV_ROW = re.compile(rf'(?<![^\r\n]){_QUOTED}\t"')


def read_delimited(path: Path, expected: Collection[str]) -> Sheet:
    """`expected` names columns, whose row no title or list in a cell can blur."""
    text, encoding = _decode(path, _read(path))
    opening = text[:_SNIFFED_CHARACTERS].splitlines()
    delimiter = max(_DELIMITERS, key=lambda each: _likeness(opening, each, expected))
    lines = io.StringIO(text, newline="").readlines()
    if delimiter == "\t" and not _quotes_cells(text):
        rows: Iterator[Line] = enumerate((line.rstrip("\r\n").split("\t") for line in lines), 1)
    else:
        rows = _records(path, lines, delimiter)
    return Sheet("", rows, delimiter=delimiter, encoding=encoding)


def _read(path: Path) -> bytes:
    check_size(path, path.stat().st_size)
    data = io.BytesIO()
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        while block := stream.read(2**22):
            data.write(block)
            check_size(path, data.tell())
    return data.getvalue()


def _decode(path: Path, data: bytes) -> tuple[str, str]:
    opening = data[:4096]
    is_wide = opening.startswith(_WIDE_MARKS) or 10 * opening.count(0) > len(opening)
    if is_wide:
        encoding, rival = guess_encoding(opening, TABLE_ENCODINGS)
    elif is_utf8(data):
        encoding, rival = "utf-8", None
    else:
        accented = (line for line in data.splitlines(True) if not line.isascii())
        encoding, rival = guess_encoding(b"".join([*accented, b"\n\n"]), TABLE_ENCODINGS)
    if given := assumed.get().tables:
        is_unicode = encoding.startswith("utf-16") or (not is_wide and is_utf8(data))
        encoding = encoding if is_unicode else given
    elif b"\0" in opening and not encoding.startswith("utf"):
        raise InputError(f"{path} is not text; save it as CSV UTF-8 or xlsx")
    elif not encoding.startswith("utf") and (stray := _stray_cell(data)):
        raise _mixed(path, data, stray.start(), "differs from that of others")
    elif rival:
        cell = next(
            found[0]
            for found in _ACCENTED_CELL.finditer(data)
            if found[0].decode(encoding, "replace") != found[0].decode(rival, "replace")
        )
        raise InputError(
            f"the encoding of {path} is unclear: a cell reads "
            f"{cell.decode(rival, 'replace')[:60]!r} in {rival} and "
            f"{cell.decode(encoding, 'replace')[:60]!r} in {encoding}; add --table-encoding "
            f"{rival} or --table-encoding {encoding}, or save it as CSV UTF-8 or xlsx"
        )
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        at = len(data) - len(error.object) + error.start
        raise _mixed(path, data, at, f"is not {encoding}, as others are") from error
    return text.removeprefix("\ufeff"), "utf-8-sig" if data.startswith(
        codecs.BOM_UTF8
    ) else encoding


def _stray_cell(data: bytes) -> re.Match[bytes] | None:
    """Return a cell of the rarer kind, if some Western cells are UTF-8 and others are not."""
    cells = list(_ACCENTED_CELL.finditer(data))
    unicode = [cell for cell in cells if b"\xc3" in cell[0] and is_utf8(cell[0])]
    legacy = [cell for cell in cells if not is_utf8(cell[0])]
    return min(legacy, unicode, key=len)[0] if unicode and legacy else None


def _mixed(path: Path, data: bytes, at: int, fault: str) -> InputError:
    line = len(data[: at + 1].splitlines())
    return InputError(
        f"{path}, line {line}: the encoding of this line {fault}; type the line again and save "
        "the table as CSV UTF-8, or name one encoding with --table-encoding"
    )


def _likeness(lines: list[str], delimiter: str, expected: Collection[str]) -> tuple[float, ...]:
    """How well a delimiter finds the expected header, or else many rows of one width."""
    rows = [[cell.strip(' "') for cell in _split(line, delimiter)] for line in lines]
    hits, is_split = max(
        ((sum(column_name(cell) in expected for cell in row), len(row) > 1) for row in rows),
        default=(0, False),
    )
    if hits:
        return hits, is_split
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return 0, max((count * (width - 1) / width for width, count in widths.items()), default=0)


def _quotes_cells(text: str) -> bool:
    """Tell whether a TSV file's quotation marks are syntax, as a spreadsheet's are, or content."""
    if '"' not in text or _QUOTED_TSV_ROW.search(text):
        return True
    cells = [cell[1:-1] for cell in _QUOTED_TSV_CELL.findall(text)]
    # Both a tab and a line end come of two stray marks, in different rows.
    if any('""' in cell or ("\t" in cell) != ("\n" in cell or "\r" in cell) for cell in cells):
        return True
    is_needed = all(("," in cell or ";" in cell or not cell) and "\t" not in cell for cell in cells)
    return is_needed and 2 * len(cells) == text.count('"')


def _split(line: str, delimiter: str) -> list[str]:
    """Split one line. Quotation marks that do not enclose a whole cell are part of it."""
    cell = rf"{delimiter}(?: *({_QUOTED})\s*?(?={delimiter}|$)|([^{delimiter}]*))"
    found = re.findall(cell, delimiter + line.rstrip("\r\n"))
    return [quoted[1:-1].replace('""', '"') if quoted else bare for quoted, bare in found]


def _records(path: Path, lines: list[str], delimiter: str) -> Iterator[Line]:
    start = 0
    while start < len(lines):
        first = start
        rest = (lines[number] for number in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield start + 1, cells
                start = first + reader.line_num
        except csv.Error as error:
            # A stray quotation mark within a line is harmless; one that swallows later rows is not.
            if first + reader.line_num > start + 1 or "expected after" not in str(error):
                raise InputError(
                    f"{path}, line {start + 1}: a quotation mark is not closed, or a cell is too "
                    f"long ({error}); correct that line"
                ) from error
            yield start + 1, _split(lines[start], delimiter)
            start += 1


def write_delimited(stream: TextIO, lines: Iterable[list[str]], delimiter: str) -> None:
    plain = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    quoted = csv.writer(stream, plain.dialect, quoting=csv.QUOTE_ALL)
    for cells in lines:
        text = "".join(cells)
        # Before Python 3.13, csv leaves a lone carriage return unquoted. For tabs, see above.
        (quoted if "\r" in text or ("\t" in text and "\n" in text) else plain).writerow(cells)
