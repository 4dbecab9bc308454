"""Summarizes with an encoder-decoder. An input beyond its limit is read in parts, or as the extractor shortens it."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference import length
from fairseq_negsum.inference.bundles import BUNDLED
from fairseq_negsum.inference.engine import Summary
from fairseq_negsum.inference.evidence import Written, part_evidence
from fairseq_negsum.inference.length import Draft, Fragment
from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.text.records import Record
from fairseq_negsum.text.turns import join_turns, source_text
from fairseq_negsum.writers.options import USUAL_WORDS, LongInputs, Options
from fairseq_negsum.writers.parts import Part, Splitter, sentence_turns
from fairseq_negsum.writers.seq2seq.loading import load_seq2seq
from fairseq_negsum.writers.seq2seq.model import Request, Seq2Seq
from fairseq_negsum.writers.spelling import Spelling

if TYPE_CHECKING:
    from fairseq_negsum.inference.extractive import Extractive

logger = logging.getLogger(__name__)

DEFAULT_LONG_INPUTS: LongInputs = "parts"  # The only one that reads everything.


@dataclass(frozen=True)
class Question:
    """A summary is the answers to one or more of these."""

    prompt: str
    start: str = ""
    """The answer's first words."""


def load(model: str, hardware: Hardware, fast: bool) -> Abstractive:
    return Abstractive(load_seq2seq(model, hardware, fast), hardware)


class Abstractive:
    name, inputs_at_once, names_speakers = "an encoder-decoder", 96, False
    writer: str | None = None
    options: tuple[str, ...] = (
        "max_words",
        "prompt",
        "beam",
        "lenpen",
        "min_len",
        "min_len_factor",
        "max_len",
        "no_repeat_ngram_size",
        "long_inputs",
    )

    def __init__(self, model: Seq2Seq, hardware: Hardware) -> None:
        self.model, self._hardware = model, hardware

    def summarize(self, records: Sequence[Record], options: Options) -> list[Summary]:
        written = zip(records, self._write(records, options), strict=True)
        return [_summary(record, options, own) for record, own in written]

    def explain(self, record: Record, options: Options) -> Written:
        (written,), prompts = self._write([record], options), [question.prompt for question in self.questions(options)]
        parts = [part_evidence(self.model, part, dict(zip(prompts, drafts, strict=True))) for part, drafts in written]
        return Written(_summary(record, options, written), parts, writer=self.writer)

    def questions(self, options: Options) -> Sequence[Question]:
        return [Question(options.prompt or self.model.settings.options.prompt or TEXT)]

    def revised(self, draft: Draft, part: Part) -> Draft:
        return draft

    def reads_whole(self, record: Record, options: Options) -> bool:
        return len(self.model.encode(self._whole(record, options).source())) <= self._room(options)

    def parts(self, record: Record, options: Options) -> list[Part]:
        """None for a blank input."""
        whole, room, encode = self._whole(record, options), self._room(options), self.model.encode
        if not any(turn.text for turn in whole.turns):
            return []
        if (tokens := len(encode(whole.source()))) <= room:
            return [whole]
        how = options.long_inputs or self.model.settings.options.long_inputs or DEFAULT_LONG_INPUTS
        if how == "truncate":
            parts, done = [next(Splitter(whole, encode).packed(room))], "only its beginning is summarized"
        elif how == "extract":
            parts, done = [self._shortened(record, whole, room)], "it reads the sentences that the extractor chooses"
        else:
            parts = Splitter(whole, encode).even_parts(room)
            done = f"it is summarized in {len(parts)} parts"
        logger.warning(
            "%s: %d tokens are more than the model's %d, so %s (see --long-inputs)", record.place, tokens, room, done
        )
        return parts

    def _whole(self, record: Record, options: Options) -> Part:
        kind = options.kind or record.kind
        turns = record.turns if kind == "dialogue" else sentence_turns(record.text)
        return Part(kind, turns, Spelling(turns, self.model.can_spell, self.names_speakers))

    def _room(self, options: Options) -> int:
        return min(self.model.room(question.prompt) for question in self.questions(options))

    def _write(self, records: Sequence[Record], options: Options) -> Iterator[list[tuple[Part, list[Draft]]]]:
        """For each input, each of its parts with the sentences that are kept of each question's answer."""
        parts, questions = [self.parts(record, options) for record in records], self.questions(options)
        answers = self.answers([(part, question) for part in chain(*parts) for question in questions], options)
        for own in parts:
            words = options.max_words or self.model.settings.options.max_words or (USUAL_WORDS if own[1:] else None)
            beams = list(islice(answers, len(own) * len(questions)))
            drafts = length.without_repeats(length.joinable([beam[0] for beam in beams]))
            if words is not None and beams:
                drafts = length.within(drafts, words, [draft[0] for draft in beams[0] if draft])
            each = iter(drafts)
            yield [(part, list(islice(each, len(questions)))) for part in own]

    def answers(self, asked: Sequence[tuple[Part, Question]], options: Options) -> Iterator[list[Draft]]:
        """Each one's beam, best first. Those that the limit cut in their first sentence count only if all were."""
        model, requests = self.model, []
        for part, question in asked:
            source = model.source(question.prompt, part.source())
            search = model.settings.search(options, len(source))
            start = (*model.settings.forced, *model.encode(question.start))[: search.max_len - 1]
            requests.append(Request(source, search, start))
        for (part, _), request, beam in zip(asked, requests, model.generate(requests), strict=True):
            cut = [len(ids) >= request.search.max_len for ids in beam]
            drafts = list(map(length.whole_sentences, map(part.spelling.restore, map(model.decode, beam)), cut))
            if model.settings.expects_more(options, len(request.source)):
                drafts = [length.no_longer_than(draft, len(part.source().split())) for draft in drafts]
            whole = [draft for draft in drafts if not any(isinstance(sentence, Fragment) for sentence in draft)]
            yield [self.revised(draft, part) for draft in whole or drafts or [[]]]

    @cached_property
    def _extractor(self) -> Extractive:
        from fairseq_negsum.inference import extractive

        return extractive.load(str(BUNDLED), self._hardware)

    def _shortened(self, record: Record, whole: Part, room: int) -> Part:
        """As many of the extractor's words as fit."""
        scored, words = self._extractor.score(record, whole.kind), room * 3 // 4
        while True:
            chosen = self._extractor.choose(scored, Options(max_words=words, grammatical=True))
            turns = join_turns(turn for _, turn in scored.turns(chosen, whole=True))
            part = replace(whole, turns=turns if whole.kind == "dialogue" else sentence_turns(source_text(turns)))
            if words == 1 or len(self.model.encode(part.source())) <= room:
                return part
            words = max(1, words * 9 // 10)


def _summary(record: Record, options: Options, written: Sequence[tuple[Part, list[Draft]]]) -> Summary:
    sentences = (sentence for _, drafts in written for draft in drafts for sentence in draft)
    return Summary(summary=" ".join(sentences), kind=options.kind or record.kind)
