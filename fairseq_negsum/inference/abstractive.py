"""Summarizes with BART. An input beyond its limit is read in parts, or as the extractor shortens it."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.bart_text import BartText
from fairseq_negsum.inference.engine import Summary
from fairseq_negsum.inference.evidence import Part, Written, part_evidence
from fairseq_negsum.inference.model_folder import BUNDLED
from fairseq_negsum.inference.options import LongInputs, Options
from fairseq_negsum.text.plain_text import plain_text
from fairseq_negsum.text.records import Kind, Record
from fairseq_negsum.text.sentences import real_sentences
from fairseq_negsum.text.turns import Turn, fold_spaces, source_text

if TYPE_CHECKING:
    from fairseq_negsum.inference.extractive import Extractive

logger = logging.getLogger(__name__)

DEFAULT_LONG_INPUTS: LongInputs = "parts"  # The best on QMSum: see docs/results.md.


def load(model: str, hardware: Hardware, fast: bool) -> Abstractive:
    if fast:
        from fairseq_negsum.inference.fast_export import load_fast_bart

        return Abstractive(load_fast_bart(model, hardware), hardware)
    from fairseq_negsum.inference.bart import Bart

    return Abstractive(Bart(model, hardware.for_torch()), hardware)


class Abstractive:
    name, inputs_at_once = "BART", 48
    options: tuple[str, ...] = ("beam", "lenpen", "min_len", "max_len", "no_repeat_ngram_size", "long_inputs")

    def __init__(self, bart: BartText, hardware: Hardware) -> None:
        self.bart, self._hardware = bart, hardware

    @cached_property
    def _extractor(self) -> Extractive:
        from fairseq_negsum.inference import extractive

        return extractive.load(str(BUNDLED), self._hardware)

    def explain(self, record: Record, options: Options) -> Written:
        parts = [part_evidence(self.bart, part, options) for part in self.parts(record, options)]
        text = " ".join(sentence.text for part in parts for sentence in part.sentences)
        return Written(Summary(summary=text, kind=options.kind or record.kind), parts)

    def summarize(self, records: Sequence[Record], options: Options) -> list[Summary]:
        parts = [self.parts(record, options) for record in records]
        texts = iter(self.bart.generate([part.source() for own in parts for part in own], options))
        return [
            Summary(summary=" ".join(filter(None, islice(texts, len(own)))), kind=options.kind or record.kind)
            for record, own in zip(records, parts, strict=True)
        ]

    def parts(self, record: Record, options: Options) -> list[Part]:
        """None for a blank input."""
        kind, room = options.kind or record.kind, self.bart.room
        whole = Part(kind, record.turns if kind == "dialogue" else _sentences(record.text))
        if not any(turn.text for turn in whole.turns):
            return []
        if (length := self.bart.lengths([whole.source()])[0]) <= room:
            return [whole]
        parts, how = self._split(whole), options.long_inputs or DEFAULT_LONG_INPUTS
        done = f"it is summarized in {len(parts)} parts"
        if how == "truncate":
            parts, done = [next(self._packed(whole, room))], "only its beginning is summarized"
        elif how == "extract":
            parts, done = [self._shortened(record, kind)], "BART reads the sentences that the extractor chooses"
        logger.warning(
            "%s: %d tokens are more than BART's %d, so %s (see --long-inputs)", record.place, length, room, done
        )
        return parts

    def _split(self, whole: Part) -> list[Part]:
        """Into parts of about one size, so that the last is no stub."""
        parts = list(self._packed(whole, self.bart.room))
        share = sum(self.bart.lengths([part.source() for part in parts])) // len(parts)
        for room in range(share, self.bart.room, max(1, (self.bart.room - share) // 3)):
            if len(even := list(self._packed(whole, room))) == len(parts):
                return even
        return parts

    def _packed(self, whole: Part, room: int) -> Iterator[Part]:
        turns: list[Turn] = []
        used = 0
        for turn, length in self._fitting(whole.turns, room):
            if turns and used + length > room:
                yield Part(whole.kind, turns)
                turns, used = [], 0
            turns.append(turn)
            used += length
        yield Part(whole.kind, turns)

    def _fitting(self, turns: Sequence[Turn], room: int) -> Iterator[tuple[Turn, int]]:
        """Each turn and its length with a separator. One that is too long is cut at its sentences, or else in half."""
        for turn, length in zip(turns, self.bart.lengths(list(map(str, turns))), strict=True):
            if length < room or len(turn.text) < 2:
                yield turn, length + 1
                continue
            texts = [sentence.text for sentence in _sentences(turn.text)]
            pieces = min(len(texts), length // room + 1)
            if pieces > 1:
                texts = [
                    " ".join(texts[n * len(texts) // pieces : (n + 1) * len(texts) // pieces]) for n in range(pieces)
                ]
            else:
                middle = turn.text.rfind(" ", len(turn.text) // 4, len(turn.text) // 2) + 1 or len(turn.text) // 2
                texts = [turn.text[:middle].rstrip(), turn.text[middle:]]
            yield from self._fitting([Turn(turn.speaker, text) for text in texts], room)

    def _shortened(self, record: Record, kind: Kind) -> Part:
        """As many of the extractor's words as fit."""
        extractor = self._extractor
        scored, words = extractor.score(record, kind), self.bart.room * 3 // 4
        while True:
            chosen = extractor.choose(scored, Options(max_words=words, grammatical=True))
            turns = [Turn(turn.speaker, fold_spaces(turn.text)) for turn in scored.turns(chosen)]
            part = Part(kind, turns if kind == "dialogue" else _sentences(source_text(turns)))
            if words == 1 or self.bart.lengths([part.source()])[0] <= self.bart.room:
                return part
            words = max(1, words * 9 // 10)


def _sentences(text: str) -> list[Turn]:
    return [Turn("", sentence.strip()) for sentence in real_sentences(plain_text(text).text) if sentence.strip()]
