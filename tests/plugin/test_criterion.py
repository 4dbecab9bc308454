"""The criterion and the training step, on a real fairseq model."""

import math

import pytest
import torch
from fairseq.logging import metrics

from fairseq_negsum.cues.losses import LEVELS
from tests.support.training import EXAMPLES, Setup, direct


@pytest.mark.parametrize("level", LEVELS)
def test_loss_gradient_and_logs_match_a_direct_computation(scratch_data, level):
    flags = "--cues noun-drop,salient-drop --label-smoothing 0.1 --unlikelihood-weight 3 --unlikelihood-level"
    setup = Setup(scratch_data, flags, level)
    likelihood = unlikelihood = nll = gap = gap_tokens = tokens = 0
    for example in map(setup.dataset.__getitem__, EXAMPLES):
        distributions, own = setup.probabilities(example.source, example.target)
        others = distributions.log().sum() - own.log().sum()
        likelihood -= 0.9 * own.log().sum() + 0.1 * others / (distributions.size(1) - 1)
        nll, tokens = nll - own.log().sum().item(), tokens + len(own)
        for negative in example.negatives:
            if negative is not None:
                under_negative = setup.probabilities(negative, example.target)[1][1:]  # Without <s>.
                unlikelihood += direct(under_negative, level)
                gap += (own[1:].log().sum() - under_negative.log().sum()).item()
                gap_tokens += len(under_negative)
    expected = likelihood + 3 * unlikelihood
    expected.backward()
    gradient = setup.take_gradient()

    loss, sample_size, log = setup.criterion(setup.model, setup.batch(EXAMPLES))
    loss.backward()
    assert (loss.item(), sample_size) == (pytest.approx(expected.item(), rel=1e-5), tokens)
    torch.testing.assert_close(setup.take_gradient(), gradient, rtol=1e-3, atol=1e-4)

    step_log = setup.step(EXAMPLES)
    torch.testing.assert_close(setup.take_gradient(), gradient, rtol=1e-3, atol=1e-4)
    assert step_log == pytest.approx({key: float(value) for key, value in log.items()})

    with metrics.aggregate(new_root=True) as logged:
        setup.task.reduce_metrics([log], setup.criterion)
    assert logged["nll_loss"].avg == pytest.approx(nll / tokens / math.log(2), rel=1e-5)
    assert logged["ul_loss"].avg == pytest.approx(unlikelihood.item() / tokens / math.log(2), rel=1e-4)
    assert logged["gap"].avg == pytest.approx(gap / gap_tokens / math.log(2), abs=1e-4)
    assert logged["useless_negatives"].sum == 2


@pytest.mark.parametrize("level", LEVELS)
def test_the_unlikelihood_gradient_alone(scratch_data, level):
    """In the sum, the likelihood's gradient would hide a fault in this much smaller one."""
    setup = Setup(scratch_data, "--unlikelihood-level", level)
    example = setup.dataset[0]
    own = setup.probabilities(example.negatives[0], example.target)[1][1:]
    (-torch.log1p(-own.prod()) if level == "sequence" else direct(own, level)).backward()
    expected = setup.take_gradient().double()
    setup.criterion.score_negatives(setup.model, setup.batch([0])["negatives"][0]).loss.backward()
    assert expected.norm() > 0 and (setup.take_gradient().double() - expected).norm() < 1e-3 * expected.norm()


def test_padding_changes_nothing(bart_data):
    setup = Setup(bart_data, "--cues salient-drop,noun-drop --unlikelihood-level token --label-smoothing 0.1")
    batch = setup.batch(EXAMPLES)
    assert all(part["net_input"]["src_tokens"].eq(1).any() for part in (batch, *batch["negatives"]))
    assert batch["target"].eq(1).any()
    together, gradient = setup.step(EXAMPLES), setup.take_gradient()
    alone = [setup.step([index]) for index in EXAMPLES]
    assert together == pytest.approx({key: sum(log[key] for log in alone) for key in together}, rel=1e-4, abs=1e-4)
    torch.testing.assert_close(setup.take_gradient(), gradient, rtol=1e-3, atol=1e-4)


def test_useless_negatives_cost_no_pass_and_no_loss(scratch_data):
    setup = Setup(scratch_data, "--cues salient-drop")
    rows = []
    setup.model.register_forward_hook(
        lambda _, __, inputs, ___: rows.append(len(inputs["src_tokens"])), with_kwargs=True
    )
    log = setup.step([4, 9])
    assert (rows, log["ul_loss"], log["useless_negatives"]) == ([2], 0, 2)
    assert list(setup.step(EXAMPLES)) == list(log)
    assert rows[1:] == [4, 6]


def test_weight_zero_measures_the_gap_but_trains_as_no_cue_does(scratch_data):
    measured, plain = Setup(scratch_data, "--unlikelihood-weight 0"), Setup(scratch_data, "--cues none")
    assert measured.step(EXAMPLES)["gap"] != 0
    plain.step(EXAMPLES)
    assert torch.equal(measured.take_gradient(), plain.take_gradient())


def test_a_dummy_batch_adds_no_gradient(scratch_data):
    setup = Setup(scratch_data, "--unlikelihood-level token")
    setup.step(EXAMPLES, ignore_grad=True)
    assert not setup.take_gradient().any()


def test_the_loss_stays_in_float32_under_autocast(scratch_data):
    setup = Setup(scratch_data, "--unlikelihood-level token")
    exact = setup.criterion(setup.model, setup.batch(EXAMPLES))[2]
    with torch.autocast("cpu", dtype=torch.bfloat16):
        loss, _, log = setup.criterion(setup.model, setup.batch(EXAMPLES))
    assert loss.dtype == log["ul_loss"].dtype == torch.float32
    assert log["ul_loss"].item() == pytest.approx(exact["ul_loss"].item(), rel=0.05)
