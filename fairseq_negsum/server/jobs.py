"""One text of a request, and how much work it is."""

import re
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property

from fairseq_negsum.outputs.results import Result
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.options import Options

_PIECE = re.compile(r"[A-Za-z]{1,10}|\d{1,3}|\S")  # Text without blanks is as much work as any.
_SENTENCE_END = re.compile(r"[.!?\n]+")
_ANSWER = 50  # What writing an answer costs, in words read.
_PASSAGE, _SENTENCE = 300, 40  # The checker reads a passage for each sentence, and cuts a long sentence.


@dataclass(frozen=True, eq=False)
class Job:
    record: Record
    options: Options
    is_check: bool = False
    """Of the record's summary."""
    done: Future[Result] = field(default_factory=Future)
    """It is never marked as running, so that it can be cancelled to the last."""

    @cached_property
    def work(self) -> int:
        """In words and signs that a model reads, which needs no model to count."""
        source = len(_PIECE.findall(self.record.text))
        if not self.is_check:
            return source + _ANSWER
        sizes = (len(_PIECE.findall(own)) for own in _SENTENCE_END.split(self.record.summary or ""))
        return source + sum(-(-size // _SENTENCE) for size in sizes) * (min(source, _PASSAGE) + _ANSWER)
