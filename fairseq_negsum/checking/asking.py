"""Asks an instruction model whether a statement is true of what it has read."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

from fairseq_negsum.checking.searching import Search
from fairseq_negsum.text.lines import LONGEST, Line
from fairseq_negsum.writers.reading import Reading, about
from fairseq_negsum.writers.writer import Writer

_QUESTION = (
    "Is this statement true, going by the whole conversation to its end? Check who said or did each thing, and "
    "whether it was done or only suggested. Answer Yes or No.\nStatement: "
)


def beliefs(writer: Writer, source: str, statements: Sequence[str]) -> Iterator[float]:
    """Its log-odds of Yes. It reads the source and the question once for all of them."""
    prompts = [about(source, _QUESTION, subject=own) for own in statements]
    return (yes - no for yes, no in writer.weigh(prompts, ("Yes", "No")))


WHOLE, _PASSAGE = 3000, 600
"""Tokens. A longer source is read only where it bears on a statement."""


class Witness:
    """An instruction model that has one source before it."""

    def __init__(self, writer: Writer, reading: Reading, search: Search | None = None) -> None:
        """`search` is over the reading's lines, where the caller has one."""
        self._writer, self._reading = writer, reading
        if search is not None:
            self.search = search
        room = min(WHOLE, writer.room(about("", _QUESTION)) - LONGEST // 2)
        self._fits, self._passage = writer.size(reading.text()[: 20 * WHOLE]) <= room, min(_PASSAGE, room)

    def beliefs(self, statements: Sequence[str]) -> Iterator[float]:
        for lines, own in groupby(statements, self.lines):
            yield from beliefs(self._writer, self._reading.text(lines), list(own))

    def lines(self, statement: str) -> Sequence[Line]:
        return self._reading.lines if self._fits else self.search.passage(statement, self._passage, self.size)

    def size(self, line: Line) -> int:
        return self._writer.size(f"{line.speaker}: {line.text}")

    @cached_property
    def search(self) -> Search:
        return Search(self._reading.lines)
