"""A conversation that may lack a message fails."""

import json

import openpyxl
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from fairseq_negsum.readers.records import try_records
from fairseq_negsum.text.records import Failure

HEAD = "conversation_id,speaker,text\n"
A, B, C = (f"{id_},Al,Will you pay?\n{id_},Bo,Fine\n" for id_ in "ABC")


def read(path, content=None):
    if content is not None:
        path.write_text(content)
    return list(try_records(str(path)))


def failed(records):
    return "".join(own.id for own in records if isinstance(own, Failure))


def test_one_failure_has_all_the_rows(tmp_path):
    failure, other = read(tmp_path / "a.csv", f"{HEAD}A,Al,Will you pay?\nA,Bo,No, I will not\n{B}A,Al,Fine\n")
    assert (failure.id, [own.number for own in failure.origins], len(other.turns)) == ("A", [2, 3, 6], 2)
    assert "a.csv, line 3: 4 cells" in str(failure.error) and "conversation A may lack" in str(failure.error)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (f"{HEAD}C,Bo,No, never\n{A}{B}{C}", "C"),
        (f"{HEAD}{A}{B}{C}A,Bo\n", "A"),
        (f"{HEAD}{A}not today\n{B}{C}", "AB"),
        (f"{HEAD}{A}{B}{A}{C}not today\n", "ABC"),
        (f'{HEAD}{A}{B}B,Bo,"No\n{C}', "ABa"),
        (f"{HEAD}A,Al,x\n,Bo,y\nB,Al,x\n,Bo,No, never\n,Al,z\n", "B"),
        ("speaker,text,chat_id\nAl,x,A\nBo,No, never,B\nAl,x,B\nBo,y,A\n", "B"),
        ("speaker,text\nAl,x\nBo,No, never\n", "0"),
        ("id,dialogue\nA,Al: x\nB,Bo: No, never\nC,Al: y\n", "1"),
    ],
)
def test_tables(tmp_path, table, expected):
    assert failed(read(tmp_path / "a.csv", table)) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('{"chat_id": "C", "speaker": "Bo", "text": "No', "C"),
        ('{"chat_id": "C", "speaker": "Bo"}', "C"),
        ('{"chat_id": "C", "speaker": "Bo", "text": 5}', "C"),
        ('{"chat_id": "C", "text": "No"}', ""),
        ('{"chat_id": "\\ud83d", "speaker": "Bo", "text": "No"}', "AB"),
        ('{"cha', "AB"),
        ("null", "AB"),
    ],
)
def test_json_lines(tmp_path, line, expected):
    lines = [json.dumps({"chat_id": id_, "speaker": "Al", "text": "x"}) for id_ in "AABBCC"]
    records = read(tmp_path / "a.jsonl", "\n".join([*lines[:2], line, *lines[2:]]))
    assert (failed(records), len(records)) == (expected, 3)


def test_slacks_lines(tmp_path):
    line = json.dumps({"type": "message", "ts": "1.0", "user": "U1", "text": "x"})
    (failure,) = read(tmp_path / "a.jsonl", f"{line}\n{line[:20]}\n{line}\n")
    assert "line 2" in str(failure.error)


@pytest.mark.parametrize("row", [["B", "Bo", "=A1"], ["=A4", "Bo", "No"]])
def test_a_formula_without_a_value(tmp_path, row):
    book = openpyxl.Workbook()
    for own in [*(line.split(",") for line in (HEAD + A + B).splitlines()), row]:
        book.active.append(own)
    book.save(tmp_path / "a.xlsx")
    records = read(tmp_path / "a.xlsx")
    assert (failed(records), [own.number for own in records[1].origins]) == ("B", [4, 5, 6])


def test_another_files_fault_fails_nothing(tmp_path):
    for name, content in {"1.pdf": "", "2.csv": HEAD + A, "3.pdf": ""}.items():
        (tmp_path / name).write_text(content)
    assert [(own.id, isinstance(own, Failure)) for own in read(tmp_path)] == [("1", True), ("A", False), ("3", True)]


@seed(0)
@given(st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from([",Al,x", ",Al,x", ",Al,x, y", ",Al"])), min_size=1))
def test_every_row_is_answered_once_and_no_conversation_is_partial(tmp_path_factory, rows):
    records = read(tmp_path_factory.getbasetemp() / "broken.csv", HEAD + "\n".join(map("".join, rows)))
    assert sorted(own.number for record in records for own in record.origins) == list(range(2, len(rows) + 2))
    for record in (own for own in records if not isinstance(own, Failure)):
        assert [rest for id_, rest in rows if id_ == record.id] == [",Al,x"] * len(record.turns)
