"""From meetings with people's choices, through fairseq-train, to a model that writes minutes."""

import json

import pytest

from fairseq_negsum import Summarizer
from fairseq_negsum.inference.minutes.cleaning import cleaned
from fairseq_negsum.prepare.labelled_meetings import read_meetings
from fairseq_negsum.text.lines import source_lines
from tests.support import documents, seq2seq
from tests.support.commands import ROOT, fairseq

WRITTEN = ROOT / "run/meetings"


def test_an_extractor_learns_the_sections_and_exports_as_a_model_for_meetings(negsum, encoder, ready_models, tmp_path):
    splits = ("--train", WRITTEN / "valid.jsonl", "--valid", WRITTEN / "train.jsonl")
    negsum("prepare meetings", *splits, "--encoder", encoder, "--out", tmp_path / "data").ok()
    flags = "--sections --batch-size 1 --max-epoch 40 --validate-interval 40 --save-interval 40 --eval-rouge"
    fairseq("train", tmp_path / "data", documents.EXTRACTOR, flags, "--save-dir", tmp_path / "run").ok()
    negsum("export", tmp_path / "run/checkpoint_last.pt", "--max-words 9 --out", tmp_path / "model").ok()

    summarizer, meeting = Summarizer.load(tmp_path / "model"), next(read_meetings(str(WRITTEN / "valid.jsonl")))
    lines = cleaned(source_lines(meeting.record, "dialogue"))
    problems = seq2seq.engine_of(summarizer).chooser(lines)["problems"].argsort()[-2:]
    assert {lines[number].turn for number in problems} == meeting.sections["problems"]
    result = summarizer(meeting.record)
    assert 0 < len(result.summary.split()) <= 9 and result.sections is not None


@pytest.mark.parametrize(
    ("change", "message"),
    [({"extract": [99]}, "line 1: 'extract' must list numbers of turns, from 0 to 20"), ({"links": None}, "needs")],
)
def test_bad_labels_are_named(negsum, encoder, tmp_path, change, message):
    row = json.loads((WRITTEN / "valid.jsonl").read_text().splitlines()[0])
    documents.write_lines(tmp_path / "a.jsonl", [row | change] * 2)
    splits = ("--train", tmp_path / "a.jsonl", "--valid", WRITTEN / "train.jsonl")
    assert message in negsum("prepare meetings", *splits, "--encoder", encoder, "--out", tmp_path / "data").error()
