"""Summarizes with the graph extractor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import torch

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import require_spacy_model
from fairseq_negsum.discourse.annotation import Annotation
from fairseq_negsum.discourse.pipeline import Annotators, Article
from fairseq_negsum.extractor.graph import build_graph
from fairseq_negsum.extractor.graph_batch import batch_graphs
from fairseq_negsum.extractor.selection import Selection, Units, one_line
from fairseq_negsum.inference.engine import Explanation, Summary
from fairseq_negsum.inference.extractor_folder import ExtractorModel, read_extractor
from fairseq_negsum.inference.options import Options
from fairseq_negsum.inference.transcript import Transcript
from fairseq_negsum.text.records import Kind, Record
from fairseq_negsum.text.turns import Turn
from fairseq_negsum.text.words import count_words

_USUAL_WORDS = 1000  # Beyond it, the default length grows with the square root of the input's.
_LEAST_BUDGET = 20
_MIDDLE = torch.tensor([12, 30])  # A sentence's and an EDU's number in the body of a news article.


@dataclass(frozen=True)
class Scored:
    kind: Kind
    annotation: Annotation
    units: Units
    scores: list[float]
    transcript: Transcript | None

    def turns(self, chosen: Sequence[int]) -> list[Turn]:
        """The chosen units, under their speakers. An article is one turn with no speaker."""
        transcript, turns = self.transcript, []
        for turn, units in groupby(chosen, lambda n: transcript.turn_at(self.units.spans[n][0]) if transcript else 0):
            turns.append(Turn(transcript.turns[turn].speaker if transcript else "", self.units.extract(units)))
        return turns


@dataclass(frozen=True)
class Extracted(Explanation):
    scored: Scored
    chosen: list[int]


def load(model: str, hardware: Hardware, fast: bool = False) -> "Extractive":
    if fast:
        raise NegsumError("--fast applies to a BART only. Name one with --model")
    require_spacy_model()
    device = hardware.for_torch()
    return Extractive(read_extractor(Path(model)), device)


class Extractive:
    name, inputs_at_once = "an extractor", 1
    options: tuple[str, ...] = ("max_words", "max_edus", "grammatical", "trigram_blocking")

    def __init__(self, model: ExtractorModel, device: torch.device) -> None:
        self._model, self._device = model, device
        self._defaults = Options(**model.decoding)
        model.network.to(device)

    def summarize(self, records: Sequence[Record], options: Options) -> list[Summary]:
        return [self.explain(record, options).summary for record in records]

    def explain(self, record: Record, options: Options) -> Extracted:
        scored = self.score(record, options.kind or record.kind)
        chosen = self.choose(scored, options)
        spans = tuple(span for sentence in scored.units.passages(chosen) for span in sentence)
        line = one_line(map(str, scored.turns(chosen))) if scored.transcript else scored.units.extract(chosen)
        return Extracted(Summary(summary=line, kind=scored.kind, spans=spans), scored, chosen)

    @torch.inference_mode()
    def score(self, record: Record, kind: Kind) -> Scored:
        """Every unit of the input, however long it is."""
        transcript = Transcript.of(record.text, record.turns) if kind == "dialogue" else None
        text, model = record.text if transcript is None else transcript.spoken, self._model
        annotation = Annotators().annotate(Article(replace(record, text=text)))
        if isinstance(annotation, str):
            raise NegsumError(f"{record.place}: {annotation}")
        graph = build_graph(text, annotation, model.spec)
        units, scores = Units.of(text, graph, model.network.extractor.settings.sentences_as_units), []
        if units.spans:
            tokens, batch = torch.from_numpy(graph.tokens).to(self._device), batch_graphs([graph])
            if transcript is not None:  # News puts the gist first, and a conversation does not.
                batch["sentence_places"][:, 1:3], batch["edu_places"][:, 1:3] = _MIDDLE[0], _MIDDLE
            moved = {name: x.to(self._device) if isinstance(x, torch.Tensor) else x for name, x in batch.items()}
            scores = model.network(tokens[None], tokens.new_tensor([len(tokens)]), moved).sigmoid().tolist()
        return Scored(kind, annotation, units, scores, transcript)

    def choose(self, scored: Scored, options: Options) -> list[int]:
        settings = Options(**self._defaults.given() | options.given())
        units, words = options.max_edus, options.max_words
        if units is None and words is None:
            length = count_words(scored.units.text)
            growth = max(1.0, length / _USUAL_WORDS) ** 0.5
            if settings.max_words is not None:
                words = min(round(settings.max_words * growth), max(length // 2, _LEAST_BUDGET))
            if settings.max_edus is not None or words is None:
                units = round((settings.max_edus or scored.units.usual_count) * growth)
        selection = Selection(units, words, settings.trigram_blocking is not False, bool(settings.grammatical))
        return scored.units.select(scored.scores, selection)
