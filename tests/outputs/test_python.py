"""Python does with files what the command does."""

import json
import sys
from dataclasses import replace

import pytest

import fairseq_negsum
from fairseq_negsum import Explanation, NegsumError, Record, Summarizer, read
from tests.support.commands import CASES, shell


def test_read_gives_what_the_command_shows(negsum):
    shown = map(json.loads, negsum("read --json", CASES / "messages.csv").ok().output.splitlines())
    records = read(CASES / "messages.csv")
    assert [(own.id, own.kind, own.text) for own in records] == [(own["id"], own["kind"], own["text"]) for own in shown]
    assert all(isinstance(own, Record) for own in records) and read(CASES / "messages.csv", limit=1) == records[:1]
    assert read(CASES / "otter.txt", kind="article")[0].kind == "article"


def test_read_raises_or_goes_on(tmp_path):
    (file := tmp_path / "a.csv").write_text("key,said\n1,a,b\n2,Al: two\n")
    with pytest.raises(NegsumError, match=r"a\.csv, line 2"):
        read(file, text_field="said")
    errors = []
    assert [own.id for own in read(file, text_field="said", id_field="key", on_error=errors.append)] == ["2"]
    assert len(errors) == 1
    with pytest.raises(TypeError, match="txt_field"):
        read(file, txt_field="said")
    with pytest.raises(NegsumError, match="no encoding"):
        read(file, encoding="none")


def test_summarize_file_writes_the_commands_file(negsum, echo, tmp_path):
    (file := tmp_path / "a.csv").write_text("key,said\n1,a,b\n2,Al: two\n")
    negsum("summarize --text-field said --id-field key --max-words 9", file, "--out", tmp_path / "b.csv")
    options, summarizer = {"text_field": "said", "id_field": "key", "max_words": 9}, Summarizer.load()
    failed, done = summarizer.summarize_file(str(file), out := tmp_path / "c.csv", **options)
    assert out.read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert "line 2" in failed["error"] and done == {"id": "2", "summary": "two"}
    with pytest.raises(NegsumError, match="exists"):
        summarizer.summarize_file(file, out, **options)
    with pytest.raises(NegsumError, match="No such file"):
        summarizer.summarize_file(tmp_path / "a.cvs", out, overwrite=True)
    assert summarizer.summarize_file([file, file], out, overwrite=True, **options)[3] == done


def test_no_model_is_loaded_until_an_input_can_be_read(tmp_path):
    (tmp_path / "program.py").write_text(f"""
import sys, fairseq_negsum as f
f.read({str(CASES / "irc.txt")!r})
for summarizer in (f.Summarizer.load(), f.Summarizer.load("no/such-model", lazy=True)):
    try:
        summarizer.summarize_file("missing.csv", "b.csv")
    except f.NegsumError as error:
        print(error)
print({{"torch", "spacy", "ctranslate2", "transformers"}} & set(sys.modules))
""")
    assert shell(sys.executable, "program.py", cwd=tmp_path).ok().output.endswith("such file or directory\nset()\n")


def test_a_results_text_is_that_which_the_engine_read(echo, monkeypatch):
    monkeypatch.setattr(fairseq_negsum.api, "_record", lambda own, *_: replace(own, text="Al: ***", known_turns=None))
    monkeypatch.setattr(fairseq_negsum.Summary, "to_dict", lambda _: {"spans": []})
    (result,) = Summarizer.load().results(read(CASES / "otter.txt"))
    assert [result["text"]] == echo == ["Al: ***"]


def test_the_page_is_the_commands(negsum, flan, tmp_path):
    (chat := tmp_path / "a.txt").write_text("Anna: I will bring the cake.\nBoris: Thanks")
    (page := tmp_path / "a.html").write_text("mine")
    assert "not a page" in negsum("explain", chat, "--model", flan, "--out", page).error()
    assert "this command reads" in negsum("explain", page, "--overwrite --out", page).error()
    negsum("explain", chat, "--max-len 5 --model", flan, "--overwrite --out", page).ok()
    (found,) = Summarizer.load(flan).explain_page(read(chat), tmp_path / "b.html", max_len=5)
    assert isinstance(found, Explanation) and (tmp_path / "b.html").read_bytes() == page.read_bytes()
