"""Turns, and their `Name: text` form."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from fairseq_negsum.text.sentences import ends_a_sentence

Span = tuple[int, int]
"""[start, end) in characters."""

FORWARDED = "{} (forwarded by {})"
"""The label of what one person wrote and another passed on."""

_LABEL = re.compile(r"(?P<speaker>[^:]{1,60}):")
# The colon of a time (10:30), of an address (https://, mailto:a, example.org:80, C:\) or of a smiley ends no label.
_OTHER_COLON = re.compile(
    r"[^:]*(?:\d:\d|:(?://|\\)|\b(?:mailto|tel):\S|(?:\.[a-z]+|localhost):\d)|[a-z][^:]* :(?:-?[^\w\s]|[DPpO]\b)"
)
_MOST_WORDS_IN_A_LABEL = 5  # Unless they are mostly capitalized, as in "Dr. Maria de la Cruz (she/her)".
_NO_NAMES = {"the", "this", "that", "these", "is", "are", "was", "it", "and", "like", "said", "says", "following"}


@dataclass(frozen=True)
class Turn:
    speaker: str
    """Empty where there is none, or a cue removed it."""
    text: str
    time: str | None = field(default=None, compare=False, repr=False)
    """When it starts, as its file spells that."""
    cues: tuple[tuple[int, str], ...] = field(default=(), compare=False, repr=False)
    """Where in its text each later caption starts, and when."""
    breaks: tuple[int, ...] = field(default=(), compare=False, repr=False)
    """Where in its text each later line of the message starts."""

    @classmethod
    def of_lines(cls, speaker: str, lines: Iterable[str], time: str | None = None) -> "Turn":
        said = list(filter(None, map(fold_spaces, lines)))
        breaks = tuple(accumulate(len(line) + 1 for line in said[:-1])) if said[1:] else ()
        return cls(speaker, " ".join(said), time, (), breaks)

    @property
    def lines(self) -> list[str]:
        return [self.text[start:end].rstrip() for start, end in pairwise([0, *self.breaks, len(self.text)])]

    def time_at(self, offset: int) -> str | None:
        return next((time for start, time in reversed(self.cues) if start <= offset), self.time)

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}".rstrip() if self.speaker else self.text


def fold_spaces(text: str) -> str:
    return " ".join(text.split())


def parse_turn(line: str) -> Turn:
    line = fold_spaces(line)
    label = _LABEL.match(line)
    if label is None or _OTHER_COLON.match(line, 0, label.end() + 2):
        return Turn("", line)
    words = label["speaker"].split()
    if "." in words:  # As in a byline: "By . Ann Lee . PUBLISHED:".
        return Turn("", line)
    if words and words[0].islower() and (len(words) > 2 or {words[0], words[-1]} & _NO_NAMES):
        return Turn("", line)
    if len(words) > _MOST_WORDS_IN_A_LABEL and 2 * sum(word[0].isupper() for word in words) < len(words):
        return Turn("", line)
    return Turn(label["speaker"].strip(), line[label.end() :].strip())


def parse_turns(lines: Iterable[str]) -> tuple[Turn, ...]:
    return join_turns(map(parse_turn, lines))


def join_turns(pieces: Iterable[Turn]) -> tuple[Turn, ...]:
    """A piece with no label continues the labelled turn before it. Blank ones count for nothing."""
    turns: list[list[Turn]] = []
    for turn in pieces:
        if turn.speaker or (turn.text and not (turns and turns[-1][0].speaker)):
            turns.append([turn])
        elif turn.text:
            turns[-1].append(turn)
    return tuple(_joined(own) if own[1:] else own[0] for own in turns)


def in_sentences(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Captions with no speaker are cut by the clock. Where they have full stops, each turn then runs up to one."""
    if any(turn.speaker for turn in turns) or not any(ends_a_sentence(turn.text) for turn in turns):
        return tuple(turns)
    joined: list[list[Turn]] = []
    for turn in turns:
        if not joined or ends_a_sentence(joined[-1][-1].text) or turn == joined[-1][-1] or len(joined[-1]) == 10:
            joined.append([])
        joined[-1].append(turn)
    return tuple(map(_joined, joined))


def _joined(pieces: Sequence[Turn]) -> Turn:
    said = [piece for piece in pieces if piece.text]
    turn = Turn.of_lines(pieces[0].speaker, (piece.text for piece in said), pieces[0].time)
    starts = zip((0, *turn.breaks), said, strict=False)
    return replace(turn, cues=tuple((start, piece.time) for start, piece in starts if piece.time))


def source_text(turns: Iterable[Turn]) -> str:
    """What the model reads."""
    return "\n".join(map(str, turns))


@dataclass(frozen=True)
class Dialogue:
    id: str
    turns: tuple[Turn, ...]
    summary: str = ""
    other_summaries: tuple[str, ...] = ()
    """Further references, which only scoring uses."""

    @property
    def is_empty(self) -> bool:
        return not any(turn.text for turn in self.turns)
