"""Workarounds in fairseq's BART model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fairseq.models.bart import BARTModel


def set_task_name(model: Any, name: str) -> None:
    """BART reads `args.task` when it loads weights. Flags put it there, but a Hydra config does not."""
    if isinstance(model, BARTModel):
        model.args.task = name


@contextmanager
def restoring_beam_size(model: Any) -> Iterator[None]:
    """Building a generator tells BART's cross-attention the beam size, and nothing takes that back.

    From then on the attention keeps only every beam-th source of a batch, in training too. So decoding
    during validation would crash the next update, or silently train on the wrong dialogues.
    """
    try:
        yield
    finally:
        if hasattr(model, "set_beam_size"):
            model.set_beam_size(1)
