"""What each release stored still opens. The fixtures are synthetic, and are never rewritten."""

import gzip
import json
import shutil

import pytest

from fairseq_negsum import Summarizer
from fairseq_negsum.prepare.annotation_store import restore
from tests.support import documents
from tests.support.commands import ROOT, fairseq
from tests.support.make_fixtures import ADAPTERS, ARTICLE, CHAT, DIALOGUES, OPTIONS


@pytest.fixture(
    params=[path.parent for path in sorted(ROOT.glob("tests/fixtures/*/dialogues"))], ids=lambda path: path.name
)
def stored(request):
    return request.param


@pytest.mark.parametrize(("name", "text"), [("bart", CHAT), ("extractor", ARTICLE)], ids=["bart", "extractor"])
@pytest.mark.parametrize("suffix", ["", ".pt"])
def test_model_folders_and_checkpoints_give_the_same_summaries(stored, name, suffix, text):
    expected = json.loads((stored / "expected.json").read_bytes())[name]
    summarizer = Summarizer.load(stored / f"{name}{suffix}")
    assert summarizer(text, **OPTIONS[name]).summary == expected != ""
    assert summarizer(text).summary[:30] == expected[:30]


@pytest.mark.parametrize(
    ("data", "name", "flags"),
    [
        ("dialogues", "bart", f"{DIALOGUES} --cues noun-drop,salient-drop"),
        ("documents", "extractor", documents.EXTRACTOR),
    ],
    ids=["dialogues", "documents"],
)
def test_training_resumes_on_prepared_folders(stored, tmp_path, data, name, flags):
    shutil.copyfile(stored / f"{name}.pt", tmp_path / "checkpoint_last.pt")
    result = fairseq("train", stored / data, flags, "--batch-size 4 --max-update 61 --save-dir", tmp_path).ok()
    assert [step["num_updates"] for step in result.logs("train_inner")] == [61]
    assert result.logs("valid")


def test_the_annotation_store_and_a_studys_key(stored, negsum, tmp_path):
    (block,) = (stored / "negsum-annotations").iterdir()
    annotations = map(restore, json.loads(gzip.decompress(block.read_bytes()))["annotations"])
    for annotation, record in zip(annotations, documents.reports(4, 0), strict=True):
        assert record["highlights"] in [record["article"][start:end] for start, end in annotation.edus]
    (tmp_path / "filled.csv").write_text("item,candidate,rank\n1,1,1\n1,2,1\n2,1,2\n2,2,2\n")
    results = negsum("study results --json --key", stored / "study/key.json", tmp_path / "filled.csv").ok()
    assert json.loads(results.output)["mean_ranks"] == {"chats": 1.5, "reference": 1.5}


@pytest.mark.parametrize(
    "checkpoint", sorted(ROOT.glob("tests/fixtures/*/adapted.pt")), ids=lambda path: path.parent.name
)
def test_adapters_give_the_same_summary_and_resume(checkpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(stored := checkpoint.parent)
    expected = (stored / "adapted.txt").read_text()
    assert [Summarizer.load(name)(CHAT).summary for name in ("adapted", "adapted.pt")] == [expected] * 2 != [""] * 2
    shutil.copyfile(checkpoint, tmp_path / "checkpoint_last.pt")
    flags = (ADAPTERS, "--batch-size 4 --max-update 61 --base-model", stored / "base", "--save-dir", tmp_path)
    result = fairseq("train", stored / "prompted", *flags).ok()
    assert [step["num_updates"] for step in result.logs("train_inner")] == [61]
