"""From what a model wrote to whole sentences, each once, within a number of words."""

import re
from collections.abc import Sequence

from fairseq_negsum.text.sentences import ends_a_sentence, sentences

Draft = list[str]
"""A summary's sentences."""


class Fragment(str):
    """A sentence that the limit on tokens cut short."""


def whole_sentences(text: str, was_cut: bool) -> Draft:
    """A fragment goes, unless it is all there is."""
    draft = sentences(text)
    return (draft[:-1] or [Fragment(draft[0])]) if was_cut and draft and not ends_a_sentence(draft[-1]) else draft


def no_longer_than(draft: Draft, words: int) -> Draft:
    """Its first sentence, and those that follow while they fit."""
    return next((draft[:count] for count in range(len(draft), 1, -1) if _words(*draft[:count]) <= words), draft[:1])


def joinable(drafts: Sequence[Draft]) -> list[Draft]:
    """Each of several gets the full stop that a model may leave out, or a mark that it was cut."""

    def closed(last: str) -> str:
        return last if ends_a_sentence(last) else f"{last}{'…' if isinstance(last, Fragment) else '.'}"

    return [[*draft[:-1], *map(closed, draft[-1:])] for draft in drafts] if len(drafts) > 1 else list(drafts)


def without_repeats(drafts: Sequence[Draft]) -> list[Draft]:
    firsts: dict[tuple[str, ...], tuple[int, str]] = {}
    for number, draft in enumerate(drafts):
        for sentence in draft:
            firsts.setdefault(tuple(sentence.lower().rstrip(" .!").split()), (number, sentence))
    kept: list[Draft] = [[] for _ in drafts]
    for number, sentence in firsts.values():
        kept[number].append(sentence)
    return kept


def within(drafts: Sequence[Draft], words: int, others: Sequence[str]) -> list[Draft]:
    """Each draft's first sentence, then each one's second, and so on, as far as they fit.

    The drafts take turns in an order that spreads over all of them, so that the end of a long input is not left out.
    Where none fits, one of the `others` may, or else a later sentence. Only then is a sentence cut.
    """
    kept: list[Draft] = [[] for _ in drafts]
    left, order = words, sorted(range(len(drafts)), key=lambda number: f"{number:032b}"[::-1])
    for rank in range(max(map(len, drafts), default=0)):
        for draft, own in ((drafts[number], kept[number]) for number in order):
            if len(own) == rank < len(draft) and _words(draft[rank]) <= left:
                own.append(draft[rank])
                left -= _words(draft[rank])
    if any(kept) or not any(drafts):
        return kept
    written = [sentence for draft in drafts for sentence in draft]
    fitting = (text for text in (*others, *written) if _words(text) <= words and ends_a_sentence(text))
    return [[next(fitting, None) or f"{written[0][: cut_at(written[0], words)].rstrip(',;:')}…"], *kept[1:]]


def cut_at(text: str, words: int) -> int:
    """Where its first so many words end."""
    return [match.end() for match in re.finditer(r"\S+", text)][:words][-1]


def _words(*texts: str) -> int:
    return sum(len(text.split()) for text in texts)
