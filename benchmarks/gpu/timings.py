"""Models of real sizes with random weights, one run at a time."""

import os
import re
import shutil
from functools import partial

from benchmarks.gpu.commands import ONE_GPU, in_use, negsum, table
from fairseq_negsum.base.hub import from_pretrained, quiet_transformers
from tests.support import tiny
from tests.support.commands import fairseq

_TOKENS = 30  # Of each summary, since random weights never end one.
_TRAINING = (
    "--optimizer adam --lr 1e-5 --clip-norm 0.1 --required-batch-size-multiple 1 --fp16-init-scale 1 "
    "--amp-init-scale 1 --max-update 30 --log-interval 15 --disable-validation --no-epoch-checkpoints "
    "--no-save-optimizer-state --log-format json"
)
_CHATS = f"{tiny.TASK} {tiny.CRITERION} --cues salient-drop --label-smoothing 0.1"
_GRAPHS = "--task edu_extraction --arch edu_gat --criterion edu_cross_entropy --batch-size 4 --encoder-folder"


def run(work, only):
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # The runs are forked, so no import may start CUDA.
    _make_models(work)
    bart, t5, usual = (work / "bart-data", _CHATS, "--from-scratch --arch"), (work / "t5-data", _CHATS), ("", "--fp16")
    models = {
        "BART-base, 800 tokens": (["--fp16"], *bart, "bart_base --max-tokens 800"),
        "BART-large, 800 tokens": (usual, *bart, "bart_large --max-tokens 800"),
        "BART-large, 8,000 tokens": ((*usual, "--amp"), *bart, "bart_large --max-tokens 8000"),
        "Flan-T5-large, LoRA, 4,000 tokens": (("", "--amp"), *t5, "--arch hf_seq2seq --lora-rank 8 --max-tokens 4000"),
        "edu_gat, Longformer-base, 4 articles": ((*usual, "--amp"), work / "articles", _GRAPHS, work / "longformer"),
    }
    rows = {f"{engine}, Flan-T5-large": partial(_using, work, engine) for engine in ("exact", "fast", "check")}
    rows |= {
        f"train {name}, {precision or 'float32'}": partial(_training, work, *flags, precision)
        for name, (precisions, *flags) in models.items()
        for precision in precisions
    }
    rows |= {f"generate, BART-large, {own or 'float32'}": partial(_decoding, work, own) for own in usual}
    return table(["inputs a second"], rows, only)


def _make_models(work):
    transformers = quiet_transformers()
    # Only BART's vocabulary is used, so its own model is as small as can be.
    small = {"d_model": 24, "encoder_layers": 1, "decoder_layers": 1}
    for name, sizes in (("bart", small), ("t5", {}), ("longformer", {})):
        if not (work / name / "model.safetensors").exists():
            kind = transformers.AutoModel if name == "longformer" else transformers.AutoModelForSeq2SeqLM
            kind.from_config(from_pretrained("AutoConfig", str(work / name), **sizes)).save_pretrained(work / name)
    files = ("--train", work / "train.json", "--valid", work / "val.json", "--test", work / "test.json")
    flags = "--keep-overlap --cues salient-drop --pretrained"
    for name in ("bart", "t5"):
        if not (out := work / f"{name}-data").exists():
            negsum("prepare dialogues", *files, flags, work / name, "--out", out)


def _training(work, data, *flags):
    """Of the second 15 updates."""
    keeps = "bart_large --max-tokens 8000" in flags and "--fp16" in flags
    shutil.rmtree(out := work / ("large" if keeps else "unused"), ignore_errors=True)
    saving = "--save-interval 99" if keeps else "--no-save"
    result = fairseq("train", data, _TRAINING, *flags, saving, "--save-dir", out, device=ONE_GPU).ok()
    log = result.logs("train_inner")[-1]
    return [f"{log['ups'] * log['bsz']:.0f}"]


def _decoding(work, precision):
    search = f"--beam 4 --no-repeat-ngram-size 3 --min-len {_TOKENS} --max-len-b {_TOKENS} --batch-size 32"
    flags = (tiny.TASK, search, precision, "--path", work / "large/checkpoint_last.pt")
    output = fairseq("generate", work / "bart-data", *flags, device=ONE_GPU).ok().output
    return [f"{float(re.search(r'([0-9.]+) sentences/s', output)[1]):.0f}"]


def _using(work, engine):
    report = in_use(work / "t5", engine, "cuda", work / "test.json", str(_TOKENS))
    return [f"{len(report['results']) / report['seconds']:.1f}"]
