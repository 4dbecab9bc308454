import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.text.turns import Dialogue, Turn, parse_turns, source_text

EXPECTED = [Dialogue("007", (Turn("Zoë", "Hi, you"), Turn("Bob", "No; “sorry”")), "They talk.")]
RECORD = {"id": "007", "dialogue": "Zoë: Hi, you\r\nBob:No;  “sorry”", "summary": "They talk. "}
TABLE = 'id,dialogue,summary\n007,"Zoë: Hi, you\nBob: No; “sorry”",They talk.\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps([RECORD], indent=2).encode()),
        ("a.json", json.dumps(RECORD).encode("utf-8-sig")),
        ("a", b"\n" + json.dumps({f" {key.upper()}": value for key, value in RECORD.items()}).encode() + b"\n\n"),
        ("a.jsonl", json.dumps(RECORD | {"dialogue": ["Zoë: Hi, you", "Bob: No; “sorry”"]}).encode()),
        ("a.jsonl", json.dumps(RECORD | {"dialogue": [vars(turn) for turn in EXPECTED[0].turns]}).encode()),
        ("a.csv", TABLE.encode()),
        ("a.txt", TABLE.encode("utf-16")),
        ("a.csv", TABLE.replace("\n", "\r\n").encode("cp1252")),
        (
            "a.csv",
            'Summary\n\nID; Dialogue ;Summary;\n;;;\n007;"Zoë: Hi, you\nBob: No; “sorry”";They talk.;\n'.encode(),
        ),
        ("a.tsv", 'id\tdialogue\tsummary\n007\t"Zoë: Hi, you\nBob: No; “sorry”"\tThey talk.'.encode()),
    ],
    ids=range(10),
)
def test_forms_of_one_corpus(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_dialogues(str(tmp_path / name)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'[{"dialogue": "A: x",\n "summary": }]', "a.json, line 2, column 13: not valid JSON"),
        ("a.jsonl", b'{"dialogue": "A: x", "summary": "y"}\n\n{"summary": "y"}', "line 3: no field 'dialogue'"),
        ("a.json", b'[{"dialogue": "A: x", "gist": "y"}]', "among dialogue, gist. .* --summary-field"),
        ("a.json", b'[{"dialogue": 3, "summary": "y"}]', "record 1: 'dialogue' must be text"),
        ("a.json", b'[{"dialogue": [3], "summary": "y"}]', "record 1: turn 1"),
        ("a.json", b'[{"dialogue": "A: \\ud83d", "summary": "y"}]', "record 1: .* half of a character"),
        ("a.json", b"[3]", "record 1: expected an object"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.json", b"[]", "no dialogue in it"),
        ("a.csv", b"dialogue,summary\nA: x,y\nA: x, z,y\n", "line 3: 3 cells where the header has 2"),
        ("a.csv", b'dialogue,summary\n"A: x,y\n', "line 2: broken quoting"),
        ("a.txt", b"A: x", "plain text, which holds no summaries"),
        ("a.txt", "A: é\n".encode() + b"B: \xff", "line 2: byte 9 is not valid UTF-8"),
        ("corpus.7z", b"7z\xbc\xaf'\x1c", "cannot be read as a 7z archive"),
    ],
    ids=range(14),
)
def test_errors_name_the_file_the_place_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(NegsumError, match=message) as raised:
        read_dialogues(str(tmp_path / name), need_summaries=True)
    assert str(raised.value).startswith(str(tmp_path / name))


def test_a_line_without_a_label_continues_its_turn():
    lines = ["(a call)", "Mary Ann: Look", "https://example.org/a", "", "at 10:30 today", "Simon:8 then", "Bob:"]
    assert parse_turns(lines) == (
        Turn("", "(a call)"),
        Turn("Mary Ann", "Look https://example.org/a at 10:30 today"),
        Turn("Simon", "8 then"),
        Turn("Bob", ""),
    )


@given(st.text("ab1:/ \n\t"))
def test_parsing_loses_only_white_space(text):
    lines = [line for line in text.split("\n") if not line.strip().startswith(":")]
    assert "".join(source_text(parse_turns(lines)).split()) == "".join("".join(lines).split())


@given(st.lists(st.tuples(*[st.text('ab,;":é \n').map(str.strip).filter(bool)] * 2), min_size=1, max_size=3))
def test_csv_and_json_give_the_same_records(tmp_path_factory, rows):
    folder = tmp_path_factory.getbasetemp()
    (folder / "same.json").write_text(json.dumps([{"dialogue": d, "summary": s} for d, s in rows]))
    with (folder / "same.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("dialogue", "summary"), *rows])
    assert read_dialogues(str(folder / "same.csv")) == read_dialogues(str(folder / "same.json"))


def test_samsum_as_published_and_as_csv(samsum):
    published = read_dialogues(str(samsum / "test.json"))
    assert len(published) == 819
    assert [d.turns for d in read_dialogues(str(samsum / "layouts/test.csv"))] == [d.turns for d in published]
    with pytest.raises(NegsumError, match=r"test\.damaged\.csv, line \d+: "):
        read_dialogues(str(samsum / "layouts/test.damaged.csv"))
