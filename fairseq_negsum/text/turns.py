"""Turns, and their `Name: text` form."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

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
    turns: list[tuple[Turn, list[str]]] = []
    for turn in pieces:
        if turn.speaker or (turn.text and not (turns and turns[-1][0].speaker)):
            turns.append((turn, [turn.text]))
        elif turn.text:
            turns[-1][1].append(turn.text)
    return tuple(replace(first, text=" ".join(parts).strip()) for first, parts in turns)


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
