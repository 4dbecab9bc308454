"""Which words of a summary lose evidence in a negative. It compares the two texts, and so works for any cue."""

import re

from rapidfuzz.distance import Indel

from fairseq_negsum.cues.words import FUNCTION_WORDS, WORD
from fairseq_negsum.metrics.porter import stem

_ONE_WORD_LABEL = re.compile(r"^(\w+):", re.MULTILINE)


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
