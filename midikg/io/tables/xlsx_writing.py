"""New xlsx workbooks, and changes to some cells of an existing one.

The XML is written directly: that is many times quicker than openpyxl, and leaves every other part
of a user's workbook as it is, where openpyxl would drop charts and the values of formulas.
"""

import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from itertools import chain, islice, zip_longest
from numbers import Real
from typing import BinaryIO

from midikg.errors import LimitError
from midikg.io.tables.cells import UNKNOWN_MARKERS, cell_text, needs_escape
from midikg.io.tables.xlsx_reading import Workbook, column_number

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 2**20, 2**14, 2**15 - 1
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_SHEET = "xl/worksheets/sheet1.xml"
# The styles after the default. Text is formatted as text, so that it stays so when it is edited.
_TEXT, _APOSTROPHE, _HEADER = 1, 2, 3
_STYLES = (
    f'<styleSheet xmlns="{_MAIN}"><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2"><fill>'
    '<patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="4"><xf/><xf numFmtId="49" applyNumberFormat="1"/>'
    '<xf numFmtId="49" applyNumberFormat="1" quotePrefix="1"/><xf fontId="1" applyFont="1"/>'
    '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


def _links(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="{kind}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>'
        f'<Override PartName="/{_SHEET}" ContentType="{_TYPE}.worksheet+xml"/></Types>'
    ),
    "_rels/.rels": _links(officeDocument="xl/workbook.xml"),
    "xl/workbook.xml": (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="Sheet" sheetId="1" r:id="worksheet"/></sheets></workbook>'
    ),
    "xl/_rels/workbook.xml.rels": _links(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
    "xl/styles.xml": _STYLES,
}


def write_workbook(
    stream: BinaryIO, columns: Sequence[str], rows: Iterator[Sequence[object]]
) -> None:
    """Write one sheet, with a frozen header and columns as wide as their first cells."""
    head = list(islice(rows, 200))
    widths = (max(map(len, map(cell_text, cells))) for cells in zip_longest(columns, *head))
    layout = "".join(
        f'<col min="{number}" max="{number}" width="{min(width, 48) + 2}" customWidth="1"/>'
        for number, width in enumerate(widths, start=1)
    )
    letters = [_letters(number) for number in range(1, len(columns) + 1)]
    header = "".join(
        f'<c r="{letter}1" s="{_HEADER}"{_text_content(_as_typed(name))}</c>'
        for letter, name in zip(letters, columns, strict=True)
    )
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as package:
        for name, content in _PARTS.items():
            with package.open(name, "w") as part:
                part.write(content.encode())
        with package.open(_SHEET, "w") as part:
            part.write(
                f'<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0"><pane '
                'ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView>'
                f"</sheetViews>{layout and f'<cols>{layout}</cols>'}"
                f'<sheetData><row r="1">{header}</row>'.encode()
            )
            for number, values in enumerate(chain(head, rows), start=2):
                _check(number, _MAX_ROWS, "rows")
                cells = [
                    f'<c r="{letter}{number}"{_content(value)}</c>'
                    for letter, value in zip(letters, values, strict=False)
                    if value is not None and value != ""
                ]
                part.write(f'<row r="{number}">{"".join(cells)}</row>'.encode())
            part.write(b"</sheetData></worksheet>")


def _check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"xlsx holds at most {limit:,} {what}; write CSV or Parquet instead")


@cache
def _letters(column: int) -> str:
    _check(column, _MAX_COLUMNS, "columns")
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def _content(value: object) -> str:
    """What follows a cell's address in a new workbook."""
    return (
        _styled_text(value)
        if isinstance(value, str)
        else (_number_content(value) or _styled_text(cell_text(value)))
    )


@lru_cache(2**16)
def _styled_text(text: str) -> str:
    text = cell_text(text)
    return f' s="{_APOSTROPHE if needs_escape(text) else _TEXT}"{_text_content(text)}'


def _number_content(value: object) -> str | None:
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v>'
    # A spreadsheet keeps 15 digits.
    if isinstance(value, float | int | Real | Decimal) and math.fabs(value) < 1e15:
        return f"><v>{value if isinstance(value, int) else float(value)}</v>"
    return None


def _text_content(text: str) -> str:
    _check(len(text), _MAX_CHARACTERS, "characters in a cell")
    escaped = _LOOKS_ESCAPED.sub("_x005F_", text).translate(_ENTITIES)
    space = ' xml:space="preserve"' if text != text.strip() or "\n" in text else ""
    return f' t="inlineStr"><is><t{space}>{escaped}</t></is>'


def _as_typed(value: object) -> str:
    """Text that reads back without the apostrophe style. No text cell is taken for a formula."""
    text = cell_text(value)
    is_misread = text in UNKNOWN_MARKERS or (text.startswith("'") and needs_escape(text))
    return "'" + text if is_misread else text


def write_changed(
    stream: BinaryIO, book: Workbook, sheet: str, changes: Mapping[int, Mapping[int, object]]
) -> None:
    """Copy a workbook with new values by row and column, both from 1. Formulas are left alone."""
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as package:
        for name in dict.fromkeys(book.package.namelist()):
            data = book.package.read(name)
            if name == book.sheets[sheet]:
                data = _changed_sheet(data.decode(), changes).encode()
            package.writestr(name, data)


def _changed_sheet(xml: str, changes: Mapping[int, Mapping[int, object]]) -> str:
    body = re.search(r"<((?:\w+:)?)sheetData\b[^>]*>(.*)</\1sheetData>", xml, re.DOTALL)
    if not body:
        raise ValueError("a sheet has no cells")
    prefix = body[1]
    rows = dict(_children(body[2], prefix + "row"))
    for number, values in changes.items():
        _check(number, _MAX_ROWS, "rows")
        attributes, content = rows.get(number, ("", ""))
        cells = dict(_children(content, prefix + "c"))
        for column, value in values.items():
            before, old = cells.get(column, ("", ""))
            if f"<{prefix}f" not in old:
                text = _as_typed(value)
                new = _number_content(value) or (_text_content(text) if text else ">")
                kind, _, inner = new.partition(">")
                style = "".join(re.findall(r"""\ss=["']\d+["']""", before))
                cells[column] = style + kind, re.sub("<(/?)", rf"<\1{prefix}", inner)
        placed = ((f"{_letters(column)}{number}", cells[column]) for column in sorted(cells))
        rows[number] = attributes, _joined(prefix + "c", placed)
    changed = _joined(prefix + "row", ((str(number), rows[number]) for number in sorted(rows)))
    # The stated extent is optional, and would be too small.
    head = re.sub(rf"<{prefix}dimension\b[^>]*/>", "", xml[: body.start(2)])
    return head + changed + xml[body.end(2) :]


def _children(xml: str, tag: str) -> Iterator[tuple[int, tuple[str, str]]]:
    """Each row's or cell's number, its other attributes, and its content."""
    number = 0
    for attributes, content in re.findall(
        rf"<{tag}\b([^>]*?)(?:/>|>(.*?)</{tag}>)", xml, re.DOTALL
    ):
        place = re.search(r"""\sr=["'](\w+)""", attributes)
        given = place and (int(place[1]) if place[1].isdigit() else column_number(place[1]))
        number = given or number + 1
        yield number, (re.sub(r"""\s(r|spans)=["'][^"']*["']""", "", attributes), content)


def _joined(tag: str, children: Iterable[tuple[str, tuple[str, str]]]) -> str:
    return "".join(
        f'<{tag} r="{place}"{attributes}>{content}</{tag}>'
        for place, (attributes, content) in children
    )
