"""Printed lines to the paragraphs, or the turns, that were wrapped into them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from fairseq_negsum.text.chat_lines import MOMENT, TIME
from fairseq_negsum.text.sentences import ends_a_sentence
from fairseq_negsum.text.turns import parse_turn

_NAME_AND_TIME = re.compile(rf"^((?:[^\Wa-z\d][^\s:]* ){{1,4}}(?:\d\d? )?)(?=\d+:)({TIME})$", re.MULTILINE)
_OPENS = re.compile(
    rf"[•▪◦●]|[\[(]?{MOMENT}|[\[(]{TIME}[\])]|\d+:\d\d(?::\d\d| [^:]{{1,30}}: )|{_NAME_AND_TIME.pattern}"
)
_LOOKED_BACK = 8  # Footnotes and captions that may interrupt a paragraph.


class Run(NamedTuple):
    """A word on a page, or several on one line."""

    text: str
    left: float
    right: float
    base: float
    """Its baseline, down from the page's top."""
    size: float


@dataclass
class _Paragraph:
    pieces: list[str]
    last: Run
    is_full: bool
    """The next word would not have fitted on its last line."""

    def add(self, line: Run, is_full: bool) -> None:
        """A line break is left where a hyphen may have broken a word."""
        is_broken = re.fullmatch(r"[^\W\d]{2}-[a-z]", self.last.text[-3:] + line.text[0])
        self.pieces += ["\n" if is_broken else "" if re.search(r"\w-$", self.last.text) else " ", line.text]
        self.last, self.is_full = line, is_full


def paragraphs(columns: Sequence[Sequence[Run]]) -> str:
    """A full line goes on in the next of its size, unless a gap, a bullet or a speaker comes between them."""
    steps = sorted((b.base - a.base) / b.size for lines in columns for a, b in pairwise(lines))
    leading = steps[len(steps) // 10] if steps else 0
    speakers = Counter(parse_turn(line.text).speaker for lines in columns for line in lines)
    found: list[_Paragraph] = []
    for lines in columns:
        margin = sorted(line.right for line in lines)[-1 - len(lines) // 20]
        for n, line in enumerate(lines):
            is_apart = not n or line.base - lines[n - 1].base > (max(leading, 1.1) + 0.25) * line.size
            has_ended, speaker = not found or ends_a_sentence(found[-1].last.text), parse_turn(line.text).speaker
            answers = found and speaker.istitle() and parse_turn(found[-1].pieces[1]).speaker
            if _OPENS.match(line.text) or (speaker and (has_ended or answers or speakers[speaker] > 1)):
                before = []
            elif is_apart and line.text[0].islower():
                before = [own for own in found[-_LOOKED_BACK:] if not ends_a_sentence(own.last.text)]
            else:
                before = [] if is_apart and (n or has_ended) else found[-1:]
            is_full = _is_full(line, lines[n + 1] if n + 1 < len(lines) else None, margin)
            if alike := [own for own in before if own.is_full and abs(own.last.size - line.size) < 0.07 * line.size]:
                alike[-1].add(line, is_full)
            else:
                found.append(_Paragraph(["\n" * (1 + is_apart), line.text], line, is_full))
    # Transcripts are known by the wider gap between a name and its time.
    return _NAME_AND_TIME.sub(r"\1 \2", "".join(piece for own in found for piece in own.pieces).lstrip())


def _is_full(line: Run, following: Run | None, margin: float) -> bool:
    """An abstract or a quotation has a margin of its own, which shows in a long line that stops in mid-sentence."""
    width, word = (line.right - line.left) / line.size, following.text.split()[0] if following else 10 * "X"
    if width > 20 and not ends_a_sentence(line.text) and (word[0].islower() or line.text[-1] in ",-"):
        return True
    return width > 9 and margin - line.right < 0.6 * line.size * (len(word) + 2)
