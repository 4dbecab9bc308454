"""Summarizes with an instruction model, whose draft is then revised against the source."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from tqdm import tqdm

from fairseq_negsum.base.batching import even_runs
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.checking.asking import WHOLE, Witness
from fairseq_negsum.checking.passages import Passages
from fairseq_negsum.inference.engine import Summary
from fairseq_negsum.inference.evidence import Written, falls, with_falls
from fairseq_negsum.inference.forms import FORMS, NOTES
from fairseq_negsum.inference.quoting import quoted
from fairseq_negsum.inference.revising import Reviser
from fairseq_negsum.text.language import LANGUAGES, warn_if_foreign
from fairseq_negsum.text.records import Record
from fairseq_negsum.text.turns import Turn, fold_spaces
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.reading import Reading, about
from fairseq_negsum.writers.writer import Prompt, Writer

_PART, _LEAST_ROOM = 1200, 500  # Tokens. A long source is read as notes on its parts, and then its last part.
_FEW_CHARACTERS = 40
_TRIED = 16  # The most turns that `explain` drops, since each costs a reading of all that follows.


@dataclass(frozen=True)
class _Job:
    reading: Reading
    prompt: Prompt
    words: int
    bar: float

    @property
    def is_small_talk(self) -> bool:
        """A model would invent a topic, so the few words are quoted."""
        return len(self.prompt.source) < _FEW_CHARACTERS


class Telling:
    name, inputs_at_once = "an instruction model", 96

    def __init__(self, writer: Writer, form_of: Callable[[Record, Options], str]) -> None:
        self.writer, self._form_of = writer, form_of
        self.options = ("max_words", "prompt", *writer.options)

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        return self._summaries([self._job(record, options) for record in records], options)

    def explain(self, record: Record, options: Options) -> Written:
        self.writer.scores([], [])  # A writer that cannot says so, before any work.
        job = self._job(record, options)
        (summary,), reading = self._summaries([job], options), job.reading
        sentences, said = [own.text for own in summary.statements or ()], reading.said(reading.lines)
        if not sentences:
            return Written(summary, [])
        lines = list(Witness(self.writer, reading).lines(summary.summary))
        places, passages = {own.number: place for place, own in enumerate(said)}, Passages(lines)
        likely = [line for own in sentences for line in passages.evidence(own)] + lines[::-1]
        tried = sorted(list(dict.fromkeys(places[line.turn] for line in likely))[:_TRIED])

        def source(without: int | None) -> str:
            return reading.text(line for line in lines if places[line.turn] != without)

        found = list(zip(sentences, falls(self.writer, job.prompt, source, tried, sentences), strict=True))
        return Written(summary, [with_falls([Turn(own.speaker, own.text) for own in said], found)])

    def _job(self, record: Record, options: Options) -> _Job:
        warn_if_foreign(record, LANGUAGES)
        reading, form = Reading(record, options.kind or record.kind), FORMS[self._form_of(record, options)]
        words = options.max_words or form.words
        prompt = about("", *form.asked(reading, words), is_grounded=True)
        prompt = replace(prompt, template=options.prompt, start="") if options.prompt else prompt
        if (room := self.writer.room(prompt)) < _LEAST_ROOM:
            raise NegsumError(f"the prompt leaves {self.writer.name} no room for a text")
        return _Job(reading, replace(prompt, source=self._source(reading, room)), words, form.bar)

    def _summaries(self, jobs: Sequence[_Job], options: Options) -> Iterator[Summary]:
        asked = [job.prompt for job in jobs if not job.is_small_talk]
        replies = self.writer.write(asked, options)
        for job in jobs:
            reviser, lines = Reviser(job.reading, job.bar), job.reading.lines
            if job.is_small_talk:
                statements = reviser.within(list(quoted(lines)), job.words)
            else:
                statements = reviser.revised(next(replies)[0], Witness(self.writer, job.reading).beliefs, job.words)
            text = " ".join(own.text for own in statements)
            yield Summary(summary=text, kind=job.reading.kind, statements=tuple(statements))

    def _source(self, reading: Reading, room: int) -> str:
        """Each round leaves at most half, so the work grows with the length."""
        room, text = min(room, WHOLE), reading.text()
        if self.writer.size(text) <= room:
            return text
        *parts, last = map(
            reading.text, even_runs(reading.lines, Witness(self.writer, reading).size, min(_PART, room // 2))
        )
        while True:
            prompts = [about(part, NOTES, is_grounded=True) for part in parts]
            replies = self.writer.write(prompts, Options())
            shown = tqdm(replies, "taking notes", len(parts), leave=False, unit=" parts", delay=2)
            notes = [fold_spaces(reply.text)[: room // 4] for (reply,) in shown]
            if len(notes) < 2 or sum(map(self.writer.size, notes)) <= room // 2:
                return "\n".join([*(f"(Earlier: {own})" for own in notes), last])
            parts = ["\n".join(own) for own in even_runs(notes, self.writer.size, room // 2)]
