"""An encoder-decoder that learnt from the writer. Its drafts are revised too, by their words, which takes no model."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.checking.passages import terms
from fairseq_negsum.inference import adapted
from fairseq_negsum.inference.abstractive import Abstractive
from fairseq_negsum.inference.choice import is_ticket
from fairseq_negsum.inference.engine import Engine, Summary
from fairseq_negsum.inference.evidence import Shown
from fairseq_negsum.inference.forms import FORMS
from fairseq_negsum.inference.revising import Reviser
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.reading import Reading
from fairseq_negsum.writers.writer import Reply

_BORNE_OUT = 0.6  # The share of a sentence's words of substance that its turns must hold.


def load(model: str, hardware: Hardware, fast: bool) -> Engine:
    return Taught(adapted.load(model, hardware, fast))


class Taught:
    def __init__(self, drafting: Abstractive) -> None:
        self._drafting = drafting
        self.name, self.options, self.inputs_at_once = drafting.name, drafting.options, drafting.inputs_at_once

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        """A draft is not cut, since revising knows better what can go."""
        drafts = self._drafting.summarize(records, replace(options, max_words=sys.maxsize))
        most = options.max_words or self._drafting.writer.defaults.max_words
        for record, draft in zip(records, drafts, strict=True):
            words = most or FORMS["ticket" if is_ticket(record) else "thread"].words
            yield revised(draft.summary, Reading(record, draft.kind), words)

    def explain(self, record: Record, options: Options) -> Shown:
        (summary,) = self.summarize([record], options)
        return Shown(summary, record.text, Reading(record, summary.kind).transcript)


def revised(draft: str, reading: Reading, words: int) -> Summary:
    """A quotation is never believed, and so gives way to the words that were really said."""
    reviser = Reviser(reading)

    def belief(sentence: str) -> float:
        matter, said = reviser.substance(sentence), terms(reading.text(reviser.cited.evidence(sentence)))
        return -math.inf if '"' in sentence or len(matter & said) < _BORNE_OUT * len(matter) else math.inf

    statements = reviser.revised(Reply(draft), lambda said: map(belief, said), words, filled=FORMS["ticket"].words)
    return Summary(summary=" ".join(own.text for own in statements), kind=reading.kind, statements=tuple(statements))
