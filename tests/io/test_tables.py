import csv
import gzip
import io
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg import assume_encoding
from midikg.errors import InputError, LimitError
from midikg.io.tables import cells, read_table, write_table

HEADER = ["path", "composer", "title"]
BODY = [
    ["fr/pavane.mid", "Fauré", 'The "Pavane", op. 50'],
    ["cz/largo.mid", "Dvorák", "Largo; with care"],
    ["x.mid", "", "Sarabande"],
]
ROWS = [dict(zip(HEADER, values, strict=True)) for values in BODY]


def as_text(lines, delimiter=",", ending="\n"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator=ending).writerows(lines)
    return stream.getvalue()


def saved(tmp_path, content, name="table.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_encoding_and_delimiter_gives_the_same_rows(tmp_path, encoding, delimiter, ending):
    path = saved(tmp_path, as_text([HEADER, *BODY], delimiter, ending).encode(encoding))
    assert read_table(path).rows == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_lone_accent_far_down_decides_the_encoding(tmp_path, encoding):
    text = "path,composer\n" + "a.mid,Bach\n" * 30_000 + "b.mid,Fauré"
    assert read_table(saved(tmp_path, text.encode(encoding))).rows[-1]["composer"] == "Fauré"


@pytest.mark.parametrize("expect", [(), ["path"]])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_untidy_table_gives_the_tidy_rows(tmp_path, expect, suffix):
    untidy = [[f" {unicodedata.normalize('NFD', c) or 'N/A'}\xa0" for c in row] for row in BODY]
    lines = [["My music, 2024"], [], ["Path ", "COMPOSER", " Title"], ["", "", ""], *untidy, []]
    path = tmp_path / f"table{suffix}"
    if suffix == ".csv":
        path.write_text(as_text(lines, ";"), encoding="utf-8")
    else:
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append(line)
        book.save(path)
    table = read_table(path, expect=expect)
    assert (table.rows, table.line_numbers) == (ROWS, [5, 6, 7])
    assert table.headers == ("Path", "COMPOSER", "Title")


@pytest.mark.parametrize("delimiter", ",;\t")
def test_lists_in_cells_and_a_long_preamble_do_not_change_the_delimiter(tmp_path, delimiter):
    lines = [["path", "tags"], *([f"{n}.mid", "a;b;c;d,e,f,g"] for n in range(40))]
    path = saved(tmp_path, "Exported today; by me, at home\n" + as_text(lines, delimiter))
    assert read_table(path, expect=["path"]).rows[0] == {"path": "0.mid", "tags": "a;b;c;d,e,f,g"}


def test_a_title_that_reads_like_a_column_is_not_the_header(tmp_path):
    path = saved(tmp_path, "Catalogue\ntitle,shelf\nPavane,3\n")
    assert read_table(path, expect=["catalogue", "title"]).columns == ("title", "shelf")


def test_a_lone_column_keeps_its_commas(tmp_path):
    path = saved(tmp_path, 'title\nSonata, op. 1\n"Air; slow, quiet"\n')
    titles = [row["title"] for row in read_table(path, expect=["title"]).rows]
    assert titles == ["Sonata, op. 1", "Air; slow, quiet"]


def test_the_sheet_with_the_expected_columns_is_read_and_numbers_stay_as_typed(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("labels")
    sheet.append(["path", "year", "weight"])
    sheet.append(["a.mid", 1722.0, 0.1 + 0.2])
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", expect=["path"])
    assert table.rows == [{"path": "a.mid", "year": "1722", "weight": "0.3"}]
    assert "only 'labels' is read" in caplog.text


def test_a_question_mark_is_unknown_except_in_a_verbatim_column(tmp_path):
    path = saved(tmp_path, "title,artist\n?,?\n")
    assert read_table(path, verbatim=["title"]).rows == [{"title": "?", "artist": ""}]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "path,Path\na,b\n", "2 columns are named 'path'"),
        ("t.csv", "path,composer\na.mid,Bach\nb.mid,Bach, J. S.\n", "line 3: 'J. S.' lies past"),
        ("t.csv", 'path,title\na.mid,"Eroica\nb.mid,Fifth\n', "line 2: a quotation mark"),
        ("t.csv", b"PK\x03\x04" + bytes(range(256)), "is not text"),
        ("t.xlsx", "path\n", "not an xlsx workbook"),
        ("t.csv.gz", "path\n", "cannot read"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(tmp_path, content, name), expect=["path"])


def test_a_table_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "MAX_TABLE_BYTES", 10_000)
    with pytest.raises(LimitError):
        read_table(saved(tmp_path, gzip.compress(b"a,b\n" * 10_000), "t.csv.gz"))


HAZARDS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "'=1", "''=1", "'tis", "?", "-", "-0.5"]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx", "t.tsv.gz"])
def test_written_cells_are_no_formulas_and_read_back_unchanged(tmp_path, name):
    rows = [{"id": str(number), "=text": text} for number, text in enumerate(HAZARDS)]
    write_table(tmp_path / name, ["id", "=text"], rows)
    assert read_table(tmp_path / name).rows == rows
    if name == "t.xlsx":
        sheet = openpyxl.load_workbook(tmp_path / name).active
        assert {cell.data_type for row in sheet for cell in row} == {"s"}
    else:
        data = (gzip.decompress if name.endswith("gz") else bytes)((tmp_path / name).read_bytes())
        lines = csv.reader(data.decode().splitlines(), delimiter="," if "csv" in name else "\t")
        assert [text for _, text in lines if text[0] in "=+-@\t"] == ["-0.5"]


_TEXT = st.text("aé日 \t\n\r,;|\"'=-?#\\").map(str.strip)


@given(st.lists(st.tuples(_TEXT, _TEXT), max_size=5), st.sampled_from(["t.csv", "t.tsv", "t.xlsx"]))
def test_any_text_reads_back_unchanged(tmp_path_factory, pairs, name):
    path = tmp_path_factory.getbasetemp() / name
    rows = [{"id": str(n), "a": a, "b": b} for n, (a, b) in enumerate(pairs)]
    write_table(path, ["id", "a", "b"], rows)
    if name == "t.xlsx":
        rows = [{key: text.replace("\r\n", "\n") for key, text in row.items()} for row in rows]
    assert read_table(path, expect=["id"]).rows == rows


def composers(tmp_path, names, encoding):
    text = "path,composer\r\n" + "".join(f"{n}.mid,{name}\r\n" for n, name in enumerate(names))
    return [row["composer"] for row in read_table(saved(tmp_path, text.encode(encoding))).rows]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Mieczysław Karłowicz", "Witold Lutosławski"]),
        ("cp1251", ["Чайковский", "Бах"]),
        ("cp1253", ["Θεοδωράκης"]),
        ("cp1254", ["Barış Manço", "Fazıl Say"]),
        ("cp932", ["坂本龍一", "すぎやまこういち"]),
        ("cp1252", ["Béla Bartók", "Saint-Saëns", "Nørgård", "Händel", "Frère Albéniz"]),
        ("cp1252", ["La vita è bella"]),
        ("cp1252", ["Prélude à l’après-midi", "€5 – œuvre"]),
    ],
)
def test_a_legacy_table_reads_as_it_was_typed(tmp_path, encoding, names):
    assert composers(tmp_path, names, encoding) == names


def test_an_unclear_encoding_stops_until_it_is_named(tmp_path):
    names = ["Dvořák", "Bartók", "Kodály"]
    with pytest.raises(InputError, match=r"'Dvořák' in cp1250 .* --table-encoding cp1250"):
        composers(tmp_path, names, "cp1250")
    with assume_encoding(tables="cp1250"):
        for encoding in ("cp1250", "utf-8", "utf-8-sig", "utf-16"):
            assert composers(tmp_path, names, encoding) == names


@pytest.mark.parametrize(("usual", "stray"), [("utf-8", "cp1252"), ("cp1252", "utf-8")])
def test_a_row_in_another_encoding_is_named(tmp_path, usual, stray):
    rows = "".join(f"{n}.mid,Béla {n} Bartók\n" for n in range(80)).encode(usual)
    with pytest.raises(InputError, match="line 82: the encoding"):
        read_table(saved(tmp_path, b"path,composer\n" + rows + "z.mid,Fauré\n".encode(stray)))


@pytest.mark.parametrize(
    ("delimiter", "titles"),
    [
        ("\t", ['"Moonlight" Sonata', '"Heroes"', '"Weird Al', 'Mix 12"']),
        ("\t", ['"Weird Al', 'Mix 12"']),
        ("\t", ['"Heroes"', "Low"]),
        ("\t", ['"Hello, Dolly"', 'Mix 12"']),
        (",", ['"Moonlight" Sonata', 'Mix 12"', 'The "Eroica"']),
    ],
)
def test_quotation_marks_that_are_no_syntax_are_kept(tmp_path, delimiter, titles):
    lines = [
        ("path", "title", "composer"),
        *((f"{n}.mid", t, str(n)) for n, t in enumerate(titles)),
    ]
    path = saved(tmp_path, "".join(delimiter.join(line) + "\n" for line in lines))
    assert [tuple(row.values()) for row in read_table(path, expect=["path"]).rows] == lines[1:]


@pytest.mark.parametrize("row", ['a.mid\t"Air, slow"', '"a.mid"\t"Air, slow"'])
def test_a_spreadsheets_quoting_of_tsv_is_undone(tmp_path, row):
    rows = read_table(saved(tmp_path, f"path\ttitle\n{row}\n", "t.tsv")).rows
    assert rows == [{"path": "a.mid", "title": "Air, slow"}]


def test_failed_formulas_are_unknown_and_control_characters_harmless(tmp_path):
    path = saved(tmp_path, "a,b,c\n#REF!,#DIV/0!,\x1b[2Jx\0\n")
    assert read_table(path).rows == [{"a": "", "b": "", "c": "x"}]
