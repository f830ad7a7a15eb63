import csv
import io
from dataclasses import replace

import openpyxl
import pyarrow.parquet
import pytest

from midikg import InputError, Project
from midikg.io.tables import read_table, write_table
from midikg.model.resolver import values_of
from tests.commands import midikg


def rows_of(project):
    table = project.table()
    return {row[0]: dict(zip(table.columns, row, strict=True)) for row in table.rows}


def edit(path, changes, without=()):
    table = read_table(path)
    added = [name for cells in changes.values() for name in cells if name not in table.columns]
    columns = [name for name in (*table.columns, *added) if name not in without]
    write_table(path, columns, [row | changes.get(row["path"], {}) for row in table.rows])


def stated(project):
    return values_of(project.collection().facts.stated)


def test_a_row_gives_each_field_with_its_source(project):
    rows = list(
        csv.DictReader(io.StringIO(midikg("table", project.folder, "--format", "csv").stdout))
    )
    by_path = {row["path"]: row for row in rows}
    assert len(by_path) == 80
    assert list(rows[0])[:4] == ["path", "piece", "title", "title_source"]
    for path, source in (("waltz/0.mid", "predicted"), ("waltz/9.mid", "stated")):
        assert (by_path[path]["genre"], by_path[path]["genre_source"]) == ("Waltz", source)


def test_numbers_are_numbers_and_codes_stay_text(project, tmp_path):
    (tmp_path / "more.csv").write_text("path,year,code\nwaltz/0.mid,1890,007\nwaltz/1.mid,,12\n")
    project.add(labels=tmp_path / "more.csv")
    frame = project.table().to_frame().set_index("path")
    assert frame.year.sum() == 1890
    assert frame.code["waltz/0.mid"] == "007"
    assert frame.duration_seconds.dtype.kind == "f"
    project.write_table(tmp_path / "t.parquet")
    assert pyarrow.parquet.read_schema(tmp_path / "t.parquet").field("year").type == "int64"


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("without", [(), ("as_written",), ("genre_source", "piece")])
def test_only_changed_cells_become_stated(project, tmp_path, name, without):
    before, path = stated(project), tmp_path / name
    project.write_table(path)
    edit(path, {}, without)
    assert project.add(labels=path).labels[0].values == 0
    assert stated(project) == before
    changed, emptied, left, *_ = (it.path for it in project.predictions("genre") if it.asserted)
    changes = {
        changed: {"genre": "Polka", "mood": "merry"},
        emptied: {"genre": ""},
        "waltz/9.mid": {"genre": ""},
    }
    edit(path, changes)
    [report] = project.add(labels=path).labels
    assert (report.values, report.cleared, report.kept) == (2, 2, {})
    rows = rows_of(project)
    assert [rows[path]["genre"] for path in changes][:2] == ["Polka", None]
    assert rows["waltz/9.mid"]["genre_source"] != "stated"
    assert rows[left]["genre_source"] == "predicted"


def test_a_prediction_that_has_changed_since_is_not_passed_off_as_stated(project, tmp_path):
    project.write_table(path := tmp_path / "t.csv")
    project.decide("waltz/0.mid", "genre", "Waltz", "rejected")
    project.complete("genre", precision=0.999)
    assert project.add(labels=path).labels[0].values == 0


def test_a_value_is_confirmed_by_its_source_and_unconfirmed_again(project, tmp_path):
    project.write_table(path := tmp_path / "t.csv")
    for source in ("stated", "predicted"):
        edit(path, {"waltz/0.mid": {"genre_source": source.title()}})
        project.add(labels=path)
        assert rows_of(project)["waltz/0.mid"]["genre_source"] == source


def test_another_project_takes_the_stated_values_alone(project, built, tmp_path):
    project.write_table(tmp_path / "t.xlsx")
    other = Project(tmp_path / "other.kg")
    other.add(built / "midi", labels=tmp_path / "t.xlsx")
    assert stated(other) == stated(project)


def test_edits_are_not_written_over_and_other_sheets_stay(project, tmp_path):
    project.write_table(path := tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(path)
    book.active["C2"] = "Twelve Bars"
    book.create_sheet("Notes")["A1"] = "ask about the blues"
    book.save(path)
    with pytest.raises(InputError, match="1 edited cell"):
        project.write_table(path)
    project.add(labels=path)
    project.write_table(path)
    book = openpyxl.load_workbook(path)
    assert (book.active["C2"].value, book["Notes"]["A1"].value) == (
        "Twelve Bars",
        "ask about the blues",
    )


def test_a_field_may_have_the_name_of_one_of_our_columns(project, tmp_path):
    (tmp_path / "more.csv").write_text("path,piece,genre_source\nwaltz/0.mid,first,a book\n")
    project.add(labels=tmp_path / "more.csv")
    before = stated(project)
    project.write_table(path := tmp_path / "t.csv")
    row = rows_of(project)["waltz/0.mid"]
    assert (row["genre_source"], row["midikg_genre_source"]) == ("a book", "predicted")
    project.add(labels=path)
    assert stated(project) == before


def test_a_deletion_holds_however_often_both_tables_are_given(project, built, tmp_path):
    project.write_table(path := tmp_path / "t.csv")
    edit(path, {"waltz/9.mid": {"title": ""}})
    for _ in range(3):
        project.add(labels=[built / "labels.csv", path])
        assert rows_of(project)["waltz/9.mid"]["title_source"] != "stated"


def test_an_unchanged_cell_does_not_restore_a_withdrawn_label(project, tmp_path):
    (own := tmp_path / "own.csv").write_text("path,mood\nwaltz/9.mid,Calm\n")
    project.add(labels=own)
    project.write_table(path := tmp_path / "t.csv")
    own.write_text("path,mood\nwaltz/9.mid,\n")
    project.add(labels=own)

    project.add(labels=path)

    assert "mood" not in stated(project)


def test_deleting_a_correction_does_not_bring_back_what_it_corrected(project, tmp_path):
    project.decide("waltz/9.mid", "genre", "Polka", "accepted")
    project.write_table(path := tmp_path / "t.csv")
    edit(path, {"waltz/9.mid": {"genre": ""}})

    project.add(labels=path)

    assert rows_of(project)["waltz/9.mid"]["genre"] is None


def test_a_deletion_holds_if_the_value_has_another_source_by_now(project, tmp_path):
    project.write_table(path := tmp_path / "t.csv")
    edit(path, {"waltz/0.mid": {"genre": ""}})
    before = rows_of(project)["waltz/0.mid"]["genre_source"]
    with project._editing() as changing:
        said = changing.claims_of("weighed/genre")
        made = changing.manifest.claims["weighed/genre"]
        versions = [replace(it, source="version", asserted=True) for it in said]
        changing.set_claims("weighed/genre", versions, made.run, made.inputs)
    assert (before, rows_of(project)["waltz/0.mid"]["genre_source"]) == ("predicted", "version")

    project.add(labels=path)

    assert rows_of(project)["waltz/0.mid"]["genre"] is None


def test_reworded_headings_do_not_turn_predictions_into_labels(project, tmp_path):
    project.write_table(path := tmp_path / "t.csv")
    header, rest = path.read_text("utf-8-sig").split("\n", 1)
    path.write_text(f"{header.replace('_', ' ').title()}\n{rest}", "utf-8")

    with pytest.raises(InputError, match="reworded"):
        project.add(labels=path)
