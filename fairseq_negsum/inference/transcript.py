"""A dialogue as the extractor reads it."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from fairseq_negsum.text.turns import Turn


@dataclass(frozen=True)
class Transcript:
    spoken: str
    """The input with all but what was said blanked out. It has the same length, so offsets hold for both."""
    turns: Sequence[Turn]
    starts: list[int]

    @classmethod
    def of(cls, text: str, turns: Sequence[Turn]) -> "Transcript":
        """`turns` were parsed from `text`, so their words stand in it in order."""
        parts, starts, done, position = [], [], 0, 0
        for turn in turns:
            for word in turn.speaker.split():
                position = text.index(word, position) + len(word)
            starts.append(position)
            for number, word in enumerate(turn.text.split()):
                start = text.index(word, position)
                parts += [(" " if number else "\n") * (start - done), word]
                position = done = start + len(word)
        return cls("".join(parts).ljust(len(text)), turns, starts)

    def turn_at(self, offset: int) -> int:
        return bisect(self.starts, offset) - 1
