"""Turns, and their `Name: text` form."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# The colon of a time (10:30) or of an address (https://) ends no label.
_LABEL = re.compile(r"(?P<speaker>[^:]{1,60}):(?!//)(?!(?<=\d:)\d)")
_MOST_WORDS_IN_A_LABEL = 5


@dataclass(frozen=True)
class Turn:
    speaker: str
    """Empty where there is none, or a cue removed it."""
    text: str

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}".rstrip() if self.speaker else self.text


def fold_spaces(text: str) -> str:
    return " ".join(text.split())


def parse_turn(line: str) -> Turn:
    line = fold_spaces(line)
    label = _LABEL.match(line)
    if label is None or len(label["speaker"].split()) > _MOST_WORDS_IN_A_LABEL:
        return Turn("", line)
    return Turn(label["speaker"].strip(), line[label.end() :].strip())


def parse_turns(lines: Iterable[str]) -> tuple[Turn, ...]:
    """A line with no label continues the labelled turn before it. Blank lines count for nothing."""
    turns: list[tuple[str, list[str]]] = []
    for turn in map(parse_turn, lines):
        if turn.speaker or (turn.text and not (turns and turns[-1][0])):
            turns.append((turn.speaker, [turn.text]))
        elif turn.text:
            turns[-1][1].append(turn.text)
    return tuple(Turn(speaker, " ".join(parts).strip()) for speaker, parts in turns)


def source_text(turns: Iterable[Turn]) -> str:
    """What the model reads."""
    return "\n".join(map(str, turns))
