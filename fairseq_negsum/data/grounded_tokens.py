"""The summary tokens that `--unlikelihood-scope grounded` penalizes."""

from bisect import bisect

import torch
from torch import Tensor

from fairseq_negsum.cues.grounding import grounded_words
from fairseq_negsum.vocabulary import Vocabulary


def grounded_tokens(vocabulary: Vocabulary, source: Tensor, negative: Tensor, target: Tensor) -> Tensor:
    """True at the first subword of each grounded word. The later ones are spelling, and need no evidence."""
    ids = target.tolist()
    ends = [len(vocabulary.decode(ids[: count + 1])) for count in range(len(ids))]
    starts = grounded_words(*(vocabulary.decode(tokens.tolist()) for tokens in (source, negative, target)))
    mask = torch.zeros(len(ids), dtype=torch.bool)
    mask[[bisect(ends, start) for start in starts]] = True
    return mask
