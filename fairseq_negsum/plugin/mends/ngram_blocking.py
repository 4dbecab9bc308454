"""In fairseq 0.12.2, `--no-repeat-ngram-size` blocks nothing unless its CUDA extension was compiled.

It takes the last words from the end of its buffer, which is padding, instead of from the current step.
"""

import math
from typing import Any

from fairseq.ngram_repeat_block import NGramRepeatBlock
from torch import Tensor


def block_repeats(tokens: Tensor, lprobs: Tensor, size: int) -> Tensor:
    """Rules out, in place, each next token that would repeat an n-gram of its row of `tokens`."""
    if tokens.size(1) >= size:
        ngrams = tokens.unfold(1, size, 1)  # (hypotheses, n-grams, size)
        begun = tokens[:, None, tokens.size(1) - size + 1 :]
        hypothesis, ngram = (ngrams[:, :, :-1] == begun).all(dim=2).nonzero(as_tuple=True)
        lprobs[hypothesis, ngrams[hypothesis, ngram, -1]] = -math.inf
    return lprobs


def block_from_the_current_step() -> None:
    def block(self: Any, tokens: Tensor, lprobs: Tensor, bsz: int, beam_size: int, step: int) -> Tensor:
        if step + 2 == tokens.size(1):  # At the length limit only the end is left, and must stay possible.
            return lprobs
        return block_repeats(tokens[:, : step + 1], lprobs, self.no_repeat_ngram_size)

    NGramRepeatBlock._no_repeat_ngram = block
