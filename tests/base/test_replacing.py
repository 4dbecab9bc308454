"""Only what we wrote, and nobody has changed since, is replaced."""

import json
import os
import shutil

import pytest

from fairseq_negsum.base import staging
from fairseq_negsum.base.manifest import write_manifest
from tests.support import tiny
from tests.support.commands import ROOT, shell

LAST = "checkpoint_last.pt"
SMALL = "--cues none --sentencepiece 99"


@pytest.mark.parametrize("release", ["this", "0.1.0"])
@pytest.mark.parametrize(
    ("name", "old", "new"), [("README.md", "A BART", "My BART"), ("generation_config.json", 'beams": 4', 'beams": 2')]
)
def test_an_edited_model_folder_is_kept(trained_bart, negsum, tmp_path, release, name, old, new):
    out = shutil.copytree(
        trained_bart / "model" if release == "this" else ROOT / "tests/fixtures/v1/bart", tmp_path / "m"
    )
    for path in out.iterdir():
        os.utime(path, (1000, 1000))
    original = (out / name).read_text()
    (out / name).write_text(original.replace(old, new))
    assert f"{name}, which has been changed" in negsum("export", trained_bart / LAST, "--out", out).error()
    assert new in (out / name).read_text()
    (out / name).write_text(original)
    os.utime(out / name, (1000, 1000))
    negsum("export", trained_bart / LAST, "--out", out).ok()


def test_a_model_is_not_replaced_by_another_kind(trained_bart, trained_extractor, negsum, tmp_path):
    out = shutil.copytree(trained_bart / "model", tmp_path / "m")
    assert "another kind of model" in negsum("export", trained_extractor / LAST, "--out", out).error()
    assert json.loads((out / "manifest.json").read_bytes())["model"] == "bart"


def test_a_command_never_replaces_its_input(scratch_data, graph_data, encoder, negsum, tmp_path):
    chats, articles = (
        shutil.copytree(data, tmp_path / name) for data, name in ((scratch_data, "c"), (graph_data, "a"))
    )
    (tmp_path / "link.jsonl").symlink_to(chats / "train.jsonl")
    before = (chats / "train.jsonl").read_bytes()
    for train in (chats / "train.jsonl", tmp_path / "link.jsonl"):
        assert (
            "this command reads"
            in negsum("prepare dialogues --hold-out 0.1", SMALL, "--train", train, "--out", chats).error()
        )
    piped = f"'negsum prepare dialogues --hold-out 0.1 {SMALL} --train - --out c < c/train.jsonl'"
    assert "this command reads" in shell("bash -c", piped, cwd=tmp_path).error()
    assert (chats / "train.jsonl").read_bytes() == before
    files = ("--train", articles / "train.jsonl", "--valid", articles / "valid.jsonl", "--encoder", encoder)
    assert "this command reads" in negsum("prepare documents", *files, "--out", articles).error()


def test_adding_a_cue_does_not_make_an_edit_ours(scratch_data, splits, negsum, tmp_path):
    data = shutil.copytree(scratch_data, tmp_path / "data")
    (data / "test.jsonl").write_text((data / "test.jsonl").read_text().replace("Anna", "Emma"))
    negsum("prepare cues", data, "--cues speaker-swap").ok()
    assert "Anna" not in (data / "test.jsonl").read_text()
    assert "test.jsonl, which has been changed" in negsum("prepare dialogues", *splits, SMALL, "--out", data).error()


def test_permissions_stay_also_while_the_work_is_under_way(tmp_path):
    (out := tmp_path / "out").mkdir(0o700)
    for _ in range(2):
        with staging.staged_folder(out, "model") as folder:
            assert folder.stat().st_mode & 0o777 == 0o700
            (folder / "a").write_text("secret")
            write_manifest(folder, "model", 1, {})
        mode = (out / "a").stat().st_mode & 0o777
        (out / "a").chmod(0o640)
    with staging.staged_file(out / "a") as partial:
        partial.write_text("another")
        assert partial.stat().st_mode & 0o077 == 0
    assert (out.stat().st_mode & 0o777, mode, (out / "a").stat().st_mode & 0o777) == (0o700, 0o640, 0o640)


def test_an_edited_page_is_kept(negsum, tmp_path):
    corpus, page = tiny.write_json(tmp_path / "a.json", tiny.errands(3, 0)), tmp_path / "a.html"
    for _ in range(2):
        negsum("compare --references", corpus, corpus, "--page", page).ok()
    page.write_text(page.read_text().replace("Lead-3", "Mine-3"))
    assert "has been changed" in negsum("compare --references", corpus, corpus, "--page", page).error()
    assert "Mine-3" in page.read_text()
