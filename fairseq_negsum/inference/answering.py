"""Answers a question about a conversation, with its turns, or says that it holds no answer."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np

from fairseq_negsum.base.workers import chunked
from fairseq_negsum.checking.asking import beliefs
from fairseq_negsum.checking.searching import Search
from fairseq_negsum.inference.choice import is_speech
from fairseq_negsum.inference.engine import Summary
from fairseq_negsum.inference.evidence import Shown
from fairseq_negsum.inference.minutes.cleaning import cleaned
from fairseq_negsum.inference.revising import Reviser
from fairseq_negsum.text.lines import Line, source_lines
from fairseq_negsum.text.records import Record
from fairseq_negsum.text.turns import fold_spaces
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.reading import Reading, about
from fairseq_negsum.writers.writer import Writer

NO_ANSWER = "The source does not say."
_WHOLE, _READ = 900, 600  # Words. Of a longer source, it reads the stretches that bear most on the question.
_SPREADS = ((500, 0.8), (30, 0.2))  # For a discussion and for a remark: the words on either side, and its share.
_IS_THERE = 'A reader wants to know: "{}"\n\nDoes the conversation talk about this matter? Answer Yes or No.'
_REQUEST = (
    "Answer the following from the conversation alone, in its language, in one to three plain sentences. Keep close "
    "to the speakers' own words. Where something changed later, give how it ended.\n"
)
_WORDS = 80
_BAR, _BAR_IF_SEARCHED = -4.3, -1.2  # The writer is slow to say Yes, but less so to a passage picked to fit.


class Answering:
    name, inputs_at_once = "--ask", 8  # So many passages stay in a writer's memory between its two questions.

    def __init__(self, writer: Writer) -> None:
        self.writer, self.options = writer, ("ask", "max_words", *writer.options)

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        for own in chunked(records, self.inputs_at_once):
            yield from self.answers([(record, options.ask or "") for record in own], options)

    def explain(self, record: Record, options: Options) -> Shown:
        (summary,) = self.summarize([record], options)
        return Shown(summary, record.text, Reading(record, summary.kind).transcript)

    def answers(self, asked: Sequence[tuple[Record, str]], options: Options) -> Iterator[Summary]:
        parts = [(self.passage(record, question, options), fold_spaces(question)) for record, question in asked]
        texts = [part.text() for part, _ in parts]
        held = [self.holds(part, text, question) for (part, question), text in zip(parts, texts, strict=True)]
        prompts = [about(text, _REQUEST + own, is_grounded=True) for (_, own), text in zip(parts, texts, strict=True)]
        replies = self.writer.write(list(compress(prompts, held)), options)
        for (part, _), text, is_held in zip(parts, texts, held, strict=True):
            reviser = Reviser(part)
            points = reviser.points(next(replies)[0], partial(beliefs, self.writer, text)) if is_held else []
            statements = reviser.within([own for own in points if own.lines], options.max_words or _WORDS)
            yield Summary(
                summary=" ".join(own.text for own in statements) or NO_ANSWER,
                kind=part.kind,
                statements=tuple(statements),
                evidence=tuple(sorted({span for own in statements for span in own.evidence})),
            )

    def passage(self, record: Record, question: str, options: Options) -> Reading:
        kind, room = options.kind or record.kind, self.writer.room(about("", _REQUEST + question))
        reading = Reading(record, kind, cleaned(source_lines(record, kind)) if is_speech(record) else None)
        return reading.only(bearing_on(question, reading.lines, room // 2))

    def holds(self, part: Reading, text: str, question: str) -> bool:
        """Whether there is an answer."""
        if not part.lines:
            return False
        yes, no = next(self.writer.weigh([about(text, _IS_THERE.format(question))], ("Yes", "No")))
        return yes - no >= (_BAR_IF_SEARCHED if len(part.record.text.split()) > _WHOLE else _BAR)


def bearing_on(question: str, lines: Sequence[Line], most: int) -> list[Line]:
    """A matter is talked of for a while, so a line counts with those around it."""
    sizes = np.array([line.words + 1 for line in lines])
    if sizes.sum() <= min(_WHOLE, most):
        return list(lines)
    words, chosen = np.repeat(Search(lines).relevance(question), sizes), set[int]()
    for near, share in _SPREADS:
        spread = np.convolve(words, np.bartlett(2 * near + 1))[near:-near][np.cumsum(sizes) - 1 - sizes // 2]
        order = np.argsort(-spread, kind="stable")
        chosen.update(order[np.cumsum(sizes[order]) <= share * min(_READ, most)].tolist())
    return [lines[number] for number in sorted(chosen)]
