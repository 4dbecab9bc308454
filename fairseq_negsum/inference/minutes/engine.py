"""From a transcript to its minutes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.requirements import require_spacy_model
from fairseq_negsum.inference.engine import Explanation, Item, Summary
from fairseq_negsum.inference.minutes.chooser import OVERVIEW, Chooser
from fairseq_negsum.inference.minutes.cleaning import cleaned
from fairseq_negsum.inference.minutes.overview import overview
from fairseq_negsum.inference.minutes.sections import Point, sections
from fairseq_negsum.inference.minutes.tasks import Tasks
from fairseq_negsum.inference.minutes.writer import Writer
from fairseq_negsum.text.lines import source_lines
from fairseq_negsum.text.records import SECTIONS, Record
from fairseq_negsum.text.transcript import Transcript
from fairseq_negsum.writers.options import USUAL_WORDS, Options


@dataclass(frozen=True)
class Minuted(Explanation):
    text: str
    transcript: Transcript | None


def load(model: str, hardware: Hardware, fast: bool) -> "Minutes":
    require_spacy_model()
    return Minutes(Chooser(Path(model), hardware), Writer(hardware))


class Minutes:
    name, inputs_at_once = "a model for meetings", 1
    options: tuple[str, ...] = ("max_words",)

    def __init__(self, chooser: Chooser, writer: Writer) -> None:
        self.chooser, self.writer = chooser, writer

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        return (self.explain(record, options).summary for record in records)

    def explain(self, record: Record, options: Options) -> Minuted:
        kind = options.kind or record.kind
        text, points = "", list[Point]()
        if lines := cleaned(said := source_lines(record, kind)):
            scores, words = self.chooser(lines), options.max_words or self.chooser.max_words or USUAL_WORDS
            points = sections(lines, scores, Tasks([line.speaker for line in said]), self.writer)
            text = overview(lines, scores[OVERVIEW], [point.text for point in points], self.writer, words)
        transcript = Transcript.of(record.text, record.turns) if kind == "dialogue" else None
        items = {name: tuple(_item(p, transcript) for p in points if p.section == name) for name in SECTIONS}
        found = {name: own for name, own in items.items() if own}
        return Minuted(Summary(summary=text, kind=kind, sections=found), record.text, transcript)


def _item(point: Point, transcript: Transcript | None) -> Item:
    spans = tuple(line.span for line in point.evidence)
    turns = sorted({turn for span in spans for turn in transcript.turns_in(span)}) if transcript else []
    times = dict.fromkeys(time for start, _ in spans if transcript and (time := transcript.time_at(start)))
    return Item(text=point.text, owner=point.owner, evidence=spans, turns=tuple(turns), times=tuple(times))
