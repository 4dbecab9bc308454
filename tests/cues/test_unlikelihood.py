"""The loss as a function of log-probabilities."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.cues.losses import LEVELS, log_one_minus, unlikelihood_loss
from tests.support.training import direct

summaries = st.lists(st.lists(st.floats(0.02, 0.99), min_size=1, max_size=6), min_size=1, max_size=4)


@pytest.mark.parametrize("level", LEVELS)
@given(summaries, st.sampled_from([0.0, -3.0, -math.inf, math.nan]))
def test_value_and_gradient_match_the_equation_whatever_the_padding_holds(level, rows, padding):
    exact = [torch.tensor(row, dtype=torch.float64).log().requires_grad_() for row in rows]
    expected = torch.stack([direct(row.exp(), level) for row in exact])
    expected.sum().backward()

    mask = torch.tensor([[column < len(row) for column in range(8)] for row in rows])
    log_probs = torch.full(mask.shape, padding).masked_scatter(mask, torch.cat(exact).detach().float())
    loss = unlikelihood_loss(log_probs.requires_grad_(), mask, level)
    loss.sum().backward()

    torch.testing.assert_close(loss.double(), expected.detach(), rtol=1e-4, atol=1e-13)
    gradient = torch.cat([row.grad for row in exact])
    torch.testing.assert_close(log_probs.grad[mask].double(), gradient, rtol=1e-4, atol=1e-13)
    assert not log_probs.grad[~mask].any()


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("log_p", [0.0, -1e-9, -1e4])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_finite_and_in_float32_at_both_ends(level, log_p, dtype):
    log_probs = torch.full((1, 3), log_p, dtype=dtype, requires_grad=True)
    loss = unlikelihood_loss(log_probs, torch.ones(1, 3, dtype=torch.bool), level)
    loss.sum().backward()
    assert loss.dtype == torch.float32
    assert loss.isfinite().all() and log_probs.grad.isfinite().all()


def test_a_tiny_probability_is_not_rounded_away():
    assert log_one_minus(torch.tensor(-66.0)).item() == pytest.approx(-math.exp(-66), rel=1e-5, abs=0)


@pytest.mark.parametrize("level", LEVELS)
def test_a_row_of_padding_costs_nothing(level):
    assert unlikelihood_loss(torch.zeros(1, 2), torch.zeros(1, 2, dtype=torch.bool), level).item() == 0
