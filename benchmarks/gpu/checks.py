"""Tiny models learn a made-up task on the CPU, and on the GPU in each precision."""

import json
import math
import shutil
from functools import partial

from benchmarks.gpu.commands import fairseq, in_use, negsum, table
from tests.support import documents, tiny

_PRECISIONS = ("--cpu", "float32", "--fp16", "--memory-efficient-fp16", "--amp")
_EPOCHS = 20


def run(work, only):
    work = work / "tiny"
    chats = f"{tiny.CRITERION} {tiny.OPTIMIZER} --cues noun-drop --batch-size 16 --unlikelihood-weight 0.1"
    t5, encoder = (tiny.TASK, "--base-model", work / "t5"), ("--encoder-folder", work / "encoder")
    graphs = ("--task edu_extraction --max-edus 1", *encoder)
    bart = ("--arch bart_base --finetune-from-model", work / "bart-data/pretrained.pt")
    models = {
        "BART": ("bart-data", [tiny.TASK], chats, *bart),
        "T5": ("t5-data", t5, chats, "--arch hf_seq2seq"),
        "T5, LoRA": ("t5-data", t5, chats, "--arch hf_seq2seq --lora-rank 8"),
        "edu_gat": ("graphs", graphs, documents.EXTRACTOR),
        "edu_gat, frozen": ("graphs", graphs, documents.EXTRACTOR, "--freeze-encoder"),
    }
    rows = {
        f"{name}, {precision}": partial(_trained, work, work / "runs" / f"{name}{precision}", precision, *flags)
        for name, flags in models.items()
        for precision in _PRECISIONS
        if not (precision == "--memory-efficient-fp16" and "," in name)
    }
    failed = table(("validation loss", "after resuming", "right summaries"), rows, only, together=True)
    engines = {f"summarize, {engine}": partial(_summarized, work, engine) for engine in ("exact", "fast")}
    return table(["against the CPU"], engines | {"check": partial(_checked, work)}, only, together=True) or failed


def _trained(work, out, precision, data, task, *flags):
    data, precision = work / data, precision.replace("float32", "")
    shutil.rmtree(out, ignore_errors=True)
    every = f"--save-interval {_EPOCHS // 2} --validate-interval {_EPOCHS // 2}"
    train = partial(fairseq, "train", data, *task, *flags, precision, "--dropout 0 --eval-rouge", every)
    whole = train(f"--max-epoch {_EPOCHS} --save-dir", out)
    if "fp16" in precision and data.name == "t5-data":
        assert "overflows in float16" in whole.error(), whole.output
        return "refused", "", ""
    loss = whole.ok().logs("valid")[-1]["loss"]
    assert math.isfinite(loss), whole.output
    train(f"--max-epoch {_EPOCHS // 2} --save-dir", out / "resumed").ok()
    resumed = train(f"--max-epoch {_EPOCHS} --save-dir", out / "resumed").ok()
    assert resumed.logs("train")[0]["epoch"] == _EPOCHS // 2 + 1, resumed.output
    decoded = fairseq("generate", data, *task, precision, "--batch-size 8 --path", out / "checkpoint_last.pt").ok()
    references = [json.loads(line)["summary"] for line in (data / "test.jsonl").read_text().splitlines()]
    right = sum(own.strip() == wanted for own, wanted in zip(decoded.lines("D"), references, strict=True))
    return loss, resumed.logs("valid")[-1]["loss"], f"{right} of {len(references)}"


def _summarized(work, engine):
    model, chats = work / "runs" / engine, work / "test.json"
    negsum("export --fast", work / "runs/BART--cpu/checkpoint_last.pt", "--out", model)

    def summaries(device):
        (out := work / f"runs/{engine}-{device}.jsonl").unlink(missing_ok=True)
        negsum("summarize", chats, "--model", model, "--fast" * (engine == "fast"), "--device", device, "--out", out)
        return out.read_text().splitlines()

    cpu, gpu = map(summaries, ("cpu", "cuda"))
    return [f"{sum(a == b for a, b in zip(cpu, gpu, strict=True))} of {len(cpu)} summaries are the same"]


def _checked(work):
    cpu, gpu = (in_use(work / "t5", "check", device, work / "test.json")["results"] for device in ("cpu", "cuda"))
    return [f"scores differ by at most {max(abs(a - b) for a, b in zip(cpu, gpu, strict=True)):.4f}"]
