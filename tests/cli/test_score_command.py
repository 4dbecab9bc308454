import json
import re

import pytest

from tests.support import tiny

RECORDS = [
    {"id": "a", "dialogue": "Ann: one\nBob: two\nAnn: three\nBob: four", "summary": "Ann counts.\nBob helps."},
    {"id": "b", "dialogue": "Cy: hi", "summary": "Cy says hi."},
]
GENERATE = """2026-01-01 10:00:00 | INFO | fairseq_cli.generate | loading model(s)
S-1\tCy: hi
T-1\tCy says hi.
H-1\t-0.5\t34 88
D-1\t-0.5\tCy says hi.
D-1\t-1e-05\tA worse one.
T-0\tAnn counts. Bob helps.
D-0\t-inf\tAnn counts. Bob helps.
Generate test with beam=4: BLEU4 = 1.00
"""


@pytest.fixture
def score(negsum, tmp_path):
    def run(text, *flags, name="hypotheses.txt"):
        (tmp_path / name).write_text(text)
        references = tiny.write_json(tmp_path / "test.json", RECORDS)
        return negsum("score --hypotheses", tmp_path / name, "--references", references, *flags)

    return run


@pytest.mark.parametrize(
    "text",
    [
        GENERATE,
        GENERATE.replace("T-0\tAnn counts. Bob helps.", "T-0\tann counts . Bo"),
        GENERATE.replace("T-1\tCy says hi.", "T-1\tAnother reference of the same source."),
        "Ann counts.<n>Bob helps.\nCy says hi.",
        "Ann counts. Bob helps.\nCy says hi.",
        "Ann counts.\u2028Bob helps.\r\nCy says hi.\r\n",
        '{"id": "b", "summary": "Cy says hi."}\n{"id": "a", "summary": "Ann counts. Bob helps."}\n',
        '{"prediction": "Ann counts. Bob helps.", "summary": "x"}\n{"prediction": "Cy says hi.", "summary": "x"}',
    ],
)
def test_every_form_of_hypotheses(score, text):
    scores = json.loads(score(text, "--json").ok().output)
    assert list(scores) == ["rouge1", "rouge2", "rougeL", "rougeLsum", "signature"]
    assert scores["rouge2"] == {"f": 100, "precision": 100, "recall": 100, "low": 100, "high": 100}
    assert "pairs:2" in scores["signature"]


def test_references_from_fairseqs_own_output(negsum, tmp_path):
    (tmp_path / "out").write_text(GENERATE)
    table = negsum("score --hypotheses", tmp_path / "out", "--references", tmp_path / "out").ok().output
    assert table.splitlines()[3].split() == ["rougeL", "100.00", "100.00", "to", "100.00", "100.00", "100.00"]


def test_a_summary_that_cannot_score_is_pointed_out(score):
    result = score("\nCy says hi.\n", "--json").ok()
    assert json.loads(result.output)["rouge1"]["f"] == 50
    assert "1 of 2 summaries empty" in result.messages
    assert "ROUGE-1.5.5 discards" in score("Аня считает.\nCy says hi.").ok().messages


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one line\n", "hypotheses.txt has 1 summaries, but .*test.json has 2"),
        ("", "there is no summary"),
        (GENERATE.replace("D-0", "D-2"), "there is no line D-0"),
        (GENERATE.splitlines()[0], "no D- lines"),
        (
            GENERATE.replace("T-0\tAnn counts. Bob helps.", "T-0\tDi is late."),
            "reference for example a, .* another split",
        ),
        ("S-0\tDi: I am late\nD-0\t-1\tx\nS-1\tCy: hi\nD-1\t-1\tx", "source for example a"),
        (
            '{"dialogue": "Di: I am so late", "output": "x"}\n{"dialogue": "Cy: hi", "output": "x"}',
            "source for example a",
        ),
        ('{"id": "a", "summary": "x"}\n{"id": "c", "summary": "x"}', "lacks 1 of the 2 ids .* first 'b'"),
        ('{"id": "a", "summary": "x"}\n{"id": "a", "summary": "x"}', "id 'a' stands 2 times"),
        ('{"gist": "x"}\n{"gist": "x"}', "line 1: no field .* --hypothesis-field"),
    ],
)
def test_files_that_do_not_pair_are_refused(score, text, message):
    assert re.search(message, score(text).error())


def test_lead(negsum, tmp_path):
    corpus = tiny.write_json(tmp_path / "test.json", RECORDS)
    assert negsum("lead", corpus).ok().output == "Ann: one Bob: two Ann: three\nCy: hi\n"
    assert negsum("lead --json --count 1", corpus).ok().output.splitlines()[0] == '{"id": "a", "summary": "Ann: one"}'
