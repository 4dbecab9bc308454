"""Each sentence with the turns that it rests on, in every form."""

import json
from dataclasses import replace
from types import SimpleNamespace

import openpyxl
import pytest
from markdown_it import MarkdownIt

from fairseq_negsum import Statement, Summarizer, Summary
from tests.support.tables import table

DRIVES = Statement(
    text="Omar drives.",
    evidence=((0, 12), (13, 27)),
    turns=(0, 1),
    times=("0:05",),
    quotes=("Nora: Drive?", "Omar: <b>\nYes"),
)
RAINS = Statement(text="It rains.", evidence=(), turns=(), times=(), quotes=())


@pytest.fixture
def chat(monkeypatch, tmp_path):
    def run(*statements):
        summary = Summary(summary=" ".join(own.text for own in statements), kind="dialogue", statements=statements)
        engine = SimpleNamespace(name="", options=(), inputs_at_once=1, summarize=lambda *_: [summary])
        monkeypatch.setattr("fairseq_negsum.api.load_engine", lambda *_: engine)
        (tmp_path / "a.txt").write_text("Nora: Drive?\nOmar: <b>\nYes")
        return tmp_path / "a.txt"

    return run


def test_json_has_them_and_a_plain_line_does_not(negsum, chat):
    printed = json.loads(negsum("summarize --json", file := chat(DRIVES, RAINS)).ok().output)
    assert printed["statements"][0] == {
        "text": "Omar drives.", "evidence": [[0, 12], [13, 27]], "turns": [0, 1], "times": ["0:05"],
        "quotes": ["Nora: Drive?", "Omar: <b>\nYes"],
    }  # fmt: skip
    assert printed == {"id": "a"} | Summarizer.load()(file.read_text()).to_dict()
    assert negsum("summarize", file).ok().output == "Omar drives. It rains.\n"


def test_a_table_has_a_line_for_each(negsum, chat, tmp_path):
    negsum("summarize", chat(DRIVES, RAINS), "--out", tmp_path / "b.csv").ok()
    lines = 'Omar drives. (0:05, turns 1-2) "Nora: Drive?" "Omar: <b> Yes"\nIt rains. (no evidence found)'
    assert table(tmp_path / "b.csv") == [
        ["id", "summary", "evidence", "error"],
        ["a", "Omar drives. It rains.", lines, ""],
    ]


def test_long_quotes_leave_room_for_every_sentence(negsum, chat, tmp_path):
    long = replace(DRIVES, quotes=("Nora: " + "😀" * 20_000,))
    negsum("summarize", chat(long, long, RAINS), "--out", tmp_path / "b.xlsx").ok()
    cell = openpyxl.load_workbook(tmp_path / "b.xlsx").active["C2"].value
    assert len(cell.encode("utf-16-le")) <= 2 * 32_767
    assert [line[-6:] for line in cell.split("\n")] == [" [cut]", " [cut]", "found)"]


def test_markdown_quotes_the_turns_as_text(negsum, chat, tmp_path):
    negsum("summarize", chat(DRIVES, RAINS), "--out", tmp_path / "b.md").ok()
    assert MarkdownIt().render((tmp_path / "b.md").read_text()).replace("\n", "") == (
        "<h1>a</h1><p>Omar drives. It rains.</p><h2>Evidence</h2><ul><li>Omar drives. (0:05, turns 1–2)<blockquote>"
        "<p>Nora: Drive?</p><p>Omar: &lt;b&gt; Yes</p></blockquote></li><li>It rains. (no evidence found)</li></ul>"
    )
