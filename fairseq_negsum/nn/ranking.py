"""The ranking loss that the dialogue paper names as future work."""

from torch import Tensor


def ranking_loss(under_dialogue: Tensor, under_negative: Tensor, length: Tensor, margin: float) -> Tensor:
    """Each summary's loss for not being likelier under its dialogue D than under the negative D' by the margin.

        T max(0, margin - (log P(Y|D) / T - log P(Y|D') / T))

    The factor T, the summary's length, gives each token the weight that it has in the likelihood term.

    Args:
        under_dialogue: log P(Y|D), of shape (batch,), as are the other tensors and the result.
        margin: in nats per token.
    """
    return (margin * length - (under_dialogue - under_negative)).relu()
