"""From the signals to scores, verdicts and reasons. docs/results.md says how the weights were chosen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from fairseq_negsum.base.errors import ModelError, NegsumError
from fairseq_negsum.checking.asking import Witness, beliefs
from fairseq_negsum.checking.claims import claims, is_verbatim
from fairseq_negsum.checking.details import Details
from fairseq_negsum.checking.passages import Passages
from fairseq_negsum.checking.pronouns import with_names
from fairseq_negsum.checking.results import THRESHOLD, Check, CheckedSentence, check_model
from fairseq_negsum.checking.searching import Search
from fairseq_negsum.checking.signals import Signals, Source
from fairseq_negsum.cues import CueOptions
from fairseq_negsum.cues.ending_drop import EndingDrop
from fairseq_negsum.text.language import LANGUAGES, warn_if_foreign
from fairseq_negsum.text.lines import LONGEST, Line, as_turns, source_lines
from fairseq_negsum.text.records import Kind, Record
from fairseq_negsum.text.turns import Dialogue, Turn, source_text
from fairseq_negsum.text.words import EMOJI, count_words, is_negated
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.published import shared_model
from fairseq_negsum.writers.reading import Reading
from fairseq_negsum.writers.seq2seq.fast import Fast


@dataclass(frozen=True)
class Weights:
    bias: float
    verdict: float = 0.0
    swap: float = 0.0
    belief: float = 0.0
    missing: float = 3.0

    def score(self, signals: Signals) -> float:
        doubt = self.swap * math.log1p(signals.swap) + self.missing * bool(signals.missing)
        trust = self.bias + self.verdict * signals.verdict + self.belief * signals.belief
        return (1 + math.tanh((trust - doubt) / 2)) / 2


WEIGHTS = {
    "both": Weights(-0.6, verdict=0.4, swap=0.6, belief=0.42),
    "writer": Weights(-0.6, belief=0.6),
    "chat": Weights(0.0, verdict=0.6, swap=0.9),
    "chat-small": Weights(0.5, verdict=0.5, swap=1.4),
}
_IN_A_LONG_SOURCE = Weights(1.0, belief=0.6)  # The writer reads only a passage, which may lack half of a true sentence.
_FLANS_WORDS, _LONG = 450, 2000
_CLEAR, _EARLY = 3.0, 200  # In nats, and in tokens.


class Checker:
    def __init__(self, name: str | None, writers: Writers) -> None:
        """With no name, it takes what `writers` offers, and beside an endpoint downloads no Flan-T5."""
        self._name, self._writers = check_model(name), writers

    @cached_property
    def name(self) -> str:
        if self._name in ("chat", "chat-small"):
            return self._name
        if not self._writers.follow_instructions and self._name:
            raise ModelError(f"the checker {self._name!r} needs an instruction model as the writer. Or take 'chat'")
        if not self._writers.follow_instructions:
            return "chat"
        return self._name or ("writer" if self._writers.endpoint else "both")

    @cached_property
    def _flan(self) -> Fast:
        try:
            return shared_model("chat" if self.name == "both" else self.name, self._writers.hardware)
        except NegsumError as error:
            raise ModelError(str(error)) from error

    def __call__(self, record: Record, summary: str, kind: Kind | None = None) -> Check:
        """To say nothing is right only of a blank source."""
        reading = Reading(record, kind or record.kind)
        sentences = list(claims(summary, reading.speakers))
        if not reading.lines or not sentences:
            blank = partial(CheckedSentence, score=0.0, supported=False, reason="the source is blank", evidence=())
            score = float(not sentences and not record.text.strip())
            return Check(score=score, sentences=tuple(blank(text=own) for own in sentences))
        weights, passages, checked = self.weights(reading), Search(reading.lines), list[CheckedSentence]()
        asked = [own for own in dict.fromkeys(sentences) if not is_verbatim(own, reading.lines)]
        found = dict(zip(asked, self.signals(reading, asked, passages), strict=True)) if asked else {}
        for text in sentences:
            score, evidence = round(weights.score(found[text]), 4) if text in found else 1.0, passages.evidence(text)
            reason = None if score >= THRESHOLD else self._reason(text, found[text], reading, evidence)
            spans = tuple(line.span for line in evidence)
            checked.append(CheckedSentence(text=text, score=score, supported=not reason, reason=reason, evidence=spans))
        return Check(score=min(own.score for own in checked), sentences=tuple(checked))

    def weights(self, reading: Reading) -> Weights:
        """Flan-T5 has no say where it cannot read, or only a part, and so may miss the turn that undoes a sentence."""
        text, words = reading.record.text, count_words(reading.record.text)
        if words > _LONG and WEIGHTS[self.name].belief:
            return _IN_A_LONG_SOURCE
        is_unreadable = reading.language != "en" or words > _FLANS_WORDS or EMOJI.search(text)
        return WEIGHTS["writer" if self.name == "both" and is_unreadable else self.name]

    def signals(self, reading: Reading, sentences: Sequence[str], search: Search) -> list[Signals]:
        record, weights = reading.record, self.weights(reading)
        details = Details(f"{source_text(record.turns)}\n{reading.text()}", reading.language)
        named = list(map(details.figures.as_in_the_source, with_names(sentences, reading.speakers)))
        warn_if_foreign(record, LANGUAGES if weights.belief else ("en",))
        found = [Signals()] * len(sentences)
        witness = Witness(self._writers.large, reading, search) if weights.belief else None
        passages: Passages = search
        if witness:
            turns = as_turns(reading.lines)
        else:
            passages = Passages(source_lines(record, reading.kind, LONGEST))
            turns = list(record.turns) if reading.kind == "dialogue" else as_turns(passages.lines)
        if weights.verdict:
            found = list(Source(self._flan, turns, reading.kind, passages).signals(sentences, named))
        if witness:
            found = [replace(own, belief=belief) for own, belief in zip(found, witness.beliefs(named), strict=True)]
        missing = (tuple(text[start:end] for start, end in details.missing(text)) for text in sentences)
        return [replace(signals, missing=own) for signals, own in zip(found, missing, strict=True)]

    def _reason(self, text: str, signals: Signals, reading: Reading, evidence: Sequence[Line]) -> str:
        if missing := list(dict.fromkeys(signals.missing))[:3]:
            return f"{' and '.join(missing)} {'are' if missing[1:] else 'is'} not in the source"
        if (
            self.weights(reading).belief
            and self._belief_without_the_end(text, reading, evidence) >= max(signals.belief, 0) + _CLEAR
        ):
            return "a later turn may undo this"
        differs = evidence and is_negated(text) != any(is_negated(line.text) for line in evidence)
        if differs and signals.denial >= _CLEAR:
            return "a negation may be lost or added"
        if signals.swap >= _CLEAR:
            return "the speakers may be swapped"
        return "the source may say otherwise" if signals.denial > 0 else "the source may not say this"

    def _belief_without_the_end(self, text: str, reading: Reading, evidence: Sequence[Line]) -> float:
        """Given what Ending Drop leaves, as far as that bears on the sentence."""
        lines, writer = reading.lines, self._writers.large
        if reading.kind != "dialogue" or not evidence:
            return 0.0
        turns = tuple(Turn(line.speaker, line.text) for line in lines)
        (edit,) = EndingDrop(CueOptions()).edit([Dialogue("", turns)])
        early = [line for line, turn in zip(lines, edit, strict=True) if turn]
        if evidence[0] not in early or len(early) == len(lines):
            return 0.0
        near = Passages(early).passage(text, _EARLY, Witness(writer, reading).size)
        return next(beliefs(writer, reading.text(near), [text]))
