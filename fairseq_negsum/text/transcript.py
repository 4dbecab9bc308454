"""Where a dialogue's turns stand in its text."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from fairseq_negsum.text.turns import Span, Turn


@dataclass(frozen=True)
class Transcript:
    spoken: str
    """The input with all but what was said blanked out. It has the same length, so offsets hold for both."""
    turns: Sequence[Turn]
    spans: list[Span]
    """Each turn's, with its label."""

    @classmethod
    def of(cls, text: str, turns: Sequence[Turn]) -> "Transcript":
        """`turns` were parsed from `text`, so their words stand in it in order."""
        parts, spans, done, position = [], [], 0, 0
        for turn in turns:
            label, first = turn.speaker.split(), None
            for number, word in enumerate([*label, *turn.text.split()], -len(label)):
                start = text.index(word, position)
                first, position = start if first is None else first, start + len(word)
                if number >= 0:
                    parts += [(" " if number else "\n") * (start - done), word]
                    done = position
            spans.append((position if first is None else first, position))
        return cls("".join(parts).ljust(len(text)), turns, spans)

    def turn_at(self, offset: int) -> int:
        return bisect(self.spans, offset, key=itemgetter(0)) - 1

    def time_at(self, offset: int) -> str | None:
        turn, (_, end) = self.turns[number := self.turn_at(offset)], self.spans[number]
        return turn.time_at(len(turn.text) - (end - offset))

    def turns_in(self, span: Span) -> range:
        return range(self.turn_at(span[0]), self.turn_at(span[1] - 1) + 1)
