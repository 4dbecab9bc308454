"""Summarizes with the graph extractor."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.pausing import pause
from fairseq_negsum.base.requirements import require_spacy_model
from fairseq_negsum.discourse.annotation import Annotation
from fairseq_negsum.discourse.pipeline import Annotators, Article
from fairseq_negsum.extractor.graph import build_graph
from fairseq_negsum.extractor.prose import with_breaks
from fairseq_negsum.extractor.selection import Selection, select
from fairseq_negsum.extractor.units import Units
from fairseq_negsum.extractor.wording import GAP, one_line
from fairseq_negsum.inference.engine import Explanation, Summary
from fairseq_negsum.inference.extractor_folder import ExtractorModel, read_extractor
from fairseq_negsum.inference.length import cut_at
from fairseq_negsum.text.language import warn_if_foreign
from fairseq_negsum.text.records import Kind, Record
from fairseq_negsum.text.transcript import Transcript
from fairseq_negsum.text.turns import Turn, fold_spaces
from fairseq_negsum.text.words import count_words
from fairseq_negsum.writers.options import Options

logger = logging.getLogger(__name__)

_SLOW = 100_000
_USUAL_WORDS = 1000  # Beyond it, the default length grows with the square root of the input's.
_LEAST_BUDGET = 20
_MIDDLE = (12, 30)  # A sentence's and an EDU's number in the body of a news article.


@dataclass(frozen=True)
class Scored:
    kind: Kind
    annotation: Annotation
    units: Units
    scores: list[float]
    transcript: Transcript | None

    def turns(self, chosen: Sequence[int], whole: bool = False) -> list[tuple[bool, Turn]]:
        """Each sentence, with whether it follows a gap. The first of a speaker's turn has the label."""
        transcript, turns, last = self.transcript, list[tuple[bool, Turn]](), -1
        starts = (spans[0][0] for spans in self.units.passages(chosen, whole))
        for start, (gap, line) in zip(starts, self.units.sentences(chosen, whole), strict=True):
            number = transcript.turn_at(start) if transcript else last
            turns.append((gap, Turn(transcript.turns[number].speaker if transcript and number != last else "", line)))
            last = number
        return turns

    def summary(self, chosen: Sequence[int], whole: bool) -> Summary:
        spans = tuple(span for sentence in self.units.passages(chosen, whole) for span in sentence)
        line = one_line(f"{GAP} " * gap + str(turn) for gap, turn in self.turns(chosen, whole))
        return Summary(summary=line, kind=self.kind, spans=spans)


@dataclass(frozen=True)
class Extracted(Explanation):
    scored: Scored
    chosen: list[int]


def load(model: str, hardware: Hardware, fast: bool = False) -> "Extractive":
    if fast:
        raise NegsumError("--fast does not apply to an extractor")
    require_spacy_model()
    device = hardware.for_torch()
    return Extractive(read_extractor(Path(model)), device)


class Extractive:
    name, inputs_at_once = "an extractor", 1
    options: tuple[str, ...] = ("max_words", "max_edus", "usual_words", "grammatical", "trigram_blocking")

    def __init__(self, model: ExtractorModel, device: torch.device) -> None:
        self._model, self._defaults = model, Options(**model.decoding)
        model.network.to(device)

    def summarize(self, records: Sequence[Record], options: Options) -> Iterator[Summary]:
        return (self.explain(record, options).summary for record in records)

    def explain(self, record: Record, options: Options) -> Extracted:
        warn_if_foreign(record)
        scored = self.score(record, options.kind or record.kind)
        chosen = self.choose(scored, options)
        whole = bool(self._defaults.updated(options).grammatical)
        summary, most = scored.summary(chosen, whole), options.max_words
        if most is None:
            return Extracted(summary, scored, chosen)
        # Speakers' names and dashes count too, and where nothing fits, the best unit has been taken all the same.
        budget = most
        while len(summary.summary.split()) > most:
            used = sum(count_words(scored.units.text[start:end]) for start, end in summary.spans or ())
            if (budget := min(used, budget) - 1) < 1:
                break
            chosen = self.choose(scored, replace(options, max_words=budget))
            summary = scored.summary(chosen, whole)
        return Extracted(_cut(summary, scored.units.text, most), scored, chosen)

    def score(self, record: Record, kind: Kind) -> Scored:
        """Every unit of the input, however long it is."""
        transcript = Transcript.of(record.text, record.turns) if kind == "dialogue" else None
        text, asides = with_breaks(record.text, record.asides) if transcript is None else (transcript.spoken, [])
        model = self._model
        if len(text) > _SLOW:
            logger.info("%s: annotating %s characters, which takes a while", record.place, f"{len(text):,}")
        annotation = Annotators().annotate(Article(replace(record, text=text)))
        if isinstance(annotation, str):
            raise NegsumError(f"{record.place}: {annotation}")
        pause()
        graph = build_graph(text, annotation, model.spec)
        by_sentence = model.network.extractor.settings.sentences_as_units
        if transcript is None:
            units = replace(Units.of(text, graph, by_sentence, model.spec), asides=asides)
        else:  # Its entities are not needed, and finding them tokenizes the text again.
            units = replace(Units.of(text, graph, by_sentence), is_speech=True)
        scores = []
        if units.spans:  # News puts the gist first, and a conversation does not.
            scores = model.logits(graph, _MIDDLE if units.is_speech else None).sigmoid().tolist()
        return Scored(kind, annotation, units, scores, transcript)

    def choose(self, scored: Scored, options: Options) -> list[int]:
        settings = self._defaults.updated(options)
        units, words, usual = options.max_edus, options.max_words, options.usual_words
        if units is None and words is None and usual is None:
            length = count_words(scored.units.text)
            growth = max(1.0, length / _USUAL_WORDS) ** 0.5
            usual = settings.usual_words and round(settings.usual_words * growth)
            if most := settings.max_words or _most_words(settings):
                words = min(round(most * growth), max(length // 2, _LEAST_BUDGET))
            if settings.max_edus is not None or words is None:
                units = round((settings.max_edus or scored.units.usual_count) * growth)
        elif words is None and usual is not None:
            words = _most_words(settings)
        selection = Selection(units, words, settings.trigram_blocking is not False, bool(settings.grammatical), usual)
        return select(scored.units, scored.scores, selection)


def _most_words(settings: Options) -> int:
    """Only a grammatical extract finds its own end."""
    return round((settings.usual_words or 0) * (1.5 if settings.grammatical else 1))


def _cut(summary: Summary, text: str, words: int) -> Summary:
    """For an input of which no clause fits. The speaker's name is left out, to make room for what was said."""
    if len(summary.summary.split()) <= words:
        return summary
    spans = []
    for start, end in summary.spans or ():
        if words > 0:
            spans.append((start, start + cut_at(text[start:end], words)))
            words -= len(text[start:end].split())
    is_whole = tuple(spans) == summary.spans
    line = fold_spaces(" ".join(text[start:end] for start, end in spans))
    return replace(summary, summary=line if is_whole else f"{line}…", spans=tuple(spans))
