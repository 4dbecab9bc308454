"""Every reference is kept, and no source of validation or test is trained on."""

import json

import pytest

from tests.support import documents, tiny
from tests.support.commands import fairseq

SMALL = "--cues none --sentencepiece 99"


def lines(path):
    return list(map(json.loads, path.read_text().splitlines()))


@pytest.mark.parametrize("kind", ["dialogues", "documents"])
def test_train_loses_what_stands_in_another_split(kind, encoder, negsum, tmp_path):
    records, field = (tiny.errands(6, 0), "dialogue") if kind == "dialogues" else (documents.reports(6, 0), "article")
    respelled = records[1] | {field: records[1][field].upper() + "  ", "id": "x"}
    for name, own in (("train", records), ("valid", [respelled]), ("test", records[4:5])):
        documents.write_lines(tmp_path / name, own)
    model = (SMALL,) if kind == "dialogues" else ("--workers 1 --encoder", encoder)
    command = (
        "prepare",
        kind,
        *model,
        *(x for name in ("train", "valid", "test") for x in (f"--{name}", tmp_path / name)),
    )
    output = negsum(*command, "--out", tmp_path / "out").ok().output
    assert "skipped, also in the validation or test split: 0-1, 0-4" in output
    assert [line["id"] for line in lines(tmp_path / "out/train.jsonl")] == ["0-0", "0-2", "0-3", "0-5"]
    assert "also stand in train" in negsum(*command, "--keep-overlap --out", tmp_path / "out").ok().messages
    assert len(lines(tmp_path / "out/train.jsonl")) == 6
    assert "add --keep-overlap" in negsum(*command, "--valid", tmp_path / "train", "--out", tmp_path / "out").error()


@pytest.mark.parametrize("kind", ["dialogues", "documents"])
def test_a_prepared_folder_scores_as_its_corpus_does(kind, encoder, negsum, tmp_path):
    records, field = (tiny.errands(8, 0), "dialogue") if kind == "dialogues" else (documents.reports(8, 0), "article")
    rows = [{field: r[field], "summaries": [" ", "Nothing here.", r[field][:30], "Nothing here."]} for r in records]
    train, valid = documents.write_lines(tmp_path / "a", rows[:4]), documents.write_lines(tmp_path / "b", rows[4:])
    model = (SMALL,) if kind == "dialogues" else ("--workers 1 --encoder", encoder)
    negsum("prepare", kind, *model, "--train", train, "--valid", valid, "--out", tmp_path / "out").ok()
    (tmp_path / "lead").write_text(negsum("lead", valid).ok().output)
    given, kept = (
        json.loads(negsum("score --json --hypotheses", tmp_path / "lead", "--references", path).ok().output)
        for path in (valid, tmp_path / "out/valid.jsonl")
    )
    assert given == kept and "refs:3" in kept["signature"]


def test_validation_scores_against_every_reference_and_the_export_decodes_as_it_did(
    trained_bart, splits, huggingface_bart, negsum, tmp_path
):
    rows = [r | {"summary2": "They thank each other a lot."} for r in tiny.errands(8, 1)]
    valid, data = documents.write_lines(tmp_path / "valid", rows), tmp_path / "data"
    negsum(
        "prepare dialogues --cues none", *splits, "--valid", valid, "--pretrained", huggingface_bart, "--out", data
    ).ok()
    start = ("--arch bart_base --finetune-from-model", trained_bart / "checkpoint_last.pt")
    log = tiny.train(data, tmp_path, *start, "--cues none --batch-size 8 --max-update 1 --lr 1e-9 --eval-rouge").ok()
    decoded = fairseq(
        "generate",
        data,
        tiny.TASK,
        "--gen-subset valid --beam 4 --lenpen 0.5 --no-repeat-ngram-size 3 --path",
        tmp_path / "checkpoint_last.pt",
    )
    (tmp_path / "decoded").write_text(decoded.ok().output)
    scores = json.loads(negsum("score --json --hypotheses", tmp_path / "decoded", "--references", valid).ok().output)
    assert log.logs("valid")[-1]["rouge1"] == pytest.approx(scores["rouge1"]["f"], abs=0.01)
    negsum("export", tmp_path / "checkpoint_last.pt", "--out", tmp_path / "model").ok()
    assert json.loads((tmp_path / "model/generation_config.json").read_bytes())["length_penalty"] == 0.5
