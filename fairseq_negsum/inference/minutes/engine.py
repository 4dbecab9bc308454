"""From a transcript to its minutes: choose what to read, take notes, verify them, and choose among them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fairseq_negsum.inference.choice import MEETING_WORDS
from fairseq_negsum.inference.engine import Item, Summary
from fairseq_negsum.inference.evidence import Shown
from fairseq_negsum.inference.minutes import sections, tasks
from fairseq_negsum.inference.minutes.chooser import Chooser, Scores, best_lines
from fairseq_negsum.inference.minutes.cleaning import cleaned
from fairseq_negsum.inference.minutes.notes import BAR, notes
from fairseq_negsum.inference.minutes.substance import substances
from fairseq_negsum.inference.quoting import Point, quoted
from fairseq_negsum.inference.revising import Reviser
from fairseq_negsum.text.language import LANGUAGES, warn_if_foreign
from fairseq_negsum.text.lines import Line, source_lines
from fairseq_negsum.text.records import SECTIONS, Record
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.reading import Reading

_WORDS = 300
_READ_WHOLE, _SHARE = 8000, 0.5  # The writer reads so many words, and this share of those beyond.


class Minutes:
    name, inputs_at_once = "a model for meetings", 1
    options: tuple[str, ...] = ("max_words",)

    def __init__(self, folder: Path, writers: Writers) -> None:
        self.chooser, self.writer = Chooser(folder, writers.hardware), writers.large

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        return (self.explain(record, options).summary for record in records)

    def explain(self, record: Record, options: Options) -> Shown:
        warn_if_foreign(record, LANGUAGES if self.writer.follows_instructions else ("en",))
        kind = options.kind or record.kind
        reading = Reading(record, kind, lines := cleaned(source_lines(record, kind)))
        if not lines:
            return Shown(Summary(summary="", kind=kind, sections={}), record.text, reading.transcript)
        reviser, chances, said = Reviser(reading, BAR), self.chooser(lines), sum(line.words for line in lines)
        worth, words = (
            sum(chances.values(), np.zeros(len(lines))),
            options.max_words or self.chooser.max_words or _WORDS,
        )
        by_line = {name: dict(zip(lines, own.tolist(), strict=True)) for name, own in chances.items()}
        graph_has_a_say = said > MEETING_WORDS and reading.language == "en"
        kept = list(notes(self.to_read(lines, worth), reviser, self.writer))
        if graph_has_a_say:
            found = zip(kept, substances([note.text for note in kept]), strict=True)
            kept = [replace(note, substance=own) for note, own in found]
        if graph_has_a_say and self.writer.follows_instructions:
            kept = tasks.with_tasks(kept, by_line["actions"], reviser, self.writer)
        kept = sections.standing(kept, self.writer)
        listed = sections.items(kept, by_line if graph_has_a_say else None)
        told = sections.overview(kept, listed, dict(zip(lines, worth.tolist(), strict=True)), words)
        points = [Point(note.text, note.evidence) for note in told or kept[-1:]]
        statements = reviser.within(points or list(quoted([lines[int(worth.argmax())]])), words)
        items = {
            name: tuple(
                Item(
                    text=note.text,
                    owner=tasks.owner(note, reading),
                    **reviser.cited.places(sections.cited(note, lines)),
                )
                for note in listed
                if note.kind == name
            )
            for name in SECTIONS
        }
        summary = Summary(
            summary=" ".join(own.text for own in statements),
            kind=kind,
            sections={name: own for name, own in items.items() if own},
            statements=tuple(statements),
        )
        return Shown(summary, record.text, reading.transcript)

    def to_read(self, lines: Sequence[Line], worth: Scores) -> list[Line]:
        said = sum(line.words for line in lines)
        return best_lines(lines, worth, round(min(said, _READ_WHOLE + _SHARE * (said - _READ_WHOLE))))
