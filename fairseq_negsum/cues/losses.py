"""L_UNL of section 2.2 of the dialogue paper, and the ranking loss that it names as future work."""

import math

import torch
from torch import Tensor

LEVELS = ("sequence", "mean", "token")

# float32 cannot tell a probability much closer to 1 from 1. This caps one term at 13.8 nats.
_LARGEST_LOG_PROBABILITY = -1e-6


def log_one_minus(log_p: Tensor) -> Tensor:
    """log(1 - p) from log p, exact at both ends of the range and finite where p is 1."""
    log_p = log_p.clamp(max=_LARGEST_LOG_PROBABILITY)
    near_one = torch.log(-torch.expm1(log_p))
    near_zero = torch.log1p(-torch.exp(log_p))
    return torch.where(log_p > -math.log(2), near_one, near_zero)


def unlikelihood_loss(log_probs: Tensor, mask: Tensor, level: str) -> Tensor:
    """Each summary's loss for being likely under its negative D'.

    With p_t = p(y_t | y_<t, D') over the T tokens of the summary:

        sequence    -log(1 - prod p_t)              the equation as the paper prints it
        mean        -T log(1 - (prod p_t)^(1/T))
        token       -sum log(1 - p_t)

    Args:
        log_probs: log p_t, of shape (batch, length).
        mask: true at the summary's tokens, of the same shape.

    Returns:
        The losses in nats, of shape (batch,), in float32 or wider.
    """
    if level not in LEVELS:
        raise ValueError(f"level must be one of {', '.join(LEVELS)}, not {level!r}")
    log_probs = log_probs.to(torch.promote_types(log_probs.dtype, torch.float32)).masked_fill(~mask, 0.0)
    if level == "token":
        return -log_one_minus(log_probs).masked_fill(~mask, 0.0).sum(dim=1)
    length = mask.sum(dim=1)
    if level == "mean":
        return -length * log_one_minus(log_probs.sum(dim=1) / length.clamp(min=1))
    return -log_one_minus(log_probs.sum(dim=1)).masked_fill(length == 0, 0.0)


def ranking_loss(under_dialogue: Tensor, under_negative: Tensor, length: Tensor, margin: float) -> Tensor:
    """Each summary's loss for not being likelier under its dialogue D than under the negative D' by the margin.

        T max(0, margin - (log P(Y|D) / T - log P(Y|D') / T))

    The factor T, the summary's length, gives each token the weight that it has in the likelihood term.

    Args:
        under_dialogue: log P(Y|D), of shape (batch,), as are the other tensors and the result.
        margin: in nats per token.
    """
    return (margin * length - (under_dialogue - under_negative)).relu()
