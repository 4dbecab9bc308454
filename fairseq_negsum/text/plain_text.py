"""An article as spaCy and the encoder were trained to see text, with the way back to its own characters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import numpy.typing as npt

from fairseq_negsum.text.sentences import sentence_starts

Ints = npt.NDArray[np.int64]

TREEBANK_ESCAPES = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"', "`": "'",
}  # fmt: skip

_BLANK = r"[\s\u200b\ufeff\x00-\x08\x0e-\x1f]"
# Any white space but a single blank, and the bracket of "(CNN)The".
_RAW = rf"(?P<space>(?! (?!{_BLANK})){_BLANK}+)|(?P<bracket>\)(?=[A-Z\"'“]\w|[AI] ))"
_RAW_EDITS = re.compile(_RAW)
_TREEBANK_EDITS = re.compile(
    r"(?P<opens>(?<!\S)(?:-L[RSC]B-|``?|\$)(?: (?=\S)|(?!\S)))"
    r"|(?P<closes> ?(?:-R[RSC]B-|'')(?!\S)| (?=(?:[,.;:?!%']|n't|'s|'re|'ve|'m|'ll|'d)(?!\S)))"
    rf"|{_RAW}",
    re.IGNORECASE,
)
_LOOSE_MARK = re.compile(r" [,.](?!\S)|-[LR]RB-", re.IGNORECASE)
_TIGHT_MARK = re.compile(r"[a-z]{4}[,.](?!\S)")
_LINE_BREAK = re.compile(r"\S[^\S\n]*\n[^\S\n]*(\S)")


@dataclass(frozen=True)
class PlainText:
    text: str
    """With single blanks, and with Penn Treebank tokens joined up again."""
    starts: Ints
    ends: Ints
    """Where each of its characters stands in the article."""
    breaks: Ints
    """The offsets in `text` before which a sentence must end."""

    def sentence_starts(self) -> Ints:
        """The offsets in `text` of all sentences but the first. They include `breaks`."""
        starts = []
        for first, last in pairwise([0, *self.breaks.tolist(), len(self.text)]):
            starts += [first, *(first + start for start in sentence_starts(self.text[first:last]))]
        return np.array(starts[1:], np.int64)

    def sentences(self) -> Iterator[tuple[int, int]]:
        """In `text`, without the blanks around them."""
        for first, last in pairwise([0, *self.sentence_starts().tolist(), len(self.text)]):
            if (own := self.text[first:last]).strip():
                yield last - len(own.lstrip()), first + len(own.rstrip())


def is_treebank(text: str) -> bool:
    return len(_LOOSE_MARK.findall(text)) > len(_TIGHT_MARK.findall(text))


def plain_text(article: str) -> PlainText:
    newlines_in_a_break = 2 if _is_wrapped(article) else 1
    copies, ends = np.ones(len(article), np.int64), np.arange(1, len(article) + 1)
    parts, breaks, done = [], [], 0
    for edit in (_TREEBANK_EDITS if is_treebank(article) else _RAW_EDITS).finditer(article):
        start, end = edit.span()
        if edit.lastgroup == "space":
            new = " "
            if edit[0].count("\n") >= newlines_in_a_break:
                breaks.append(end)
        elif edit.lastgroup == "bracket":
            new = ") "
        else:
            new = TREEBANK_ESCAPES.get(edit[0].strip().upper(), edit[0].strip())
        parts += [article[done:start], new]
        copies[start:end] = 0
        if new:
            first = start + (edit.lastgroup == "closes" and edit[0][0] == " ")
            copies[first], ends[first] = len(new), end - (edit.lastgroup == "opens" and edit[0][-1] == " ")
        done = end
    starts = np.repeat(np.arange(len(article)), copies)
    return PlainText("".join([*parts, article[done:]]), starts, ends[starts], np.searchsorted(starts, breaks))


def sentence_spans(article: str) -> Iterator[tuple[int, int]]:
    plain = plain_text(article)
    return ((int(plain.starts[first]), int(plain.ends[last - 1])) for first, last in plain.sentences())


def _is_wrapped(text: str) -> bool:
    """Are its line breaks those of a fixed margin? Then many a line starts in the middle of a sentence."""
    firsts = _LINE_BREAK.findall(text)
    return 4 * sum(map(str.islower, firsts)) > len(firsts)
