"""Two processes on loopback, under torchrun."""

import socket

import pytest

from tests.support import tiny
from tests.support.commands import PLUGIN, shell
from tests.test_training import assert_same_weights

# With one dialogue a batch, and a fifth of them without a negative, one worker is often alone in having one.
# 31 dialogues also leave the second worker a dummy batch at the end of each epoch.
FLAGS = (
    "--cues salient-drop --unlikelihood-level token --dropout 0 --optimizer sgd --lr 0.1 --batch-size 1 "
    """--batch-size-valid 7 --eval-rouge --eval-rouge-args '{"beam": 2, "max_len_b": 8}'"""
)


@pytest.fixture(scope="module")
def data(tmp_path_factory, splits, huggingface_bart):
    out = tmp_path_factory.mktemp("odd") / "data"
    flags = ("--limit-train 31 --cues salient-drop --pretrained", huggingface_bart, "--out", out)
    shell("python", PLUGIN.parent / "preprocess" / "dialogues.py", *splits, *flags).ok()
    return out


def two_processes(data, *flags):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    torchrun = f"torchrun --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port} --no-python"
    plugin = ("--user-dir", PLUGIN, tiny.TASK, tiny.CRITERION, tiny.OPTIMIZER, "--cpu --num-workers 0")
    return shell(
        torchrun, "fairseq-train", data, *plugin, "--distributed-backend gloo --distributed-world-size 2", *flags
    )


@pytest.mark.parametrize("backend", ["pytorch_ddp", "legacy_ddp"])
def test_two_processes_agree_with_one_also_after_resuming(data, tmp_path, backend):
    flags = (FLAGS, "--arch bart_base --finetune-from-model", data / "pretrained.pt")
    one = tiny.train(data, tmp_path / "one", *flags, "--update-freq 2 --max-update 20").ok()
    flags += ("--ddp-backend", backend, "--save-dir", tmp_path / "two")
    first = two_processes(data, *flags, "--max-update 10").ok()
    second = two_processes(data, *flags, "--max-update 20").ok()

    steps = first.logs("train_inner") + second.logs("train_inner")
    assert sum(step["useless_negatives"] == 1 and step["bsz"] == 2 for step in steps) >= 3
    for key in ("loss", "ul_loss", "gap", "useless_negatives", "bsz"):
        assert [step[key] for step in steps] == pytest.approx([step[key] for step in one.logs("train_inner")], abs=2e-3)
    for key in ("loss", "gap", "rouge1", "useless_negatives"):
        assert second.logs("valid")[-1][key] == pytest.approx(one.logs("valid")[-1][key], abs=0.011)
    assert_same_weights(tmp_path / "one", tmp_path / "two", 1e-4)
