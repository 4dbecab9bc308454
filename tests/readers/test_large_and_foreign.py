"""Encodings, references, and inputs that are large."""

import json

import pytest

from fairseq_negsum import NegsumError
from fairseq_negsum.base.requirements import spacy_pipeline
from fairseq_negsum.readers import json_rows, limits
from fairseq_negsum.readers.records import read_dialogues, read_records, text_record


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Łukasz: Are you coming?\nAnna: Yes, Łukasz", "cp1250"),
        ("José: It’s £5 at the café, and they open at nine.\nZoë: See you there, then", "cp1252"),
        ("Иван: привет, как дела", "cp1251"),
        ("Zoë: hi 🙂", "utf-16-be"),
        ("Zoë: hi 🙂", "utf-32"),
    ],
)
def test_encodings(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert next(read_records(str(tmp_path / "a.txt"))).text == text


def test_an_accent_far_into_a_file(tmp_path):
    (tmp_path / "a.csv").write_bytes(
        ("id,dialogue\n" + f"1,Al: {'hi ' * 300}\n" * 1500 + "2,José: mañana\n").encode("cp1252")
    )
    assert read_dialogues(str(tmp_path / "a.csv"))[-1].turns[0].speaker == "José"


def test_a_guess_is_told_and_the_flag_decides(negsum, tmp_path):
    for name, text in (("a.source", "Al: It costs 20zł\n"), ("a.target", "It costs 20zł\n")):
        (tmp_path / name).write_bytes(text.encode("cp1250"))
    assert "give --encoding" in negsum("lead", tmp_path / "a.source").ok().messages
    result = negsum("negatives --cue speaker-swap --encoding windows-1250", tmp_path / "a.source").ok()
    assert result.output.count("20zł") == 2 and "--encoding" not in result.messages
    (tmp_path / "b.txt").write_text("Łukasz: 20zł", encoding="utf-8")
    assert negsum("lead --encoding windows-1250", tmp_path / "b.txt").ok().output == "Łukasz: 20zł\n"
    assert "line 1: byte 16 is not valid UTF-8" in negsum("lead --encoding utf-8", tmp_path / "a.source").error()


@pytest.mark.parametrize(
    "content",
    [
        '{"dialogue": "A: x", "summary": "Cats.", "summary2": "Dogs."}',
        '{"dialogue": "A: x", "summary": "Cats.", "summaries": ["Cats.", "", "Dogs."]}',
        '{"dialogue": "A: x", "summary": "Cats.", "summary2": "Dogs.", "summary3": {}, "summaries": [{"by": "Al"}]}',
        "id,dialogue,Summary 1,Summary 2,Summary 3\na,A: x,Cats.,Dogs.,\n",
        """id,dialogue,references\na,A: x,"['Cats.', 'Dogs.']"\n""",
    ],
)
def test_several_references(tmp_path, content):
    (tmp_path / "a").write_text(content)
    (dialogue,) = read_dialogues(str(tmp_path / "a"))
    assert (dialogue.summary, dialogue.other_summaries) == ("Cats.", ("Dogs.",))


@pytest.mark.parametrize("indent", [None, 1])
def test_the_records_inside_an_object_are_streamed(monkeypatch, indent):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    content = json.dumps(
        {"version": 12345, "data": [{"text": f"record {n}"} for n in range(500)], "n": 1}, indent=indent
    )
    pieces = iter([content[start : start + 7] for start in range(0, len(content), 7)])
    rows = json_rows.json_rows(pieces, "a", ["text"])
    assert next(rows).fields == {"text": "record 0"} and pieces.__length_hint__() > 1000
    assert [row.fields["text"] for row in rows] == [f"record {n}" for n in range(1, 500)]
    long = {"id": 1234567, "documents": ["a.pdf"], "text": "x" * 500, "data": [1], "n": 1234567}
    assert [row.fields for row in json_rows.json_rows(iter(json.dumps(long)), "a", ["text"])] == [long]


def test_a_text_past_the_limit_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 100)
    files = {"a.txt": "x" * 101, "a.md": "x" * 101, "a.csv": "speaker,text\n" + "Al,0123456789\n" * 11}
    for name, content in (files | {"a.json": json.dumps({"turns": [{"from": "A", "value": "x" * 60}] * 2})}).items():
        (tmp_path / name).write_text(content)
        with pytest.raises(NegsumError, match="the limit for one is 100"):
            list(read_records(str(tmp_path / name)))
    assert text_record("x" * 100, 0).text


@pytest.mark.parametrize("run", ["!", "😂", "?!", "(", "😂🤣"])
def test_a_long_run_is_one_token(run):
    assert [token.text for token in spacy_pipeline().make_doc(f"wow {run * 5000} ok")] == ["wow", run * 5000, "ok"]


@pytest.mark.parametrize("number", ["18446744073709551615", "-9223372036854775809", "1" + "0" * 40, "1.50", "1e400"])
def test_streaming_changes_no_number(monkeypatch, number):
    content = "[" + ",".join([f'{{"id": {number}, "turns": [{{"start": {number}}}]}}'] * 20) + "]"
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 300)
    rows = json_rows.json_rows(iter(content), "a", ["turns"])
    assert repr([row.fields for row in rows]) == repr(json.loads(content))


def test_an_endless_number_in_a_stream(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 9000)
    pieces = ["[", *['{"text": "x"},'] * 1000, '{"id": ', "1" * 3000, "1" * 3000, "}]"]
    with pytest.raises(NegsumError, match="a: a number is too long"):
        list(json_rows.json_rows(iter(pieces), "a", ["text"]))
