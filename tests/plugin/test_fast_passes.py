"""The unpadded training pass and the lean decoder against fairseq's own, and the models that must not get them."""

import copy
from argparse import Namespace

import pytest
import torch
from fairseq.tasks import FairseqTask

from fairseq_negsum.plugin.models.lean_decoding import LeanDecoding
from fairseq_negsum.plugin.models.unpadded import log_distributions
from tests.support.training import EXAMPLES, Setup

PLAIN = [
    "",
    "--encoder-normalize-before --decoder-normalize-before --decoder-layers 2 --no-token-positional-embeddings",
    "--arch bart_base --from-scratch --encoder-layers 2 --decoder-layers 2",
]


@pytest.mark.parametrize("flags", PLAIN)
def test_the_unpadded_pass_has_fairseqs_values_and_gradients(scratch_data, flags):
    setup = Setup(scratch_data, flags, "--attention-dropout 0")
    batch, rows = setup.batch(EXAMPLES), []
    real = batch["target"].ne(1)
    expected = setup.model(**batch["net_input"])[0].log_softmax(-1)[real]
    weights = torch.randn_like(expected)
    (expected * weights).sum().backward()
    gradient = setup.take_gradient()

    for module in (setup.model.encoder.layers[0].fc1, setup.model.decoder.output_projection):
        module.register_forward_hook(lambda _, __, output: rows.append(len(output)))
    found = log_distributions(setup.model, batch["net_input"], batch["target"].ne(1))
    (found * weights).sum().backward()
    torch.testing.assert_close(found, expected, rtol=0, atol=1e-4)
    assert (setup.take_gradient() - gradient).norm() < 1e-4 * gradient.norm()
    assert rows == [batch["net_input"]["src_lengths"].sum(), real.sum()] and not real.all()


@pytest.mark.parametrize("dropout", ["--dropout", "--attention-dropout", "--activation-dropout"])
def test_each_dropout_acts_in_training_only(scratch_data, dropout):
    setup = Setup(scratch_data, dropout, "0.5")
    batch = setup.batch(EXAMPLES)
    for training in (True, False):
        model = setup.model.train(training)
        first, second = (log_distributions(model, batch["net_input"], batch["target"].ne(1)) for _ in range(2))
        assert torch.equal(first, second) != training


def test_a_copy_of_the_model_uses_its_own_weights(scratch_data):
    setup = Setup(scratch_data)
    batch, other = setup.batch(EXAMPLES), copy.deepcopy(setup.model)
    log_distributions(other, batch["net_input"], batch["target"].ne(1)).sum().backward()
    assert other.encoder.layers[0].fc1.weight.grad.any() and setup.model.encoder.layers[0].fc1.weight.grad is None


@pytest.mark.parametrize(
    "flags",
    ["--checkpoint-activations", "--decoder-layerdrop 0.1", "--cross-self-attention", "--decoder-output-dim 16"],
)
def test_other_options_keep_fairseqs_own_passes(scratch_data, flags):
    setup = Setup(scratch_data, flags, share_embeddings="output-dim" not in flags)
    assert not hasattr(setup.model, "has_unpadded_pass")
    assert not isinstance(setup.task.build_generator([setup.model], Namespace()).model, LeanDecoding)


@pytest.mark.parametrize("flags", PLAIN)
@pytest.mark.parametrize(
    "search",
    [{"beam": 1}, {"beam": 4, "no_repeat_ngram_size": 2}, {"beam": 3, "sampling": True, "temperature": 0.7}],
    ids=["greedy", "beam", "sampling"],
)
def test_the_lean_decoder_finds_fairseqs_hypotheses(scratch_data, flags, search):
    setup = Setup(scratch_data, flags)
    optimizer = torch.optim.Adam(setup.model.parameters(), 0.01)
    for start in range(0, 96, 8):  # Until its summaries end at different steps.
        setup.step(range(start, start + 8))
        optimizer.step()
        optimizer.zero_grad()
    batch, options = setup.batch(range(12)), Namespace(max_len_b=20, **search)
    ours = setup.task.build_generator([setup.model], options)
    stock = FairseqTask.build_generator(setup.task, [setup.model], options)
    assert isinstance(ours.model, LeanDecoding) and not isinstance(stock.model, LeanDecoding)

    def hypotheses(generator):
        torch.manual_seed(0)
        return [own for beams in setup.task.inference_step(generator, [setup.model], batch) for own in beams]

    for found, expected in zip(hypotheses(ours), hypotheses(stock), strict=True):
        assert found["tokens"].tolist() == expected["tokens"].tolist()
        for key in ("positional_scores", "attention"):
            torch.testing.assert_close(found[key], expected[key], rtol=0, atol=1e-3)
