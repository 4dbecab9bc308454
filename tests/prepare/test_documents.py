import json
import shutil

import pytest

from fairseq_negsum.discourse.annotator import Annotator
from tests.support import documents


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def prepare(negsum, article_splits, encoder, tmp_path):
    def run(*flags, splits=article_splits):
        return negsum(
            "prepare documents", *splits, "--workers 1 --encoder", encoder, "--out", tmp_path / "data", *flags
        )

    return run


@pytest.fixture
def annotated(monkeypatch):
    """The texts that this process annotates. One that holds BOOM makes the annotator fail."""
    texts, call = [], Annotator.__call__

    def counting(self, text, given):
        texts.append(text)
        if "BOOM" in text:
            raise IndexError("boom")
        return call(self, text, given)

    monkeypatch.setattr(Annotator, "__call__", counting)
    return texts


def test_workers_give_the_same_folder(prepare, graph_data, tmp_path):
    prepare("--workers 2").ok()
    assert contents(tmp_path / "data") == contents(graph_data)


def test_shards_give_the_same_folder_and_name_the_missing_ones(prepare, graph_data, tmp_path, annotated):
    assert "when these are too: 0/3 (or 3/3), 1/3" in prepare("--shard 2/3").ok().output
    assert "when these are too: 1/3" in prepare("--shard 3/3").ok().output
    assert not (tmp_path / "data").exists()
    prepare("--shard 1/3").ok()
    assert contents(tmp_path / "data") == contents(graph_data)
    assert len(annotated) == 80


def test_only_what_is_missing_damaged_or_changed_is_annotated_again(prepare, graph_data, articles, tmp_path, annotated):
    store = shutil.copytree(graph_data.parent / "negsum-annotations", tmp_path / "negsum-annotations")
    smallest = min(store.iterdir(), key=lambda path: path.stat().st_size)
    smallest.write_bytes(smallest.read_bytes()[:-9])
    assert "64 of 64 articles were annotated already" in prepare().ok().messages
    assert len(annotated) == 8
    assert contents(tmp_path / "data") == contents(graph_data)

    prepare("--encoder", documents.save_encoder(tmp_path / "other", "roberta")).ok()
    assert len(annotated) == 8
    assert contents(tmp_path / "data")["train.tokens.bin"] != contents(graph_data)["train.tokens.bin"]

    changed = documents.write_lines(tmp_path / "changed.jsonl", documents.reports(3, 9))
    prepare(splits=["--train", articles / "train.jsonl", "--valid", changed]).ok()
    assert annotated[8:] == [record["article"] for record in documents.reports(3, 9)]


def test_odd_articles_are_handled_or_listed(prepare, tmp_path, annotated):
    texts = {"blank": " \n", "word": "Yes", "cut": "The council met on Mon", "fails": "BOOM", "huge": "a1-" * 30}
    records = [{"id": id_, "article": text, "highlights": "Yes."} for id_, text in texts.items()]
    odd = documents.write_lines(tmp_path / "odd.jsonl", [*records, {"id": "bare", "article": "Hi.", "highlights": ""}])
    result = prepare("--max-positions 24 --keep-overlap", splits=["--train", odd, "--valid", odd]).ok()
    assert "train: 6 read, 4 skipped, 2 written" in result.output
    assert "5 sources of valid also stand in train" in result.messages
    assert json.loads((tmp_path / "data/manifest.json").read_bytes())["splits"]["train"]["skipped"] == {
        "empty article": ["blank"],
        "an annotator failed (IndexError: boom)": ["fails"],
        "its first EDU is over the limit": ["huge"],
        "empty summary": ["bare"],
    }


def test_a_fault_in_the_last_file_shows_before_any_annotation(prepare, articles, tmp_path, annotated):
    (tmp_path / "bad.jsonl").write_text('{"article": "A.", "highlights": "B."}\n{"article": ')
    assert "bad.jsonl, line 2" in prepare("--test", tmp_path / "bad.jsonl").error()
    (tmp_path / "x.rsd").write_text("")
    assert "no annotation has the id of any article" in prepare("--annotations", tmp_path / "x.rsd").error()
    assert annotated == []


def test_baselines(negsum, graph_data):
    records = documents.reports(8, 2)
    assert negsum("baseline", graph_data, "oracle-edus").ok().output.splitlines() == [r["highlights"] for r in records]
    leads = negsum("baseline", graph_data, "lead-sentences --count 1").ok().output.splitlines()
    assert leads == [record["article"].split(". ")[0] + "." for record in records]
    assert "best lead on the validation split" in negsum("baseline", graph_data, "lead-edus").ok().messages


def test_story_files_and_treebank_tokens(real_data, prepare, negsum, tmp_path):
    cnn = real_data("cnn")
    prepare(
        "--limit-train 3 --limit-valid 3", splits=["--train", cnn / "stories", "--valid", cnn / "train_tokenized.jsonl"]
    ).ok()
    first = json.loads((tmp_path / "data/train.jsonl").read_text().split("\n")[0])
    assert first["id"] == min(path.stem for path in (cnn / "stories").iterdir())
    assert "@highlight" not in first["article"] + first["summary"]
    oracles = negsum("baseline", tmp_path / "data", "oracle-sentences --split valid").ok().output.splitlines()
    assert len(oracles) == 3
    assert all(" ." in line for line in oracles)
