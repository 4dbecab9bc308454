"""Half precision, for the models that overflow in float16 and for the others."""

import pytest
import torch
from fairseq.optim.amp_optimizer import AMPOptimizer

import fairseq_negsum
from fairseq_negsum.plugin.models import precision
from tests.support import seq2seq, tiny
from tests.support.commands import ROOT, fairseq
from tests.support.training import Setup

STORED = ROOT / "tests/fixtures/v2"
T5 = (STORED / "prompted", tiny.TASK, "--base-model", STORED / "base")


def network(name):
    import transformers

    kind, settings = seq2seq.SETTINGS[name]
    return transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, vocab_size=8, **settings))


@pytest.mark.parametrize("flag", ["--fp16", "--memory-efficient-fp16"])
def test_float16_is_refused_for_t5(tmp_path, flag):
    trained = tiny.train(T5[0], tmp_path, *T5[2:], "--arch hf_seq2seq --cues none --batch-size 2 --max-update 1", flag)
    decoded = fairseq("generate", *T5, "--path", STORED / "adapted.pt", "--gen-subset valid", flag)
    assert all("t5 model overflows in float16" in result.error() for result in (trained, decoded))


@pytest.mark.parametrize(("name", "dtype"), [("t5", torch.bfloat16), ("pegasus", torch.bfloat16), ("led", torch.half)])
def test_amp_takes_a_type_that_holds_the_activations(scratch_data, monkeypatch, name, dtype):
    task, asked = Setup(scratch_data).task, []
    monkeypatch.setattr(torch, "autocast", lambda *arguments: asked.append(arguments))
    task._precision(torch.nn.Sequential(network(name)), AMPOptimizer.__new__(AMPOptimizer))
    assert asked == [("cuda", dtype)]


def test_amp_is_refused_for_t5_on_a_gpu_without_bfloat16(monkeypatch):
    model = network("t5")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    with pytest.raises(SystemExit, match="needs bfloat16"):
        precision.amp_dtype(model)


def test_attention_does_not_plan_for_each_shape():
    fairseq_negsum.register()
    assert not torch.backends.cuda.cudnn_sdp_enabled()
