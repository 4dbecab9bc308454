"""`summarize --out` and `check --out`."""

import csv
import json
import re
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.worksheet.table import Table

from tests.support import meetings
from tests.support.commands import CASES, shell
from tests.support.tables import table

SHEET = (
    'Export "May\r\n\r\nTicket ID;Text;CSAT\r\n007;"Al: one\nBo: x";-1\r\n\r\n;;\r\n8;Al: =two;=A1\r\n9;a;b;c\r\n10;;2'
)


def test_a_table_keeps_its_bytes_and_each_summary_stands_in_its_row(negsum, echo, tmp_path):
    (tmp_path / "a.csv").write_bytes(SHEET.encode())
    assert "1 of 4 inputs failed" in negsum("summarize", tmp_path / "a.csv", "--out", tmp_path / "b.csv").error()
    head, _, error = (tmp_path / "b.csv").read_bytes().decode().partition("9;a;b;c;;")
    assert head == (
        'Export "May\r\n\r\nTicket ID;Text;CSAT;;summary;error\r\n007;"Al: one\nBo: x";-1;;one;\r\n\r\n;;;;;\r\n'
        "8;Al: =two;=A1;;'=two;\r\n"
    )
    assert "line 9: 4 cells" in error and error.endswith("\r\n10;;2;;;\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.csv"]

    negsum("summarize", tmp_path / "a.csv", "--out", tmp_path / "b.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx").active
    assert [cell.value for cell in sheet[7]][:5] == ["8", "Al: =two", "=A1", None, "=two"]
    assert sheet["A4"].value == "007" and not any(cell.data_type == "f" for row in sheet for cell in row)


def test_a_workbook_keeps_its_sheets_types_and_formulas(negsum, echo, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("chats")
    for row in (["Title"], ["id", "dialogue", "Summary", "sum"], [1, "Al: @one", "Old.", "=1+1"], [], [2, "Al: two"]):
        sheet.append(row)
    sheet.auto_filter.ref = "A2:D5"
    book.save(tmp_path / "a.xlsx")
    negsum("summarize", tmp_path / "a.xlsx", "--out", tmp_path / "b.xlsx").ok()
    book = openpyxl.load_workbook(tmp_path / "b.xlsx")
    assert book.sheetnames == ["Sheet", "chats"] and book["chats"].auto_filter.ref == "A2:F5"
    assert [row[:5] for row in book["chats"].values][1:] == [
        ("id", "dialogue", "Summary", "sum", "negsum_summary"), (1, "Al: @one", "Old.", "=1+1", "@one"), (None,) * 5,
        (2, "Al: two", None, None, "two"),
    ]  # fmt: skip


def test_each_message_gets_its_conversations_summary_and_other_inputs_get_a_table(negsum, echo, tmp_path):
    negsum("summarize", CASES / "messages.csv", "--out", tmp_path / "b.tsv").ok()
    rows = table(tmp_path / "b.tsv", "\t")
    assert [row[:4] for row in rows] == table(CASES / "messages.csv") and len({row[4] for row in rows[1:]}) == 2
    (tmp_path / "a.jsonl").write_text('{"ID": "=1", "dialogue": "Al: \\u001b[2Jx", "tags": ["a"]}')
    negsum("summarize", tmp_path / "a.jsonl", CASES / "otter.txt", "--out", tmp_path / "c.csv").ok()
    header, first, second = table(tmp_path / "c.csv")
    assert header == ["ID", "dialogue", "tags", "id", "summary", "error"] and second[3] == "otter"
    assert (first[0], first[2], first[4]) == ("'=1", '["a"]', "\\u001b[2Jx")


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.text('a=,"\n;é', max_size=5), min_size=2, max_size=2), min_size=1, max_size=4))
def test_any_table_comes_back_cell_for_cell(negsum, echo, tmp_path, cells):
    rows = [["note", "dialogue", "more"], *([a, f"Al: n{n}", b] for n, (a, b) in enumerate(cells))]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    negsum("summarize", tmp_path / "a.csv", "--overwrite --out", tmp_path / "b.csv").ok()
    assert table(tmp_path / "b.csv")[1:] == [[*row, f"n{n}", ""] for n, row in enumerate(rows[1:])]


def test_an_interrupted_run_goes_on_and_leaves_the_earlier_file(negsum, echo, tmp_path):
    (chats := tmp_path / "a.csv").write_text("id,dialogue\n1,Al: one\n2,Al: two\n3,Al: stop\n")
    (out := tmp_path / "b.jsonl").write_text("earlier")
    assert negsum("summarize", chats, "--overwrite --out", out).status == 130 and out.read_text() == "earlier"
    with (progress := tmp_path / ".b.jsonl.progress").open("a") as file:
        file.write('\n["cut')
    assert progress.stat().st_mode & 0o077 == 0
    chats.write_text(chats.read_text().replace("two", "changed"))
    negsum("summarize", chats, "--overwrite --out", out).ok()
    assert echo[3:] == ["Al: changed", "Al: stop"] and not progress.exists()
    assert out.read_text() == negsum("summarize --json", chats).ok().output


def test_an_input_is_never_replaced(negsum, echo, tmp_path):
    (chats := tmp_path / "a.csv").write_text("id,dialogue\n1,Al: one\n")
    (tmp_path / "link.csv").symlink_to(chats)
    for source, out in (
        (chats, chats),
        (chats, tmp_path / "link.csv"),
        (tmp_path, chats),
        (tmp_path, tmp_path / "b.md"),
    ):
        assert "which this command reads" in negsum("summarize", source, "--overwrite --out", out).error()
    assert "ends in .csv" in negsum("summarize", chats, "--out", tmp_path / "b.pdf").error()
    assert chats.read_text() == "id,dialogue\n1,Al: one\n" and not echo


@pytest.mark.parametrize("command", ["summarize", "check"])
@pytest.mark.parametrize("name", ["notes.md", "b.csv", "b.xlsx"])
def test_a_file_that_exists_is_refused_before_any_work(negsum, echo, tmp_path, command, name):
    (out := tmp_path / name).write_text("mine")
    assert "add --overwrite" in negsum(command, tmp_path / "unread.csv", "--out", out).error()
    assert out.read_text() == "mine" and list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("has_links", [True, False])
def test_a_file_that_appears_meanwhile_is_kept_and_so_are_the_results(negsum, echo, tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError

    (chats := tmp_path / "a.csv").write_text("dialogue\nAl: one\n")
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    monkeypatch.setattr("fairseq_negsum.api.masked", lambda own: (tmp_path / "b.txt").write_text("mine") and own)
    out = tmp_path / "b.txt"
    assert "appeared during the run" in negsum("summarize", chats, "--out", out).error()
    assert out.rename(tmp_path / "mine.txt").read_text() == "mine"
    negsum("summarize", chats, "--out", out).ok()
    assert (out.read_text(), echo) == ("one\n", ["Al: one"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.txt", "mine.txt"]


@pytest.mark.parametrize(("flags", "again"), [("--threads 1", 0), ("--device cpu", 1), ("--max-words 5", 1)])
def test_a_run_goes_on_only_from_results_under_its_own_settings(negsum, echo, tmp_path, flags, again):
    (chats := tmp_path / "a.csv").write_text("dialogue\nAl: one\nAl: stop\n")
    assert negsum("summarize", chats, "--out", tmp_path / "b.md").status == 130
    negsum("summarize", chats, flags, "--out", tmp_path / "b.md").ok()
    assert echo.count("Al: one") == 1 + again


@pytest.mark.parametrize(
    ("rows", "out", "place"),
    [(300, "b.txt", ".b.txt.progress"), (1, "b.csv", "b.csv"), (1, "b.xlsx", "b.xlsx"), (300, "b.xlsx", "b.xlsx")],
)
def test_a_full_disk_gives_one_message(tmp_path, rows, out, place):
    """Blank inputs need no model. To a program, a limit on a file's size is as a full disk."""
    (tmp_path / "a.csv").write_text("id,dialogue,note\n" + f"1,,{'x' * 5000}\n" * rows)
    result = shell(
        "bash -c", f"'ulimit -f 4; {sys.executable} -m fairseq_negsum summarize a.csv --out {out}'", cwd=tmp_path
    )
    assert f"{place}: cannot be written (File too large" in result.error() and "Exception" not in result.output
    assert not (tmp_path / out).exists()


def test_a_full_disk_behind_standard_output_gives_one_message():
    result = shell("bash -c", f"'{sys.executable} -m fairseq_negsum read >/dev/full'", stdin="Al: hi")
    assert (result.status, result.error()) == (1, "negsum: error: output: No space left on device")


def test_a_checked_table_can_be_sorted_by_doubt(negsum, judge, tmp_path):
    judge(lambda _, claim: "No" if "tent" in claim else "Yes")
    chat = '"Anna: I will bring the cake.\nBoris: Thanks"'
    (tmp_path / "a.csv").write_text(
        f"dialogue,summary\n{chat},Anna will bring the cake.\n{chat},Anna will bring the tent.\n"
    )
    worst = negsum("check --worst 1 --json", tmp_path / "a.csv", "--out", tmp_path / "b.csv").ok().output
    header, good, bad = table(tmp_path / "b.csv")
    assert header == ["dialogue", "summary", "score", "reason", "error"] and json.loads(worst)["id"] == "1"
    assert float(good[2]) > 0.5 > float(bad[2]) and good[3] == "supported" and "tent" in bad[3]


def test_summaries_from_another_file_come_into_the_checked_table(negsum, judge, tmp_path):
    judge(lambda *_: "Yes")
    (chats := tmp_path / "a.csv").write_text("dialogue\nAl: I have cake.\nAl: I have tea.\n")
    (given := tmp_path / "s.txt").write_text("Al has cake.\nAl has tea.\n")
    assert "this command reads" in negsum("check", chats, "--summaries", given, "--overwrite --out", given).error()
    negsum("check --limit 1", chats, "--summaries", given, "--out", tmp_path / "b.csv").ok()
    assert [row[1] for row in table(tmp_path / "b.csv")] == ["summary", "Al has cake.", ""]
    printed = negsum("check", chats, "--summaries", given).ok().output
    assert [line.split("\t")[1:] for line in printed.splitlines()] == [["0", "supported"], ["1", "supported"]]
    assert "no summary to check" in negsum("check", chats).messages


def test_minutes_for_people(negsum, minutes, tmp_path):
    (tmp_path / "<b>.txt").write_text(meetings.TEXT)
    negsum("summarize --model meeting", tmp_path / "<b>.txt", "--out", tmp_path / "minutes.md").ok()
    text = (tmp_path / "minutes.md").read_text()
    assert text.startswith("# \\<b\\>\n\n") and "\n\n## Decisions\n\n- " in text and "turn" in text


def test_a_run_that_reads_nothing_or_whose_table_changes_writes_nothing(negsum, echo, tmp_path, monkeypatch):
    (out := tmp_path / "b.csv").write_text("earlier")
    assert "No such file" in negsum("summarize", tmp_path / "a.cvs", "--overwrite --out", out).messages
    (chats := tmp_path / "a.csv").write_text("dialogue\nAl: one\nAl: two\n")
    with monkeypatch.context() as patch:
        patch.setattr(
            "fairseq_negsum.api.masked", lambda own: chats.write_text("dialogue\nAl: two\n\nAl: one\n") and own
        )
        assert (
            "has changed" in negsum("summarize", chats, "--overwrite --out", out).error()
            and out.read_text() == "earlier"
        )
    negsum("summarize", chats, "--overwrite --out", out).ok()
    assert table(out)[1] == ["Al: two", "two", ""] and len(echo) == 2


def test_a_workbook_keeps_its_formulas_values_and_its_table_takes_in_the_summaries(negsum, echo, tmp_path):
    book = openpyxl.Workbook()
    for row in (["dialogue", "sum"], ["Al: one", "=1+1"]):
        book.active.append(row)
    book.active.add_table(Table(displayName="chats", ref="A1:B2"))
    book.save(tmp_path / "new.xlsx")
    with zipfile.ZipFile(tmp_path / "new.xlsx") as new, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as saved:
        for name in new.namelist():  # As a spreadsheet saves it.
            saved.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>2</v>", new.read(name)))
    negsum("summarize", tmp_path / "a.xlsx", "--out", tmp_path / "b.xlsx").ok()
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx", data_only=True).active
    assert list(sheet.values)[1] == ("Al: one", 2, "one", None)
    assert (
        sheet.tables["chats"].column_names == ["dialogue", "sum", "summary", "error"]
        and sheet.tables["chats"].ref == "A1:D2"
    )
