"""What `--out` keeps of a workbook, where its columns go, and what it refuses."""

import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.table import Table

from fairseq_negsum.outputs.cells import clipped, stored
from tests.support.tables import table

CASES = Path(__file__).parent / "cases"
ROWS = (["id", "dialogue"], [1, "Al: one"], [2, "Al: two"])
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def done(negsum, echo, tmp_path):
    def run(source):
        negsum("summarize", source, "--overwrite --out", tmp_path / "done.xlsx").ok()
        return openpyxl.load_workbook(tmp_path / "done.xlsx").active

    return run


def workbook(folder, cells=None, tables=(), merged=(), filtered=None):
    sheet = openpyxl.Workbook().active
    for row in ROWS:
        sheet.append(row)
    for place, value in (cells or {}).items():
        sheet[place] = value
    for number, area in enumerate(tables):
        sheet.add_table(Table(displayName=f"T_{number}", ref=area))
    for area in merged:
        sheet.merge_cells(area)
    sheet.auto_filter.ref = filtered
    sheet.parent.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, content):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)


def test_a_wide_title_leaves_the_columns_in_the_table(done):
    own = (sheet := done(CASES / "table_title.xlsx")).tables["T"]
    assert (own.ref, own.autoFilter.ref, own.column_names) == ("A2:D5", "A2:D5", ["id", "dialogue", "summary", "error"])
    assert (sheet["C2"].value, sheet["C3"].value, str(sheet.merged_cells)) == ("summary", "Lunch at noon?", "A1:F1")


def test_a_note_beside_a_filter_leaves_the_columns_in_it(done, tmp_path):
    sheet = done(CASES / "filter_note.xlsx")
    assert (next(sheet.values), sheet.auto_filter.ref) == (
        ("id", "dialogue", "summary", "error", "exported by Jo"),
        "A1:D4",
    )
    assert b"$A$1:$D$4" in parts(tmp_path / "done.xlsx")["xl/workbook.xml"]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(st.from_regex("[C-G][1-3]", fullmatch=True), st.sampled_from(["note", 7]), max_size=3),
    st.booleans(),
)
def test_whatever_stands_beside_them_the_rows_sort_with_their_summaries(done, tmp_path, notes, is_table):
    sheet = done(workbook(tmp_path, notes, **({"tables": ["A1:B3"]} if is_table else {"filtered": "A1:B3"})))
    inside = [
        [cell.value for cell in row] for row in sheet[(sheet.tables["T_0"] if is_table else sheet.auto_filter).ref]
    ]
    assert [row[-2:] for row in inside] == [["summary", "error"], ["one", None], ["two", None]]
    assert all(str(sheet[place].value).startswith(str(value)) for place, value in notes.items())
    if is_table:
        assert sheet.tables["T_0"].column_names == inside[0] and len(set(inside[0])) == len(inside[0])


def test_the_new_columns_are_not_hidden(done):
    columns = done(CASES / "hidden_right.xlsx").column_dimensions.values()
    assert [(own.min, own.max, own.hidden) for own in columns] == [(3, 3, False), (4, 4, False), (5, 16384, True)]


@pytest.mark.parametrize(("name", "rows"), [("stray_col.xlsx", 201), ("stray_row.xlsx", 3)])
def test_a_far_empty_cell_adds_no_cells(negsum, done, tmp_path, name, rows):
    assert done(CASES / name)["C3"].value == "Lunch 1?"
    assert parts(tmp_path / "done.xlsx")[SHEET].count(b"<c ") == 3 * rows + 2
    negsum("summarize", CASES / name, "--out", tmp_path / "b.csv").ok()
    assert list(map(len, table(tmp_path / "b.csv"))) == [4] * rows


def test_pictures_and_all_other_parts_stay_and_cells_need_no_places(done, tmp_path):
    before = parts(source := workbook(tmp_path)) | {"xl/media/image1.png": b"picture", "xl/drawings/d.xml": b"<a/>"}
    drawing = b'<drawing xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" r:id="rId1"/>'
    before[SHEET] = re.sub(rb' r="\w+"', b"", before[SHEET]).replace(b"</worksheet>", drawing + b"</worksheet>")
    rewrite(source, before)
    assert list(done(source).values)[2] == (2, "Al: two", "two", None)
    after = parts(tmp_path / "done.xlsx")
    assert {name for name in before if after[name] != before[name]} == {SHEET, "xl/styles.xml"}
    assert drawing in after[SHEET]


def test_a_damaged_table_is_refused_first(negsum, echo, tmp_path):
    rewrite(source := workbook(tmp_path, tables=["A1:B3"]), parts(source) | {"xl/tables/table1.xml": b"<table"})
    assert "a.xlsx: cannot be read" in negsum("summarize", source, "--out", tmp_path / "b.xlsx").error() and not echo


def test_a_row_of_one_formula_without_a_value_gets_its_error(negsum, echo, tmp_path):
    for out in ("b.xlsx", "b.csv"):
        assert "1 of 3" in negsum("summarize", workbook(tmp_path, {"B4": "=B3"}), "--out", tmp_path / out).error()
    assert "no saved value" in openpyxl.load_workbook(tmp_path / "b.xlsx").active["D4"].value
    assert "no saved value" in table(tmp_path / "b.csv")[3][3]


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"cells": {"D1": "rate", "D2": 1}, "tables": ["A1:B3", "D1:D2"]}, "A1:B3 and D1:D2 share rows"),
        ({"cells": {"C2": "note"}, "tables": ["A1:B3"], "merged": ["C2:D2"]}, "merged cells C2:D2"),
        ({"cells": {"C1": "=1+1"}, "tables": ["A1:B3"]}, "formula in C1"),
        ({"cells": {"XFD1": "note"}}, "columns, and xlsx holds 16,384"),
    ],
)
def test_a_sheet_without_a_place_for_the_columns_is_refused_first(negsum, echo, tmp_path, layout, cause):
    assert cause in negsum("summarize", workbook(tmp_path, **layout), "--out", tmp_path / "b.xlsx").error()
    assert not echo and [path.name for path in tmp_path.iterdir()] == ["a.xlsx"]


@pytest.mark.parametrize(
    ("last", "cause"),
    [("Al: x,\n" * 99, "the table has 150 rows"), ("Al: x," + "😀" * 17_000, "row 52 has a cell of 34,000")],
    ids=["rows", "cell"],
)
def test_what_xlsx_cannot_hold_is_refused_first(negsum, echo, tmp_path, monkeypatch, last, cause):
    monkeypatch.setattr("fairseq_negsum.outputs.workbooks.MOST_ROWS", 100)
    (tmp_path / "a.csv").write_text("dialogue,note\n" + "Al: one,\n" * 50 + last)
    assert cause in negsum("summarize", tmp_path / "a.csv", "--out", tmp_path / "b.xlsx").error() and not echo


def test_what_xml_forbids_is_written_in_the_formats_own_way(done, tmp_path):
    assert done(CASES / "noncharacter.csv")["C2"].value == "x_xFFFF_y"
    (tmp_path / "a.jsonl").write_text('{"dialogue": "Al: \\ufffe", "id": 12345678901234567890}')
    assert list(done(tmp_path / "a.jsonl").values)[1] == ("Al: _xFFFE_", "12345678901234567890", "_xFFFE_", None)


@given(st.lists(st.sampled_from(["_x0041_", "_", "x", "\x01", "\uffff", "😀"])).map("".join), st.integers(6, 30))
def test_any_text_is_stored_and_cut_safely(text, most):
    assert unescape(stored(text)) == text and not re.search("[\x01\uffff]", stored(text))
    assert len(clipped(text, most).encode("utf-16-le")) <= 2 * most
    assert text.startswith(clipped(text, most).removesuffix(" [cut]"))


def test_a_workbook_becomes_a_csv_file_that_excel_opens_rightly(negsum, echo, tmp_path):
    negsum("summarize", CASES / "xlsx_cr.xlsx", "--out", out := tmp_path / "b.csv").ok()
    assert out.read_bytes().startswith(b"\xef\xbb\xbfid,")
    assert table(out)[1][:3] == ["1", "Ann: Lunch at the Café today?\r\nBo: Yes, at noon.", "0.15"]
