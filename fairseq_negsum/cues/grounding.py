"""Which words of a summary lose evidence in a negative. It compares the two texts, and so works for any cue."""

import re
from bisect import bisect

import torch
from rapidfuzz.distance import Indel
from torch import Tensor

from fairseq_negsum.text.porter import stem
from fairseq_negsum.text.vocabulary import Vocabulary
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD

_ONE_WORD_LABEL = re.compile(r"(?:^|(?<= )(?=[A-Z]))(\w+):", re.MULTILINE)  # T5 has no line break.


def grounded_words(source: str, negative: str, summary: str) -> list[int]:
    """The offsets of the summary's content words of which the cue removed or replaced a mention, in any inflection."""
    before, after = (WORD.findall(text.lower()) for text in (source, negative))
    touched = {stem(before[edit.src_pos]) for edit in Indel.editops(before, after) if edit.tag == "delete"}
    speakers = set(_ONE_WORD_LABEL.findall(source))  # Such as Will and May.
    return [
        word.start()
        for word in WORD.finditer(summary)
        if stem(word[0].lower()) in touched and (word[0].lower() not in FUNCTION_WORDS or word[0] in speakers)
    ]


def grounded_tokens(vocabulary: Vocabulary, source: Tensor, negative: Tensor, target: Tensor) -> Tensor:
    """True at the first subword of each grounded word. The later ones are spelling, and need no evidence."""
    ids = target.tolist()
    ends = [len(vocabulary.decode(ids[: count + 1])) for count in range(len(ids))]
    starts = grounded_words(*(vocabulary.decode(tokens.tolist()) for tokens in (source, negative, target)))
    mask = torch.zeros(len(ids), dtype=torch.bool)
    mask[[bisect(ends, start) for start in starts]] = True
    return mask
