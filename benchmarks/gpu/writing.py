"""The instruction writer with random weights: tiny ones against transformers, and SmolLM3's size for the time."""

import random
import string
import tempfile
import time
from functools import partial
from pathlib import Path

import torch

from benchmarks.gpu.commands import table
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.writer import Prompt
from tests.support import decoders

_SMOLLM3 = {
    "vocab_size": 128256, "hidden_size": 2048, "intermediate_size": 11008, "num_hidden_layers": 36,
    "num_attention_heads": 16, "num_key_value_heads": 4, "no_rope_layer_interval": 4, "initializer_range": 0.02,
}  # fmt: skip
_PROMPTS, _READ, _WRITTEN = 96, 350, 90


def run(work, only):
    work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as name:
        rows = {kind: partial(_checked, Path(name, kind), kind) for kind in decoders.KINDS}
        failed = table(["nats from transformers: mean", "most"], rows, only)
        rows = {"SmolLM3's size": partial(_timed, Path(name, "large"))}
        return table(["seconds", "inputs a second", "GB of the GPU", "as alone"], rows, only) or failed


def _writer(folder):
    return Writers(str(folder), None, Hardware("cuda")).large


def _prompts(sizes):
    letters = partial(random.Random(0).choices, string.ascii_lowercase)
    return [Prompt("{text}\nSum up.", "".join(letters(k=size)), is_grounded=True) for size in sizes]


def _checked(folder, kind):
    writer = _writer(decoders.save_model(folder, kind, vocab_size=267))  # No multiple of 8.
    prompts, options = _prompts(range(1, 400, 10)), Options(max_len=12)
    alone = [next(writer.write([own], options)) for own in prompts]
    assert list(writer.write(prompts, options)) == alone, "a reply depends on its batch"
    errors = decoders.errors(writer, folder, prompts[-1])
    assert errors.mean() < decoders.TOLERANCE, errors
    return f"{errors.mean():.3f}", f"{errors.max():.3f}"


def _timed(folder):
    with torch.device("cuda"):
        decoders.save_model(folder, **_SMOLLM3, dtype="bfloat16")
    writer, options = _writer(folder), Options(max_len=_WRITTEN)
    around = sum(map(len, writer._frame.pieces(*_prompts([0]))))
    prompts = _prompts([_READ - around] * (_PROMPTS + 1))
    writer._frame.decode = str  # Most of its tokens have no text.
    next(writer.write([prompts.pop()], Options(max_len=2)))
    torch.cuda.reset_peak_memory_stats()
    start = time.perf_counter()
    replies = list(writer.write(prompts, options))
    seconds, peak = time.perf_counter() - start, torch.cuda.max_memory_allocated() / 1e9
    assert all(reply.was_cut for (reply,) in replies), "a reply ended early"
    return (
        f"{seconds:.0f}",
        f"{_PROMPTS / seconds:.2f}",
        f"{peak:.1f}",
        next(writer.write(prompts[-1:], options)) == replies[-1],
    )
