"""Summarizes with an encoder-decoder. An input beyond its limit is read in parts, or as the extractor shortens it."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference import length
from fairseq_negsum.inference.bundles import BUNDLED
from fairseq_negsum.inference.engine import Summary
from fairseq_negsum.inference.evidence import Written, part_evidence
from fairseq_negsum.inference.length import Draft, Fragment
from fairseq_negsum.text.language import warn_if_foreign
from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.text.records import Record
from fairseq_negsum.text.turns import join_turns, source_text
from fairseq_negsum.writers.options import USUAL_WORDS, LongInputs, Options
from fairseq_negsum.writers.parts import Part, Splitter, sentence_turns
from fairseq_negsum.writers.seq2seq.loading import load_seq2seq
from fairseq_negsum.writers.seq2seq.writer import EncoderDecoder
from fairseq_negsum.writers.spelling import Spelling
from fairseq_negsum.writers.writer import Prompt, Writer

if TYPE_CHECKING:
    from fairseq_negsum.inference.extractive import Extractive

logger = logging.getLogger(__name__)

DEFAULT_LONG_INPUTS: LongInputs = "parts"  # The only one that reads everything.


def load(model: str, hardware: Hardware, fast: bool) -> Abstractive:
    return Abstractive(EncoderDecoder(model, load_seq2seq(model, hardware, fast)), hardware)


class Abstractive:
    name, inputs_at_once, names_speakers = "an encoder-decoder", 96, False
    own_options = ("max_words", "prompt", "long_inputs")

    def __init__(self, writer: Writer, hardware: Hardware) -> None:
        self.writer, self._hardware = writer, hardware
        self.options = (*self.own_options, *writer.options)

    def summarize(self, records: Sequence[Record], options: Options) -> list[Summary]:
        written = zip(records, self._write(records, options), strict=True)
        return [self.summary(record, options, own) for record, own in written]

    def explain(self, record: Record, options: Options) -> Written:
        (written,), prompts = self._write([record], options), self.questions(options)
        parts = [part_evidence(self.writer, part, dict(zip(prompts, drafts, strict=True))) for part, drafts in written]
        return Written(self.summary(record, options, written), parts, writer=self.writer.name)

    def questions(self, options: Options) -> Sequence[Prompt]:
        """A summary is the answers to one or more of these."""
        return [Prompt(options.prompt or self.writer.defaults.prompt or TEXT)]

    def summary(self, record: Record, options: Options, written: Sequence[tuple[Part, list[Draft]]]) -> Summary:
        sentences = (sentence for _, drafts in written for draft in drafts for sentence in draft)
        return Summary(summary=" ".join(sentences), kind=options.kind or record.kind)

    def revised(self, draft: Draft, part: Part) -> Draft:
        return draft

    def reads_whole(self, record: Record, options: Options) -> bool:
        return self.writer.size(self._whole(record, options).source()) <= self._room(options)

    def parts(self, record: Record, options: Options) -> list[Part]:
        """None for a blank input."""
        warn_if_foreign(record)
        whole, room, size = self._whole(record, options), self._room(options), self.writer.size
        if not any(turn.text for turn in whole.turns):
            return []
        if (tokens := size(whole.source())) <= room:
            return [whole]
        how = options.long_inputs or self.writer.defaults.long_inputs or DEFAULT_LONG_INPUTS
        if how == "truncate":
            parts, done = [next(Splitter(whole, size).packed(room))], "only its beginning is summarized"
        elif how == "extract":
            parts, done = [self._shortened(record, whole, room)], "it reads the sentences that the extractor chooses"
        else:
            parts = Splitter(whole, size).even_parts(room)
            done = f"it is summarized in {len(parts)} parts"
        logger.warning(
            "%s: %d tokens are more than the model's %d, so %s (see --long-inputs)", record.place, tokens, room, done
        )
        return parts

    def _whole(self, record: Record, options: Options) -> Part:
        kind = options.kind or record.kind
        turns = record.turns if kind == "dialogue" else sentence_turns(record.text)
        return Part(kind, turns, Spelling(turns, self.writer.can_spell, self.names_speakers))

    def _room(self, options: Options) -> int:
        return min(map(self.writer.room, self.questions(options)))

    def _write(self, records: Sequence[Record], options: Options) -> Iterator[list[tuple[Part, list[Draft]]]]:
        """For each input, each of its parts with the sentences that are kept of each question's answer."""
        parts, questions = [self.parts(record, options) for record in records], self.questions(options)
        answers = self.answers([(part, question) for part in chain(*parts) for question in questions], options)
        for own in parts:
            words = options.max_words or self.writer.defaults.max_words or (USUAL_WORDS if own[1:] else None)
            beams = list(islice(answers, len(own) * len(questions)))
            drafts = length.without_repeats(length.joinable([beam[0] for beam in beams]))
            if words is not None and beams:
                drafts = length.within(drafts, words, [draft[0] for draft in beams[0] if draft])
            each = iter(drafts)
            yield [(part, list(islice(each, len(questions)))) for part in own]

    def answers(self, asked: Sequence[tuple[Part, Prompt]], options: Options) -> Iterator[list[Draft]]:
        """Each one's beam, best first. Those that the limit cut in their first sentence count only if all were."""
        prompts = [replace(question, source=part.source()) for part, question in asked]
        for (part, _), prompt, beam in zip(asked, prompts, self.writer.write(prompts, options), strict=True):
            drafts = [length.whole_sentences(part.spelling.restore(own.text), own.was_cut) for own in beam]
            if any(own.is_padded for own in beam):
                drafts = [length.no_longer_than(draft, len(prompt.source.split())) for draft in drafts]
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
            if words == 1 or self.writer.size(part.source()) <= room:
                return part
            words = max(1, words * 9 // 10)
