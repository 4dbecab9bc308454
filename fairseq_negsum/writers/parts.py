"""An input as the parts that a model can read at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from fairseq_negsum.text.plain_text import plain_text
from fairseq_negsum.text.records import Kind
from fairseq_negsum.text.turns import Turn, source_text
from fairseq_negsum.writers.spelling import Spelling


@dataclass(frozen=True)
class Part:
    """Turns, or an article's sentences as turns with no speaker."""

    kind: Kind
    turns: Sequence[Turn]
    spelling: Spelling

    def source(self, without: int | None = None) -> str:
        """As the model reads it."""
        turns = [self.spelling.turn(turn) for number, turn in enumerate(self.turns) if number != without]
        return source_text(turns) if self.kind == "dialogue" else " ".join(turn.text for turn in turns)


def sentence_turns(text: str) -> list[Turn]:
    plain = plain_text(text)
    return [Turn("", plain.text[start:end]) for start, end in plain.sentences()]


class Splitter:
    def __init__(self, whole: Part, size: Callable[[str], int]) -> None:
        self._whole, self._size = whole, size

    def even_parts(self, room: int) -> list[Part]:
        """Of about one size, so that the last is no stub."""
        parts = list(self.packed(room))
        share = sum(self._size(part.source()) for part in parts) // len(parts)
        for less in range(share, room, max(1, (room - share) // 3)):
            if len(even := list(self.packed(less))) == len(parts):
                return even
        return parts

    def packed(self, room: int) -> Iterator[Part]:
        turns: list[Turn] = []
        used = 0
        for turn, length in self._fitting(self._whole.turns, room):
            if turns and used + length > room:
                yield replace(self._whole, turns=turns)
                turns, used = [], 0
            turns.append(turn)
            used += length
        yield replace(self._whole, turns=turns)

    def _fitting(self, turns: Sequence[Turn], room: int) -> Iterator[tuple[Turn, int]]:
        """Each turn and its length with a separator. One that is too long is cut at its sentences, or else in half."""
        for turn in turns:
            length = self._size(str(self._whole.spelling.turn(turn)))
            if length < room or len(turn.text) < 2:
                yield turn, length + 1
                continue
            texts = [sentence.text for sentence in sentence_turns(turn.text)]
            pieces = min(len(texts), length // room + 1)
            if pieces > 1:
                texts = [
                    " ".join(texts[n * len(texts) // pieces : (n + 1) * len(texts) // pieces]) for n in range(pieces)
                ]
            else:
                middle = turn.text.rfind(" ", len(turn.text) // 4, len(turn.text) // 2) + 1 or len(turn.text) // 2
                texts = [turn.text[:middle].rstrip(), turn.text[middle:]]
            yield from self._fitting([Turn(turn.speaker, text) for text in texts], room)
