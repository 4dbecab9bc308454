"""A source as short lines that know their place in it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from fairseq_negsum.text.plain_text import plain_text
from fairseq_negsum.text.records import Kind, Record
from fairseq_negsum.text.sentences import sentences
from fairseq_negsum.text.transcript import Transcript
from fairseq_negsum.text.turns import Span, Turn

LONGEST = 400
"""A line's characters."""
_PIECE = re.compile(rf"\S.{{0,{LONGEST - 1}}}(?<=\S)(?!\S)|\S{{{LONGEST}}}")


@dataclass(frozen=True)
class Line:
    turn: int
    """The number of its turn, or of an article's paragraph."""
    speaker: str
    text: str
    span: Span
    """The first line of a turn starts with the label."""

    @property
    def words(self) -> int:
        return len(self.text.split())


def source_lines(record: Record, kind: Kind, whole_up_to: int = 0) -> list[Line]:
    """Sentences. A turn of at most `whole_up_to` characters stays one line."""
    transcript = Transcript.of(record.text, record.turns) if kind == "dialogue" else None
    plain, lines = plain_text(record.text if transcript is None else transcript.spoken), []
    if transcript is None:
        bounds = list(pairwise([0, *plain.breaks.tolist(), len(plain.text)]))
    else:
        bounds = np.searchsorted(plain.starts, transcript.spans).tolist()
    for turn, (first, last) in enumerate(bounds):
        said, done = plain.text[first:last].strip(), first
        for text in [said] if transcript and 0 < len(said) <= whole_up_to else short_sentences(said):
            at = plain.text.index(text, done)
            start = transcript.spans[turn][0] if transcript and done == first else int(plain.starts[at])
            done = at + len(text)
            speaker = transcript.turns[turn].speaker if transcript else ""
            lines.append(Line(turn, speaker, text, (start, int(plain.ends[done - 1]))))
    return lines


def short_sentences(text: str) -> Iterator[str]:
    """One that is longer than a line, as speech without full stops is, comes in pieces."""
    return (piece for sentence in sentences(text) for piece in _PIECE.findall(sentence))


def as_turns(lines: Iterable[Line]) -> list[Turn]:
    return [
        Turn(speaker, " ".join(line.text for line in own))
        for (_, speaker), own in groupby(lines, lambda line: (line.turn, line.speaker))
    ]
