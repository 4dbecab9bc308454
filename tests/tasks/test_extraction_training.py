import json
import os
import shutil

import pytest
import torch

from tests.support import documents, tiny
from tests.support.commands import PLUGIN, Result, fairseq, shell

LAST = "checkpoint_last.pt"


def train(data, save_dir, *flags):
    return fairseq("train", data, documents.EXTRACTOR, "--save-dir", save_dir, *flags)


def generate(data, checkpoint, *flags):
    return fairseq("generate", data, "--task edu_extraction --path", checkpoint, *flags)


def assert_same_weights(first, second, tolerance=0.0):
    torch.testing.assert_close(tiny.weights(first / LAST), tiny.weights(second / LAST), atol=tolerance, rtol=0)


def test_it_learns_and_prints_the_articles_own_characters(trained_extractor, graph_data, negsum, tmp_path):
    validations = Result(0, (trained_extractor / "train.log").read_text()).logs("valid")
    assert validations[-1]["loss"] < validations[0]["loss"] / 2
    assert validations[-1]["rouge2"] == 100
    result = generate(graph_data, trained_extractor / LAST, "--max-edus 1 --encoder-folder not-needed").ok()
    assert result.lines("D") == result.lines("T") == [record["highlights"] for record in documents.reports(8, 2)]
    (tmp_path / "out.txt").write_text(result.output)
    scores = negsum("score --json --hypotheses", tmp_path / "out.txt", "--references", graph_data / "test.jsonl")
    assert json.loads(scores.ok().output)["rougeLsum"]["f"] == 100


def test_generate_and_summarize_agree(trained_extractor, graph_data, articles, negsum):
    flags = "--max-words 25 --grammatical --no-trigram-blocking"
    decoded = generate(graph_data, trained_extractor / LAST, flags, "--max-tokens 10").ok().lines("D")
    assert (
        decoded
        == negsum("summarize", articles / "test.jsonl", flags, "--model", trained_extractor / LAST)
        .ok()
        .output.splitlines()
    )
    assert all(10 < len(line.split()) <= 25 for line in decoded)


def test_a_resumed_run_equals_an_unbroken_one(graph_data, tmp_path):
    train(graph_data, tmp_path / "whole", "--max-update 10").ok()
    train(graph_data, tmp_path / "parts", "--max-update 3").ok()
    train(graph_data, tmp_path / "parts", "--max-update 10 --encoder-folder not-needed-again").ok()
    assert_same_weights(tmp_path / "whole", tmp_path / "parts")


def test_two_processes_under_torchs_ddp_agree_with_one(graph_data, tmp_path):
    flags = "--optimizer sgd --lr 0.05 --dropout 0 --max-update 3"
    train(graph_data, tmp_path / "one", flags, "--update-freq 2").ok()
    launch = "torchrun --standalone --local-addr 127.0.0.1 --nproc-per-node 2 --no-python fairseq-train"
    parallel = "--cpu --num-workers 0 --distributed-backend gloo --distributed-world-size 2 --user-dir"
    shell(launch, graph_data, documents.EXTRACTOR, flags, parallel, PLUGIN, "--save-dir", tmp_path / "two").ok()
    assert_same_weights(tmp_path / "one", tmp_path / "two", 1e-5)


@pytest.mark.parametrize(
    "flags",
    [
        "--fp16 --fp16-init-scale 1 --fp16-no-flatten-grads",
        "--amp --freeze-encoder --encoder-cache none",
        "--units sentences --no-graph",
    ],
)
def test_other_settings_learn_and_decode(graph_data, tmp_path, flags):
    steps = train(graph_data, tmp_path, "--max-update 16", flags).ok().logs("train_inner")
    assert steps[-1]["loss"] < 0.8 * steps[0]["loss"]
    assert all(generate(graph_data, tmp_path / LAST).ok().lines("D"))


@pytest.mark.parametrize("layer", ["gatv2", "hgt"])
def test_the_librarys_layers_learn_decode_and_export(graph_data, articles, tmp_path, negsum, layer):
    steps = train(graph_data, tmp_path, "--max-update 16 --graph-layer", layer).ok().logs("train_inner")
    assert steps[-1]["loss"] < 0.8 * steps[0]["loss"]
    negsum("export", tmp_path / LAST, "--out", tmp_path / "model").ok()
    assert json.loads((tmp_path / "model/config.json").read_text())["extractor"]["layer"] == layer
    decoded = generate(graph_data, tmp_path / LAST, "--max-words 25 --grammatical").ok().lines("D")
    exported = negsum("summarize", articles / "test.jsonl", "--max-words 25 --model", tmp_path / "model")
    assert exported.ok().output.splitlines() == decoded


def test_the_plugin_and_the_other_models_do_without_torch_geometric():
    program = "import sys, fairseq_negsum as f; f.register(); import fairseq_negsum.prepare.export; print(*sys.modules)"
    assert "torch_geometric" not in shell("python -c", f'"{program}"').ok().output


def test_the_cache_changes_nothing_and_is_renewed_when_stale(graph_data, tmp_path):
    def run(name, *flags):
        frozen = "--freeze-encoder --max-epoch 2 --optimizer sgd --encoder-cache"
        return train(graph_data, tmp_path / name, frozen, tmp_path / "cache", *flags).ok().output

    run("plain", "--encoder-cache none")
    assert "is stale" not in run("cold")
    assert_same_weights(tmp_path / "plain", tmp_path / "cold", 1e-3)
    cache = tmp_path / "cache/train.states"
    os.utime(cache, (0, 0))
    run("warm")
    assert cache.stat().st_mtime == 0
    assert_same_weights(tmp_path / "cold", tmp_path / "warm")

    whole = cache.read_bytes()
    assert "is stale" in run("other window", "--encoder-window 16")
    assert cache.read_bytes() != whole
    cache.write_bytes(whole[:100] + b"\1\2" + whole[102:-500])
    assert "is stale" in run("damaged")
    assert cache.read_bytes() == whole


def test_mismatches_are_named_before_training(
    graph_data, scratch_data, trained_extractor, article_splits, negsum, tmp_path
):
    assert "needs --criterion edu_cross_entropy" in train(graph_data, tmp_path, "--criterion cross_entropy").error()
    assert "where 'documents' is needed" in train(scratch_data, tmp_path).error()
    cut = shutil.copytree(graph_data, tmp_path / "cut")
    (cut / "train.graphs.bin").write_bytes(b"1234")
    assert "train.graphs.bin: it has 4 bytes" in train(cut, tmp_path).error()

    other = ("--encoder", documents.save_encoder(tmp_path / "roberta", "roberta"), "--out", tmp_path / "other")
    negsum("prepare documents --workers 1 --limit-train 2", *article_splits, *other).ok()
    assert "different vocabularies" in generate(tmp_path / "other", trained_extractor / LAST).error()
    wrong_task = fairseq("generate", scratch_data, tiny.TASK, "--path", trained_extractor / LAST)
    assert "holds an extractor" in wrong_task.error()
