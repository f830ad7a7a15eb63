import datetime
import io
import tracemalloc
import zipfile

import openpyxl
import pyarrow.parquet
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font

from midikg.errors import InputError, LimitError
from midikg.io.tables import read_table, update_table, write_table


def sheet_of(*rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def read(sheet, tmp_path):
    sheet.parent.save(tmp_path / "t.xlsx")
    return [tuple(row.values()) for row in read_table(tmp_path / "t.xlsx", expect=["path"]).rows]


def test_a_merged_value_holds_for_every_cell_that_it_covers(tmp_path):
    sheet = sheet_of(
        ["My music"],
        ["path", "composer", "arranger"],
        *(["a", "Bach", "Liszt"], ["b"], ["c"], ["d", "Anon"], ["e", "#REF!", "#DIV/0!"]),
    )
    for cells in ("A1:C1", "B3:B5", "B6:C6"):
        sheet.merge_cells(cells)
    assert read(sheet, tmp_path) == [
        *(("a", "Bach", "Liszt"), ("b", "Bach", ""), ("c", "Bach", "")),
        *(("d", "Anon", "Anon"), ("e", "", "")),
    ]


SHOWN = [
    (10.1, "0.00", "10.10"),
    (10.1, "General", "10.1"),
    (7, "000", "007"),
    (0.5, "0%", "50%"),
    (2.675, "0.00", "2.68"),
    (0.5, "#.##", ".5"),
    (-1234.5, "#,##0.00;(#,##0.00)", "(1,234.50)"),
    (-3, "0.0", "-3.0"),
    (1234567, "#,##0", "1,234,567"),
    (846, '"BWV "0', "BWV 846"),
    (12345, "00\\-000", "12-345"),
    (5, "[$€-407] 0.00", "€ 5.00"),
    (12345, "0.00E+00", "1.23E+04"),
    (0.75, "# ?/?", "3/4"),
    (0.75, "?/8", "6/8"),
    (datetime.date(2026, 3, 4), "m/d", "3/4"),
    (datetime.date(1925, 3, 2), "dd mmmm", "02 March"),
    (datetime.date(1925, 3, 2), "d-mmm-yy", "2-Mar-25"),
    (datetime.date(1925, 3, 2), "mm-dd-yy", "1925-03-02"),
    (datetime.date(1900, 1, 2), "yyyy-mm-dd", "1900-01-02"),
    (datetime.time(0, 3, 25), "mm:ss", "03:25"),
    (datetime.time(15, 3), "h:mm AM/PM", "3:03 PM"),
    (datetime.timedelta(hours=25, seconds=5), "[hh]:mm:ss", "25:00:05"),
    ("one_x000D_\ntwo", "General", "one\ntwo"),
]


def test_cells_read_as_the_sheet_shows_them(tmp_path):
    sheet = sheet_of(["path"], *([value] for value, _, _ in SHOWN))
    for cell, (_, code, _) in zip(sheet["A"][1:], SHOWN, strict=True):
        cell.number_format = code
    assert read(sheet, tmp_path) == [(shown,) for _, _, shown in SHOWN]


def test_a_formula_with_no_value_is_reported(tmp_path, caplog):
    assert read(sheet_of(["path", "composer"], ["a", '="Bach"']), tmp_path) == [("a", "")]
    assert "no saved value are read as empty (B2)" in caplog.text


def test_styled_empty_cells_cost_no_memory(tmp_path):
    sheet = sheet_of(["path"], ["a"])
    for row in range(1, 500):
        sheet.cell(row, 16_384).font = Font(bold=True)
    sheet.parent.save(tmp_path / "t.xlsx")
    tracemalloc.start()
    rows = read_table(tmp_path / "t.xlsx").rows
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == [{"path": "a"}]
    assert peak < 5e6


VALUES = ["007", "3/4", "02 March", "=1", "?", "a <b> & _x000D_", 7, 0.25, True, None]


def test_in_xlsx_text_stays_text_and_numbers_are_numbers():
    stream = io.BytesIO()
    write_table(stream, ["n", "value"], enumerate(VALUES), suffix=".xlsx")
    cells = openpyxl.load_workbook(stream).active["B"][1:]
    assert [openpyxl.utils.escape.unescape(cell.value) for cell in cells[:6]] == VALUES[:6]
    assert [cell.value for cell in cells[6:]] == VALUES[6:]
    assert "".join(cell.data_type for cell in cells) == "ssssssnnbn"


def test_a_cell_too_long_for_xlsx_is_refused(tmp_path):
    with pytest.raises(LimitError, match="32,767"):
        write_table(tmp_path / "t.xlsx", ["a"], [["x" * 40_000]])


def test_parquet_columns_have_types(tmp_path):
    rows = [("007", 1, 0.5, 1, None), ("=1", "", 2, "c. 1720", None)]
    write_table(tmp_path / "t.parquet", list("abcde"), rows)
    assert pyarrow.parquet.read_table(tmp_path / "t.parquet").to_pydict() == {
        **{"a": ["007", "=1"], "b": [1, None], "c": [0.5, 2.0]},
        **{"d": ["1", "c. 1720"], "e": [None, None]},
    }


USERS_ROWS = [
    ["Checked in May"],
    ["Who", "ID", "score", "note"],
    ["Ann", "b", "1", "mine"],
    ["", "gone", "1", ""],
    ["Bo", "gone too", "1", ""],
    ["", "added", "", "my own"],
]
FRESH = [{"id": "a", "score": "3", "rank": "?"}, {"id": "b", "score": "=2", "rank": "1"}]


def update(path):
    columns = ["id", "score", "note", "rank"]
    update_table(path, columns, FRESH, key=["id"], was_written=lambda row: row["score"])
    return [list(row.values()) for row in read_table(path, expect=["id"]).rows]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx"])
def test_an_update_keeps_the_users_rows_and_columns(tmp_path, name):
    path, delimiter = tmp_path / name, ";" if name == "t.csv" else "\t"
    if name == "t.xlsx":
        sheet_of(*USERS_ROWS).parent.save(path)
    else:
        path.write_text("".join(delimiter.join(row) + "\n" for row in USERS_ROWS))
    expected = [
        ["Ann", "b", "=2", "mine", "1"],
        ["Bo", "gone too", "1", "", ""],
        ["", "added", "", "my own", ""],
        ["", "a", "3", "", "?"],
    ]
    assert update(path) == update(path) == expected
    assert name == "t.xlsx" or path.read_text().startswith(f"Checked in May\nWho{delimiter}ID")


def test_an_update_keeps_sheets_charts_comments_formulas_and_formats(tmp_path):
    sheet, path = sheet_of(*USERS_ROWS), tmp_path / "t.xlsx"
    sheet["A3"], sheet["C3"].font, sheet["B4"].comment = "=C3*2", Font(b=True), Comment("why?", "A")
    other, chart = sheet.parent.create_sheet("Mine", 0), BarChart()
    other.append(["keep me", 1])
    chart.add_data(Reference(other, 2, 1))
    other.add_chart(chart)
    sheet.parent.save(path)
    before = zipfile.ZipFile(io.BytesIO(path.read_bytes()))

    assert "gone" in [row[1] for row in update(path)]

    with zipfile.ZipFile(path) as after:
        changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]
    sheet = openpyxl.load_workbook(path)["Sheet"]
    assert (sheet["A3"].value, sheet["B4"].comment.text) == ("=C3*2", "why?")
    assert (sheet["C3"].value, sheet["C3"].data_type, sheet["C3"].font.b) == ("=2", "s", True)


def test_an_update_leaves_another_table_alone(tmp_path):
    (tmp_path / "t.csv").write_text("title\nAir\n")
    with pytest.raises(InputError, match="another table"):
        update(tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "title\nAir\n"
