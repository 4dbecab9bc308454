"""Other people's GPUs and model files."""

import os
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load, save_file

from fairseq_negsum import NegsumError, score
from fairseq_negsum.base import hub
from fairseq_negsum.base.batching import by_length
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.workers import parallel_map
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.extractor.text_encoder import TextEncoder
from tests.support import documents
from tests.support.workers import own_number


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine whose GPU does not work")
def test_a_gpu_that_does_not_work_is_left_unless_it_was_named(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert Hardware().for_torch().type == "cpu" and "runs on the CPU" in caplog.text
    with pytest.raises(NegsumError, match="'cuda' cannot be used"):
        Hardware("cuda").for_torch()


def test_missing_weights_are_an_error_and_never_random(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "encoder")
    weights = load((folder / "model.safetensors").read_bytes())

    def drop(part):
        save_file({name: x for name, x in weights.items() if part not in name}, folder / "model.safetensors")

    drop("pooler")
    assert TextEncoder(EncoderSpec.fetch(str(folder)), pretrained=True).width == 16
    drop("attention.self.query")
    with pytest.raises(NegsumError, match="2 of its weights are missing"):
        TextEncoder(EncoderSpec.fetch(str(folder)), pretrained=True)
    with pytest.raises(NegsumError, match="2 of its weights are missing"):
        score(["a"], ["a"], metrics=["bertscore"], models={"bertscore": str(folder)})

    documents.save_encoder(folder, id2label={0: "neutral", 1: "entailment"})
    weights = load((folder / "model.safetensors").read_bytes())
    drop("classifier")
    with pytest.raises(NegsumError, match=r"first classifier\.bias"):
        score(["a"], ["a"], sources=["a"], metrics=["entailment"], models={"entailment": str(folder)})


def test_weights_are_not_fetched_a_second_time(monkeypatch):
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    hub.quiet_transformers()
    assert os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "1"


def test_each_worker_has_its_own_number(tmp_path):
    assert set(parallel_map(own_number, [tmp_path] * 2, 2)) == {0, 1}


@given(st.lists(st.integers(0, 40)), st.integers(1, 60), st.integers(1, 5))
def test_batches_hold_every_sequence_once_and_keep_their_limits(lengths, tokens, most):
    batches = list(by_length(lengths, tokens, most=most, padding=0.5))
    assert sorted(number for batch in batches for number in batch) == list(range(len(lengths)))
    for own in ([lengths[number] for number in batch] for batch in batches):
        assert len(own) == 1 or (len(own) <= most and max(own) * len(own) <= tokens and 2 * min(own) >= max(own))
