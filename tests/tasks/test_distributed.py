"""Two processes on loopback, under torchrun."""

import socket

import pytest

from tests.support import tiny
from tests.support.commands import ENVIRONMENT, PLUGIN, ROOT, shell
from tests.support.tiny import assert_same_weights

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


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def two_processes(data, *flags):
    torchrun = f"torchrun --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {free_port()} --no-python"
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


def test_two_processes_train_the_same_adapters_as_one(data, tmp_path):
    flags = (FLAGS, "--arch hf_seq2seq --lora-rank 2 --max-update 10")
    tiny.train(data, tmp_path / "one", *flags, "--update-freq 2").ok()
    two_processes(data, *flags, "--save-dir", tmp_path / "two").ok()
    assert_same_weights(tmp_path / "one", tmp_path / "two", 1e-4)


def test_a_worker_that_runs_short_changes_no_update_also_after_a_validation(data, tmp_path):
    """31 batches make five updates of 6 and one of 1, or three of 8 and one of 7."""
    flags = (
        FLAGS,
        "--arch bart_base --finetune-from-model",
        data / "pretrained.pt",
        "--max-epoch 1 --save-interval-updates 2",
    )
    for each in (3, 4):
        one = tiny.train(data, tmp_path / f"one{each}", *flags, f"--update-freq {2 * each}").ok()
        two = two_processes(data, *flags, f"--update-freq {each} --save-dir", tmp_path / f"two{each}").ok()
        assert [step["bsz"] for step in two.logs("train_inner")] == [step["bsz"] for step in one.logs("train_inner")]
        assert_same_weights(tmp_path / f"one{each}", tmp_path / f"two{each}", 1e-4)


def test_the_slurm_recipe_trains_on_two_nodes_as_one_process_does(data, tmp_path):
    """Stand-ins for Slurm's two commands start both nodes here. It also puts the ranking loss under torch's DDP."""
    for name, code in {
        "scontrol": r"printf '127.0.0.1\n127.0.0.1\n'",
        "srun": 'shift; SLURM_NODEID=1 "$@" & SLURM_NODEID=0 "$@" && wait $!',
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{code}\n")
        (tmp_path / name).chmod(0o755)
    job = {"JOB_ID": "7", "JOB_NUM_NODES": "2", "JOB_NODELIST": "node[1-2]", "SUBMIT_DIR": str(ROOT)}
    settings = {f"SLURM_{key}": value for key, value in job.items()}
    settings |= {"MASTER_PORT": str(free_port()), "NEGSUM_SKIP_SETUP": "1", "PATH": f"{tmp_path}:{ENVIRONMENT['PATH']}"}
    flags = (
        "--cpu --num-workers 0 --cues salient-drop --ranking-weight 1 --batch-size 2 --dropout 0 --attention-dropout 0 "
        "--warmup-updates 1 --lr 1e-3 --max-epoch 2 --log-format json --log-interval 1 --disable-validation"
    )
    two = shell(ROOT / "run/slurm.sh", data, tmp_path / "two", flags, env=settings).ok()
    one = shell(ROOT / "run/multinode.sh", data, tmp_path / "one", flags, env=settings).ok()
    assert "training on 2 devices" in two.output and [step["bsz"] for step in two.logs("train_inner")] == [31, 31]
    for key in ("loss", "ranking_loss", "gnorm"):
        found, expected = ([step[key] for step in run.logs("train_inner")] for run in (two, one))
        assert found == pytest.approx(expected, abs=2e-3)
    refused = shell(ROOT / "run/multinode.sh", data, tmp_path / "three", flags, env=settings | {"PROCESSES": "3"})
    assert "3 processes cannot share" in refused.error()
