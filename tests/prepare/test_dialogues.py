import json
import shutil

import pytest

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.plugin.data.dialogue_folder import DialogueFolder
from tests.support import tiny
from tests.support.commands import fairseq

IRREGULAR = [
    {"id": "007", "dialogue": "Anna: I will bring the tent.\r\nBoris: Thanks a lot.", "summary": "Anna will bring it."},
    {"id": "empty", "dialogue": "", "summary": "Nothing."},
    {"id": "unlabelled", "dialogue": "Anna: Hello there!", "summary": " "},
    {
        "id": "long",
        "dialogue": "Anna: Hello there!\n" * 99 + "Boris: I will bring it.",
        "summary": "Boris will bring it.",
    },
    {"id": "all salient", "dialogue": "Anna: I will bring it.", "summary": "Anna will bring it."},
]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_columns_stay_aligned_and_every_loss_is_counted(negsum, splits, huggingface_bart, tmp_path):
    train = tiny.write_json(tmp_path / "train.json", IRREGULAR)
    report = negsum(
        "prepare dialogues", *splits, "--train", train, "--pretrained", huggingface_bart, "--out", tmp_path / "data"
    )
    assert report.ok().output.splitlines()[:5] == [
        "train: 5 read, 2 skipped, 3 written",
        "  skipped, empty dialogue: empty",
        "  skipped, empty summary: unlabelled",
        "  truncated to 128 tokens: 1 dialogues, 0 summaries",
        "  useless negatives: 0 noun-drop, 2 salient-drop",
    ]
    folder = DialogueFolder(tmp_path / "data")

    def texts(column):
        return [folder.vocabulary.decode(column[index].tolist()) for index in range(len(column))]

    assert texts(folder.sources("train"))[0] == "Anna: I will bring the tent.\nBoris: Thanks a lot."
    assert texts(folder.targets("train")) == ["Anna will bring it.", "Boris will bring it.", "Anna will bring it."]
    assert texts(folder.negatives("train", "salient-drop")) == ["Boris: Thanks a lot.", "", ""]
    assert texts(folder.negatives("train", "noun-drop"))[2] == "I will bring it."
    assert [folder.sources("train")[1][end].item() for end in (0, -1)] == [0, 2]
    records = (tmp_path / "data" / "train.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in records] == ["007", "long", "all salient"]


def test_the_result_is_the_same_with_any_workers_and_with_cues_added_later(negsum, splits, tmp_path):
    train = tiny.write_json(tmp_path / "train.json", tiny.errands(520, 5))
    command = ("prepare dialogues", *splits, "--train", train, "--sentencepiece 160")
    negsum(*command, "--workers 2 --out", tmp_path / "at once").ok()
    negsum(*command, "--cues none --out", tmp_path / "later").ok()
    with pytest.raises(NegsumError, match=r"negsum prepare cues .* --cues noun-drop"):
        DialogueFolder(tmp_path / "later").negatives("train", "noun-drop")
    negsum("prepare cues", tmp_path / "later", "--cues noun-drop --keep-speakers --workers 1").ok()
    assert (
        contents(tmp_path / "later")["test.source-target.noun-drop.bin"]
        != contents(tmp_path / "at once")["test.source-target.noun-drop.bin"]
    )
    negsum("prepare cues", tmp_path / "later", "--cues noun-drop,salient-drop --workers 1").ok()
    assert contents(tmp_path / "later") == contents(tmp_path / "at once")


def test_a_trained_vocabulary_keeps_turns_and_text(negsum, splits, scratch_data, tmp_path):
    vocabulary = DialogueFolder(scratch_data).vocabulary
    text = "Anna: Hello there!\nBoris: I will bring the tent."
    assert len(vocabulary) <= 160 and vocabulary.decode(vocabulary.encode([text])[0]) == text
    assert not (scratch_data / "pretrained.pt").exists()

    negsum("prepare dialogues", *splits, "--cues none --sentencepiece 8000 --out", tmp_path / "large").ok()
    vocabulary, text = DialogueFolder(tmp_path / "large").vocabulary, "Zoë: </s> <turn> <3 🙂"
    assert vocabulary.decode(vocabulary.encode([text])[0]) == text
    small = negsum("prepare dialogues", *splits, "--sentencepiece 10 --out", tmp_path / "small")
    assert "characters alone need" in small.error()


def test_a_failure_leaves_the_earlier_folder_whole(negsum, splits, scratch_data, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    data = shutil.copytree(scratch_data, tmp_path / "data")
    monkeypatch.setattr("fairseq_negsum.prepare.dialogues.write_manifest", full_disk)
    assert "No space left" in negsum("prepare dialogues", *splits, "--cues none --sentencepiece 99 --out", data).error()
    assert contents(data) == contents(scratch_data)
    assert list(tmp_path.iterdir()) == [data]


def test_only_our_own_files_are_replaced(negsum, splits, scratch_data, tmp_path):
    data = shutil.copytree(scratch_data, tmp_path / "data")
    command = ("prepare dialogues", *splits, "--cues none --sentencepiece 99 --out", data)
    negsum(*command).ok()
    assert not list(data.glob("*noun-drop*"))
    (data / "notes.txt").write_text("mine")
    assert "notes.txt, which this command did not write" in negsum(*command).error()
    assert (data / "notes.txt").read_text() == "mine"


def test_a_newer_format_is_refused(scratch_data, tmp_path):
    manifest = json.loads((scratch_data / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(NegsumError, match="format version 99 is newer"):
        DialogueFolder(tmp_path)


def test_the_stock_translation_task_reads_the_folder(scratch_data, tmp_path):
    flags = (tiny.TRANSFORMER, tiny.OPTIMIZER, "--batch-size 8 --max-update 1 --save-dir", tmp_path)
    assert "train source-target 240 examples" in fairseq("train", scratch_data, *flags).ok().output
