"""Kills, full disks, rival runs, and files that would run code."""

import errno
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from filelock import FileLock

from fairseq_negsum.base import staging
from fairseq_negsum.base.manifest import write_manifest
from tests.support import tiny
from tests.support.commands import ROOT

WRITER = """
import os, signal, sys
from pathlib import Path
from fairseq_negsum.base import staging
from fairseq_negsum.base.manifest import write_manifest
out, steps = Path(sys.argv[1]), int(sys.argv[2])
if sys.argv[3] == "renames":
    staging._exchange = lambda *_: False
def count(frame, event, _):
    global steps
    if frame.f_code.co_name in ("staged_folder", "clear_up", "<module>"):
        if (steps := steps - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return count
sys.settrace(count)
with staging.staged_folder(out, "model") as folder:
    (folder / "a").write_text("new")
    write_manifest(folder, "model", 1, {})
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write(out, text):
    with staging.staged_folder(out, "model") as folder:
        (folder / "a").write_text(text)
        write_manifest(folder, "model", 1, {})
    return contents(out)


@pytest.mark.parametrize("how", ["exchange", "renames"])
def test_a_kill_at_any_line_leaves_a_whole_folder(tmp_path, how):
    out, seen = tmp_path / "out", []
    new, old = write(out, "new"), write(out, "old")
    for steps in range(1, 200):
        status = subprocess.run([sys.executable, "-c", WRITER, out, str(steps), how], cwd=ROOT, check=False).returncode
        if how == "renames":  # Between its two renames the folder stands aside, and the next run puts it back.
            with pytest.raises(KeyError), staging.staged_folder(out, "model"):
                raise KeyError
        seen.append([old, new].index(contents(out)))
        assert write(out, "old") == old
        assert [path.name for path in tmp_path.iterdir()] == ["out"]
        if status != -signal.SIGKILL:
            break
    assert (status, seen[0], seen[-1]) == (0, 0, 1)


def test_two_runs_on_one_folder(trained_bart, splits, negsum, tmp_path):
    with staging.staged_folder(tmp_path / "out", "model") as folder:
        (folder / "a").write_text("the first run's")
        for command in (
            ("export", trained_bart / "checkpoint_last.pt"),
            ("prepare dialogues --sentencepiece 160", *splits),
        ):
            assert "another run is writing this folder" in negsum(*command, "--out", tmp_path / "out").error()
    assert (tmp_path / "out/a").read_text() == "the first run's"


def test_two_trainings_in_one_folder(scratch_data, tmp_path):
    with FileLock(tmp_path / ".training.lock"):
        assert (
            "another run is training"
            in tiny.train(scratch_data, tmp_path, tiny.TRANSFORMER, "--batch-size 8 --max-update 1").error()
        )


@pytest.fixture
def small_disk():
    """Files stop growing at this size. Python ignores the signal, and gets the error as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)

    def run(size, function):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            return function()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return run


@pytest.mark.parametrize("command", ["export", "dialogues", "documents"])
def test_a_full_disk_leaves_the_earlier_output(command, request, negsum, small_disk, tmp_path):
    get = request.getfixturevalue
    if command == "export":
        arguments = ("export", get("trained_bart") / "checkpoint_last.pt")
    elif command == "dialogues":
        arguments = ("prepare dialogues --cues salient-drop", *get("splits"), "--pretrained", get("huggingface_bart"))
    else:
        arguments = ("prepare documents --workers 1", *get("article_splits"), "--encoder", get("encoder"))
    negsum(*arguments, "--out", tmp_path / "out").ok()
    earlier = contents(tmp_path / "out")
    assert "cannot be written" in small_disk(20_000, lambda: negsum(*arguments, "--out", tmp_path / "out")).error()
    assert contents(tmp_path / "out") == earlier
    negsum(*arguments, "--out", tmp_path / "out").ok()
    assert contents(tmp_path / "out") == earlier
    assert not list(tmp_path.glob(".*"))


def test_a_failed_save_or_copy_leaves_the_last_checkpoint(small_disk, tmp_path):
    tiny.register()
    from fairseq import checkpoint_utils
    from fairseq.file_io import PathManager

    last, large = tmp_path / "checkpoint_last.pt", tmp_path / "checkpoint_best.pt"
    last.write_text("earlier")
    large.write_bytes(bytes(9000))
    for write_it in (
        lambda: checkpoint_utils.torch_persistent_save({"model": torch.ones(9000)}, str(last)),
        lambda: PathManager.copy(str(large), str(last), overwrite=True),
    ):
        with pytest.raises(SystemExit, match=f"checkpoint_last.pt: cannot be written .{os.strerror(errno.EFBIG)}"):
            small_disk(5000, write_it)
        assert sorted(contents(tmp_path)) == [large.name, last.name]
        assert last.read_text() == "earlier"


def test_resuming_after_the_data_changed_is_an_error(scratch_data, tmp_path):
    data = shutil.copytree(scratch_data, tmp_path / "data")
    flags = (tiny.TRANSFORMER, "--batch-size 8")
    tiny.train(data, tmp_path, *flags, "--max-update 1").ok()
    binary = data / "train.source-target.source.bin"
    binary.write_bytes(binary.read_bytes()[:2] + binary.read_bytes()[4:6] * 2 + binary.read_bytes()[6:])
    assert "the training data has changed" in tiny.train(data, tmp_path, *flags, "--max-update 2").error()
    assert "other training data" in tiny.train(data, tmp_path, *flags, "--max-update 1 --reset-dataloader").error()
    tiny.train(data, tmp_path, *flags, "--max-update 2 --reset-dataloader").ok()


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_runs_no_code(trained_bart, corpus, negsum, tmp_path):
    ran = tmp_path / "ran"
    torch.save({"model": {}, "cfg": Touches(ran)}, tmp_path / "a.pt")
    assert "could run code" in negsum("export", tmp_path / "a.pt", "--out", tmp_path / "out").error()
    assert (
        "could run code"
        in tiny.train(
            trained_bart / "data", tmp_path, "--arch bart_base --batch-size 1 --restore-file", tmp_path / "a.pt"
        ).error()
    )

    folder = shutil.copytree(trained_bart / "model", tmp_path / "model", ignore=shutil.ignore_patterns("manifest.json"))
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "own.py").write_text(f"open({str(ran)!r}, 'w')")
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "own", "auto_map": {"AutoConfig": "own.C"}}))
    assert str(folder) in negsum("summarize", corpus / "test.json", "--model", folder).error()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").unlink()
    shutil.copyfile(tmp_path / "a.pt", folder / "pytorch_model.bin")
    assert str(folder) in negsum("summarize", corpus / "test.json", "--model", folder).error()
    assert not ran.exists()


def test_a_model_that_cannot_be_downloaded_gets_one_line(negsum, corpus, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    (line,) = negsum("summarize", corpus / "test.json", "--model nobody/nothing").messages.splitlines()
    assert "nobody/nothing: there is no such folder, and no model of this name could be downloaded" in line
