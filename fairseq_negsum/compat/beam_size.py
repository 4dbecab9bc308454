"""Building a generator tells BART's cross-attention the beam size, and nothing takes that back.

From then on the attention keeps only every beam-th source of a batch, in training too. So decoding during
validation would crash the next update, or silently train on the wrong dialogues.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def restoring_beam_size(model: Any) -> Iterator[None]:
    try:
        yield
    finally:
        if hasattr(model, "set_beam_size"):
            model.set_beam_size(1)
