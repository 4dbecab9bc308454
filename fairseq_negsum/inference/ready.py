"""The ready models as questions to an encoder-decoder. docs/results.md has their scores."""

from collections.abc import Sequence
from dataclasses import replace

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.abstractive import Abstractive
from fairseq_negsum.inference.citing import Citations
from fairseq_negsum.inference.engine import Summary
from fairseq_negsum.inference.length import Draft
from fairseq_negsum.inference.small_talk import without_inventions
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.parts import Part
from fairseq_negsum.writers.writer import Prompt, Writer

# The second answer also says how it stands. A third question, for the outcome, invents happy endings.
_OF_A_TICKET = (
    Prompt("Dialogue: {text}\nWhat is the customer complaining about or asking for?", start="The customer"),
    Prompt("Dialogue: {text}\nWhat did the agent tell the customer in the end?", start="The agent"),
)


class Guarded(Abstractive):
    """Mends an error that is known of the published models."""

    def revised(self, draft: Draft, part: Part) -> Draft:
        return [kept for own in draft for kept in without_inventions(own, part.turns)]


class Ready(Guarded):
    names_speakers = True

    def __init__(self, name: str, writer: Writer, hardware: Hardware) -> None:
        super().__init__(writer, hardware)
        self.name, self._is_ticket = f"the model {name}", name == "ticket"

    def questions(self, options: Options) -> Sequence[Prompt]:
        return _OF_A_TICKET if self._is_ticket and options.prompt is None else super().questions(options)

    def summary(self, record: Record, options: Options, written: Sequence[tuple[Part, list[Draft]]]) -> Summary:
        summary = super().summary(record, options, written)
        cited = Citations(record, summary.kind)
        sentences = (sentence for _, drafts in written for draft in drafts for sentence in draft)
        return replace(summary, statements=tuple(cited.statement(own, cited.evidence(own)) for own in sentences))
