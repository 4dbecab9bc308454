"""From what a model wrote to whole sentences, each once, within a number of words."""

import re
from collections.abc import Sequence

from fairseq_negsum.text.sentences import ends_a_sentence, real_sentences
from fairseq_negsum.text.words import WORD

Draft = list[str]
"""A summary's sentences."""


def whole_sentences(text: str, was_cut: bool) -> Draft:
    """A sentence that the limit on tokens cut short goes, unless it is the only one."""
    sentences = [sentence.strip() for sentence in real_sentences(text) if sentence.strip()]
    return sentences[:-1] if was_cut and len(sentences) > 1 and not ends_a_sentence(sentences[-1]) else sentences


def no_longer_than(draft: Draft, words: int) -> Draft:
    """Its first sentence, and those that follow while they fit."""
    return next((draft[:count] for count in range(len(draft), 1, -1) if _words(*draft[:count]) <= words), draft[:1])


def joinable(drafts: Sequence[Draft]) -> list[Draft]:
    """Each but the last gets the full stop that a model may leave out."""
    closed = (
        [*draft[:-1], f"{draft[-1]}."] if draft and not ends_a_sentence(draft[-1]) else draft for draft in drafts[:-1]
    )
    return [*closed, *drafts[-1:]]


def without_repeats(drafts: Sequence[Draft]) -> list[Draft]:
    firsts: dict[tuple[str, ...], tuple[int, str]] = {}
    for number, draft in enumerate(drafts):
        for sentence in draft:
            firsts.setdefault(tuple(WORD.findall(sentence.lower())), (number, sentence))
    kept: list[Draft] = [[] for _ in drafts]
    for number, sentence in firsts.values():
        kept[number].append(sentence)
    return kept


def within(drafts: Sequence[Draft], words: int, others: Sequence[str]) -> list[Draft]:
    """Each draft's first sentence, then each one's second, and so on, as far as they fit.

    Where none fits, one of the `others` may, or else a later sentence. Only then is a sentence cut.
    """
    kept: list[Draft] = [[] for _ in drafts]
    left = words
    for rank in range(max(map(len, drafts), default=0)):
        for draft, own in zip(drafts, kept, strict=True):
            if len(own) == rank < len(draft) and _words(draft[rank]) <= left:
                own.append(draft[rank])
                left -= _words(draft[rank])
    if any(kept) or not any(drafts):
        return kept
    sentences = [sentence for draft in drafts for sentence in draft]
    fitting = (text for text in (*others, *sentences) if _words(text) <= words and ends_a_sentence(text))
    return [[next(fitting, None) or f"{sentences[0][: cut_at(sentences[0], words)].rstrip(',;:')}…"], *kept[1:]]


def cut_at(text: str, words: int) -> int:
    """Where its first so many words end."""
    return [match.end() for match in re.finditer(r"\S+", text)][:words][-1]


def _words(*sentences: str) -> int:
    return sum(len(sentence.split()) for sentence in sentences)
