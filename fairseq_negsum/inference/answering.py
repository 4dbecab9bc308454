"""Answers a question about a conversation, with its turns, or says that it holds no answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairseq_negsum.checking.asking import beliefs
from fairseq_negsum.checking.searching import Search
from fairseq_negsum.inference.choice import is_speech
from fairseq_negsum.inference.engine import Explanation, Summary
from fairseq_negsum.inference.evidence import Shown
from fairseq_negsum.inference.minutes.cleaning import cleaned
from fairseq_negsum.inference.revising import Reviser
from fairseq_negsum.text.lines import Line, source_lines
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.reading import Reading, about
from fairseq_negsum.writers.writer import Writer

NO_ANSWER = "The source does not say."
_WHOLE, _READ = 900, 500  # Words. Of a longer source, it reads the stretches that bear most on the question.
_NEAR = 60  # Words on either side, over which a line's score is spread.
_IS_THERE = "Does the conversation above hold an answer to the following? Answer Yes or No.\n"
_REQUEST = (
    "Answer the following from the conversation alone, in its language, in one to three plain sentences. Keep close "
    "to the speakers' own words. Where something changed later, give how it ended.\n"
)
_WORDS, _BAR = 80, 0.0


class Answering:
    name, inputs_at_once = "--ask", 1

    def __init__(self, writer: Writer) -> None:
        self.writer, self.options = writer, ("ask", "max_words", *writer.options)

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        return (self.explain(record, options).summary for record in records)

    def explain(self, record: Record, options: Options) -> Explanation:
        kind, question, writer = options.kind or record.kind, " ".join((options.ask or "").split()), self.writer
        reading = Reading(record, kind, cleaned(source_lines(record, kind)) if is_speech(record) else None)
        part = reading.only(bearing_on(question, reading.lines, writer.room(about("", _REQUEST + question)) // 2))
        statements = []
        if part.lines and self.is_answered(part.text(), question) >= _BAR:
            ((reply, *_),) = writer.write([about(part.text(), _REQUEST + question, is_grounded=True)], options)
            reviser = Reviser(part)
            points = reviser.points(reply, lambda said: beliefs(writer, part.text(), said))
            statements = reviser.within([own for own in points if own.lines], options.max_words or _WORDS)
        summary = Summary(
            summary=" ".join(own.text for own in statements) or NO_ANSWER,
            kind=kind,
            statements=tuple(statements),
            evidence=tuple(sorted({span for own in statements for span in own.evidence})),
        )
        return Shown(summary, record.text, reading.transcript)

    def is_answered(self, source: str, question: str) -> float:
        yes, no = next(self.writer.weigh([about(source, _IS_THERE + question)], ("Yes", "No")))
        return yes - no


def bearing_on(question: str, lines: Sequence[Line], most: int) -> list[Line]:
    """A matter is talked of for a while, so a line counts with those around it."""
    sizes = np.array([line.words + 1 for line in lines])
    if sizes.sum() <= min(_WHOLE, most):
        return list(lines)
    search = Search(lines)
    scores = search.relevance(question)
    words = np.repeat(scores, sizes)
    spread = np.convolve(words, np.bartlett(2 * _NEAR + 1))[_NEAR:-_NEAR][np.cumsum(sizes) - 1 - sizes // 2]
    order = np.argsort(-spread, kind="stable")
    return [lines[number] for number in sorted(order[np.cumsum(sizes[order]) <= min(_READ, most)])]
