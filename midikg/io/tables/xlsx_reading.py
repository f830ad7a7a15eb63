"""The cells of an xlsx workbook, as its sheets show them.

The XML is read directly. openpyxl's streaming reader pads every row to its last styled cell, and
gives neither merged ranges nor a formula together with its value.
"""

import posixpath
import re
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from midikg.errors import InputError, MidikgError
from midikg.io.tables.cells import Line, Sheet, check_size, needs_escape
from midikg.io.tables.number_formats import display

# Row and column, both from 1, to text. Empty cells are left out.
_Grid = dict[int, dict[int, str]]
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_TRUE = ("1", "true")


class Workbook:
    """An open package. `sheets` gives the part that holds each visible worksheet."""

    def __init__(self, package: zipfile.ZipFile) -> None:
        self.package = package
        self._part = self.related("", "officeDocument")[0]
        self._root = ElementTree.fromstring(package.read(self._part))
        links = {key: part for key, kind, part in self._links(self._part) if kind == "worksheet"}
        self.sheets = {
            sheet.attrib["name"]: links[key]
            for sheet in self._root.iterfind(".//{*}sheet")
            for name, key in sheet.attrib.items()
            if name.endswith("}id") and key in links and sheet.get("state", "visible") == "visible"
        }

    def _links(self, part: str) -> Iterator[tuple[str, str, str]]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", name + ".rels")
        if listing in self.package.namelist():
            for link in ElementTree.fromstring(self.package.read(listing)):
                target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))
                yield link.attrib["Id"], link.attrib["Type"].rpartition("/")[2], target.lstrip("/")

    def related(self, part: str, kind: str) -> list[str]:
        return [target for _, found, target in self._links(part) if found == kind]

    def elements(self, part: str, *names: str) -> Iterator[Element]:
        """Yield the named elements of a part, each emptied afterwards to save memory."""
        with self.package.open(part) as stream:
            endings = tuple("}" + name for name in names)
            for _, element in ElementTree.iterparse(stream):
                if element.tag.endswith(endings):
                    yield element
                    element.clear()

    def commented_rows(self, sheet: str) -> set[int]:
        return {
            _place(comment.attrib["ref"])[0]
            for part in self.related(self.sheets[sheet], "comments")
            for comment in self.elements(part, "comment")
        }

    def read(self) -> list[Sheet]:
        shared = self.related(self._part, "sharedStrings")
        self._strings = [_text(item) for part in shared for item in self.elements(part, "si")]
        self._styles = dict(self._read_styles())
        from_1904 = any(e.get("date1904") in _TRUE for e in self._root.iterfind("{*}workbookPr"))
        self._epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        return [self._sheet(name, part) for name, part in self.sheets.items()]

    def _read_styles(self) -> Iterator[tuple[str, tuple[str, bool]]]:
        """Each style's number format, and whether it stands for a leading apostrophe."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        # The numbered formats that openpyxl lacks are East Asian dates.
        codes = dict.fromkeys((*range(27, 37), *range(50, 59)), "mm-dd-yy") | BUILTIN_FORMATS
        for part in self.related(self._part, "styles"):
            root = ElementTree.fromstring(self.package.read(part))
            for own in root.iterfind("{*}numFmts/{*}numFmt"):
                codes[int(own.attrib["numFmtId"])] = own.attrib["formatCode"]
            for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
                code = codes.get(int(style.get("numFmtId", 0)), "General")
                yield str(number), (code, style.get("quotePrefix") in _TRUE)

    def _sheet(self, name: str, part: str) -> Sheet:
        grid: _Grid = {}
        merged, uncomputed, number = [], [], 0
        for row in self.elements(part, "row", "mergeCell"):
            if row.tag.endswith("mergeCell"):
                merged.append(row.attrib["ref"])
                continue
            number, column = int(row.get("r", number + 1)), 0
            space = row.tag.removesuffix("row")
            for cell in row.findall(space + "c"):
                column = column_number(reference) if (reference := cell.get("r")) else column + 1
                if text := self._cell(cell, space):
                    grid.setdefault(number, {})[column] = text
                elif cell.find(space + "f") is not None and cell.get("t", "n") == "n":
                    uncomputed.append(reference or f"row {number}")
        _spread(grid, merged)
        warning = (
            f"formulas with no saved value are read as empty ({', '.join(uncomputed[:5])}"
            f"{', …' * (len(uncomputed) > 5)}); open the file in a spreadsheet and save it again"
        )
        return Sheet(name, _lines(grid), [warning] if uncomputed else [])

    def _cell(self, cell: Element, space: str) -> str:
        kind, value = cell.get("t", "n"), cell.findtext(space + "v") or ""
        code, has_apostrophe = self._styles.get(cell.get("s", "0"), ("General", False))
        if kind == "inlineStr":
            value = "".join(map(_text, cell.findall(space + "is")))
        elif not value or kind == "e":
            return ""
        elif kind == "s":
            value = self._strings[int(value)]
        elif kind == "b":
            return str(value in _TRUE).lower()
        elif kind == "d":
            return value.removesuffix("Z").replace("T", " ").removesuffix(" 00:00:00")
        elif kind == "n":
            try:
                return display(float(value), code, self._epoch)
            except ArithmeticError:  # A sheet shows such a date as ####.
                return value
        else:
            value = _unescaped(value)
        return "'" + value if has_apostrophe and needs_escape(value) else value


@contextmanager
def open_workbook(path: Path) -> Iterator[Workbook]:
    try:
        with zipfile.ZipFile(path) as package:
            check_size(path, sum(member.file_size for member in package.infolist()))
            yield Workbook(package)
    except MidikgError:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
        *(SyntaxError, LookupError, ValueError),
    ) as error:
        raise InputError(
            f"{path} is damaged, encrypted or not an xlsx workbook; save it again as xlsx or CSV"
        ) from error


def column_number(reference: str) -> int:
    """Return the column of a cell, from 1.

    >>> column_number("AB12")
    28
    """
    number = 0
    for letter in reference.rstrip("0123456789"):
        number = number * 26 + ord(letter) - ord("A") + 1
    if not 0 < number <= 2**14:
        raise ValueError(f"no such cell: {reference}")
    return number


def _place(reference: str) -> tuple[int, int]:
    return int(reference.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")), column_number(reference)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _text(item: Element) -> str:
    """A string's runs together, without the phonetic hints that Japanese input leaves."""
    runs = (run for child in item if not child.tag.endswith("rPh") for run in child.iter())
    text = "".join(run.text or "" for run in runs if run.tag.endswith("}t"))
    return _unescaped(text).replace("\r\n", "\n")


def _spread(grid: _Grid, merged: list[str]) -> None:
    """Give a merged range's value to each of its cells in a row that holds something else.

    A column takes a value from its left only below a cell of its own, so headers are not doubled.
    """
    numbers = sorted(grid)
    first_rows = {column: number for number in reversed(numbers) for column in grid[number]}
    columns = sorted(first_rows)
    for reference in merged:
        start, _, end = reference.partition(":")
        (top, left), (bottom, right) = _place(start), _place(end or start)
        if not (value := grid.get(top, {}).get(left)):
            continue
        across = columns[bisect_right(columns, left) : bisect_right(columns, right)]
        taken = [left, *(column for column in across if first_rows[column] < top)]
        for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            if len(grid[number]) > (number == top):
                grid[number].update(dict.fromkeys(taken, value))


def _lines(grid: _Grid) -> Iterator[Line]:
    for number in sorted(grid):
        filled = grid.pop(number)
        cells = [""] * max(filled)
        for column, text in filled.items():
            cells[column - 1] = text
        yield number, cells
