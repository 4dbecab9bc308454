"""fairseq-train with the plugin: equivalences, other models, and mistakes."""

import shutil

import pytest
import torch

from tests.support import tiny
from tests.support.commands import PLUGIN, fairseq, shell
from tests.support.tiny import assert_same_weights

LAST = "checkpoint_last.pt"


def test_no_cue_equals_label_smoothed_cross_entropy(bart_data, pretrained, tmp_path):
    flags = (*pretrained, "--cues none --label-smoothing 0.1 --batch-size 8 --max-epoch 2 --report-accuracy")
    flags += ("--dropout 0 --attention-dropout 0 --optimizer sgd --lr 0.3 --ignore-prefix-size 1",)
    ours = tiny.train(bart_data, tmp_path / "ours", *flags).ok()
    stock = tiny.train(bart_data, tmp_path / "stock", *flags, "--criterion label_smoothed_cross_entropy").ok()
    assert_same_weights(tmp_path / "ours", tmp_path / "stock", 1e-5)
    for key in ("loss", "nll_loss", "accuracy"):
        assert ours.logs("valid")[-1][key] == pytest.approx(stock.logs("valid")[-1][key], abs=0.0011)


@pytest.mark.parametrize("stop", [2, 4], ids=["within an epoch", "between epochs"])
def test_a_resumed_run_equals_an_unbroken_one(bart_data, pretrained, tmp_path, stop):
    flags = (*pretrained, "--cues noun-drop,salient-drop --sample-cues --dropout 0.2 --batch-size 4 --update-freq 2")
    tiny.train(bart_data, tmp_path / "whole", *flags, "--max-update 10").ok()
    tiny.train(bart_data, tmp_path / "parts", *flags, f"--max-update {stop}").ok()
    resumed = tiny.train(bart_data, tmp_path / "parts", *flags, "--max-update 10").ok()
    assert resumed.logs("train_inner")[0]["num_updates"] == stop + 1
    assert_same_weights(tmp_path / "whole", tmp_path / "parts")


def test_accumulated_batches_equal_one_large_batch(bart_data, pretrained, tmp_path):
    flags = (*pretrained, "--cues salient-drop --dropout 0 --optimizer sgd --lr 0.5 --max-update 2")
    tiny.train(bart_data, tmp_path / "one", *flags, "--batch-size 32").ok()
    tiny.train(bart_data, tmp_path / "many", *flags, "--batch-size 4 --update-freq 8").ok()
    assert_same_weights(tmp_path / "one", tmp_path / "many", 1e-5)


@pytest.mark.parametrize("criterion", [tiny.CRITERION, "--cues none --criterion label_smoothed_cross_entropy"])
def test_bfloat16_follows_float32_closely_and_saves_float32(bart_data, pretrained, tmp_path, criterion):
    flags = (
        *pretrained,
        criterion,
        "--dropout 0 --attention-dropout 0 --optimizer sgd --lr 0.1 --batch-size 8 --max-update 4",
    )
    tiny.train(bart_data, tmp_path / "full", *flags).ok()
    tiny.train(bart_data, tmp_path / "half", *flags, "--cpu-bfloat16").ok()
    assert_same_weights(tmp_path / "full", tmp_path / "half", 0.01)
    with pytest.raises(AssertionError):
        assert_same_weights(tmp_path / "full", tmp_path / "half", 1e-6)


def test_validation_rouge_picks_the_best_checkpoint_and_leaves_training_alone(bart_data, pretrained, tmp_path):
    flags = (*pretrained, "--batch-size 8 --max-epoch 4 --lr 2e-2")
    rouge = """--eval-rouge --eval-rouge-args '{"beam": 2, "max_len_b": 12}' --best-checkpoint-metric rouge1"""
    tiny.train(bart_data, tmp_path / "plain", *flags).ok()
    result = tiny.train(bart_data, tmp_path / "rouge", *flags, rouge, "--maximize-best-checkpoint-metric").ok()
    assert_same_weights(tmp_path / "plain", tmp_path / "rouge")
    best = torch.load(tmp_path / "rouge" / "checkpoint_best.pt")["extra_state"]["val_loss"]
    assert best == max(log["rouge1"] for log in result.logs("valid")) > 0


@pytest.mark.parametrize(
    "model",
    [
        "--arch lstm --encoder-embed-dim 16 --decoder-embed-dim 16 --decoder-out-embed-dim 16 --encoder-bidirectional",
        "--arch fconv --encoder-embed-dim 16 --decoder-embed-dim 16 --encoder-layers [(16,3)] "
        "--decoder-layers [(16,3)]",
        f"{tiny.TRANSFORMER} --checkpoint-activations --sentence-avg",
        f"{tiny.TRANSFORMER} --fp16 --fp16-init-scale 1 --fp16-no-flatten-grads",
        f"{tiny.TRANSFORMER} --memory-efficient-fp16 --fp16-init-scale 1",
        f"{tiny.TRANSFORMER} --amp",
    ],
    ids=["lstm", "fconv", "recomputed", "fp16", "memory-efficient fp16", "amp"],
)
def test_other_models_and_precisions_learn_and_decode(scratch_data, tmp_path, model):
    result = tiny.train(scratch_data, tmp_path, model, "--cues noun-drop,salient-drop --batch-size 8 --max-update 12")
    steps = result.ok().logs("train_inner")
    assert steps[-1]["nll_loss"] < steps[0]["nll_loss"] - 0.5
    assert steps[-1]["ul_loss"] > 0
    decoded = fairseq("generate", scratch_data, tiny.TASK, "--max-len-b 8 --path", tmp_path / LAST)
    assert len(decoded.ok().lines("D")) == 20


def test_examples_longer_than_max_tokens_are_truncated_and_counted(bart_data, pretrained, tmp_path):
    result = tiny.train(bart_data, tmp_path, *pretrained, "--max-tokens 6 --max-epoch 1").ok()
    assert "train: 32 of 32 examples truncated to 6 source" in result.output
    assert "valid: 20 of 20 examples truncated to 6 source" in result.output
    assert result.logs("train")[-1]["num_updates"] == 32
    decoded = fairseq("generate", bart_data, tiny.TASK, "--max-tokens 6 --max-len-b 3 --path", tmp_path / LAST)
    assert len(decoded.ok().lines("D")) == 20


def test_hydra_trains_the_same_model_as_the_flags(bart_data, pretrained, tmp_path):
    (tmp_path / "run.yaml").write_text(
        f"""
common: {{user_dir: {PLUGIN}, cpu: true}}
task: {{_name: negcue_summarization, data: {bart_data}, cues: "noun-drop,salient-drop"}}
criterion: {{_name: unlikelihood_cross_entropy, unlikelihood_level: token}}
model: {{_name: bart_base}}
checkpoint: {{finetune_from_model: {bart_data / "pretrained.pt"}, save_dir: {tmp_path / "hydra"}}}
dataset: {{batch_size: 8, required_batch_size_multiple: 1}}
optimization: {{max_update: 3, lr: [5e-3]}}
optimizer: {{_name: adam}}
lr_scheduler: {{_name: fixed}}
"""
    )
    shell("fairseq-hydra-train --config-name run --config-dir", tmp_path, cwd=tmp_path).ok()
    flags = "--cues noun-drop,salient-drop --unlikelihood-level token --batch-size 8 --max-update 3"
    tiny.train(bart_data, tmp_path / "flags", *pretrained, flags).ok()
    assert_same_weights(tmp_path / "hydra", tmp_path / "flags", 1e-6)
    decoded = fairseq("generate", bart_data, tiny.TASK, "--max-len-b 3 --path", tmp_path / "hydra" / LAST)
    assert len(decoded.ok().lines("D")) == 20


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--arch bart_base", "random weights. Add --finetune-from-model"),
        ("--arch bart_base --restore-file pretrianed.pt", "pretrianed.pt: there is no such checkpoint"),
        (f"{tiny.TRANSFORMER} --criterion cross_entropy", "Add --criterion unlikelihood_cross_entropy"),
        (f"{tiny.TRANSFORMER} --cues verb-drop", "'verb-drop' is not a cue"),
        (f"{tiny.TRANSFORMER} --cues none,noun-drop", "'none' alone"),
        (f"{tiny.TRANSFORMER} --unlikelihood-weight -1", "must be 0 or more"),
        (f"{tiny.TRANSFORMER} --best-checkpoint-metric rouge2", "needs --eval-rouge"),
        (f"{tiny.TRANSFORMER} --eval-rouge --best-checkpoint-metric rouge2", "needs --maximize-best"),
        (f"""{tiny.TRANSFORMER} --eval-rouge-args '{{"beams": 2}}'""", "no option 'beams'"),
        (f"{tiny.TRANSFORMER} --valid-subset dev --ignore-unused-valid-subsets", "no split 'dev'"),
    ],
    ids=lambda value: value.removeprefix(tiny.TRANSFORMER).strip()[:30],
)
def test_mistakes_stop_before_the_first_update(bart_data, tmp_path, flags, message):
    result = tiny.train(bart_data, tmp_path, flags, "--batch-size 8 --max-update 1")
    assert message in result.error()
    assert not result.logs("train_inner")


def test_random_weights_on_purpose(bart_data, tmp_path):
    same_size = (tiny.TRANSFORMER, "--arch bart_base --batch-size 8 --max-update 1 --no-save")
    assert "random weights" in tiny.train(bart_data, tmp_path, *same_size).error()
    assert "random weights" not in tiny.train(bart_data, tmp_path, *same_size, "--from-scratch").ok().output
    assert "starts from random weights" in tiny.train(bart_data, tmp_path, *same_size, "--encoder-layers 2").ok().output


def test_damaged_files_are_named(bart_data, tmp_path):
    data = shutil.copytree(bart_data, tmp_path / "data")
    flags = ("--batch-size 8 --max-update 1 --arch bart_base --finetune-from-model", data / "pretrained.pt")
    for name in ("train.source-target.noun-drop.bin", "dict.txt", "pretrained.pt", "manifest.json"):
        (data / name).write_bytes((data / name).read_bytes()[:-10])
        assert f"{data / name}: " in tiny.train(data, tmp_path / "out", *flags).error()
    assert "no such folder" in tiny.train(tmp_path / "nowhere", tmp_path / "out", *flags).error()


def test_frozen_weights_stay_and_a_resumed_run_must_freeze_the_same(bart_data, pretrained, tmp_path):
    flags = (*pretrained, "--batch-size 16 --disable-validation --freeze-embeddings")
    tiny.train(bart_data, tmp_path, *flags, "--freeze-decoder-layers 1 --max-update 2").ok()
    before, after = tiny.weights(bart_data / "pretrained.pt"), tiny.weights(tmp_path / LAST)
    changed = {".".join(name.split(".")[:3]) for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"encoder.layers.0", "decoder.layers.1"}
    assert "--freeze-decoder-layers 1. Keep" in tiny.train(bart_data, tmp_path, *flags, "--max-update 3").error()
