"""From the signals to scores, verdicts and reasons. docs/results.md says how the weights were chosen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import ModelError, NegsumError
from fairseq_negsum.checking.results import THRESHOLD, Check, CheckedSentence, check_model
from fairseq_negsum.checking.signals import Signals, Source
from fairseq_negsum.text.lines import Line, short_sentences
from fairseq_negsum.text.records import Kind, Record
from fairseq_negsum.text.words import WORD, is_negated
from fairseq_negsum.writers.published import shared_model
from fairseq_negsum.writers.seq2seq.fast import Fast


@dataclass(frozen=True)
class Weights:
    bias: float
    verdict: float
    swap: float
    missing: float

    def score(self, signals: Signals) -> float:
        doubt = self.swap * math.log1p(signals.swap) + self.missing * bool(signals.missing)
        return (1 + math.tanh((self.bias + self.verdict * signals.verdict - doubt) / 2)) / 2


WEIGHTS = {"chat": Weights(0.0, 0.6, 0.9, 3.0), "chat-small": Weights(0.5, 0.5, 1.4, 3.0)}
_CLEAR = 3.0  # In nats.


class Checker:
    def __init__(self, name: str | None, hardware: Hardware) -> None:
        self.name = check_model(name)
        self._hardware, self.weights = hardware, WEIGHTS[self.name]

    @cached_property
    def model(self) -> Fast:
        try:
            return shared_model(self.name, self._hardware)
        except NegsumError as error:
            raise ModelError(str(error)) from error

    def __call__(self, record: Record, summary: str, kind: Kind | None = None) -> Check:
        """To say nothing is right only of a blank source."""
        sentences, is_blank = list(filter(WORD.search, short_sentences(summary))), not record.text.strip()
        if is_blank or not sentences:
            reason = "the source is blank"
            checked = [
                CheckedSentence(text=s, score=0.0, supported=False, reason=reason, evidence=()) for s in sentences
            ]
        else:
            source = Source(self.model, record, kind or record.kind)
            found = zip(sentences, source.signals(sentences), strict=True)
            checked = [self._judged(text, own, source.passages.evidence(text)) for text, own in found]
        return Check(score=min((own.score for own in checked), default=float(is_blank)), sentences=tuple(checked))

    def _judged(self, text: str, signals: Signals, evidence: Sequence[Line]) -> CheckedSentence:
        score = round(self.weights.score(signals), 4)
        reason = None if score >= THRESHOLD else _reason(text, signals, evidence)
        spans = tuple(line.span for line in evidence)
        return CheckedSentence(text=text, score=score, supported=score >= THRESHOLD, reason=reason, evidence=spans)


def _reason(text: str, signals: Signals, evidence: Sequence[Line]) -> str:
    if missing := list(dict.fromkeys(signals.missing))[:3]:
        return f"{' and '.join(missing)} {'are' if missing[1:] else 'is'} not in the source"
    differs = evidence and is_negated(text) != any(is_negated(line.text) for line in evidence)
    if differs and signals.denial >= _CLEAR:
        return "a negation may be lost or added"
    if signals.swap >= _CLEAR:
        return "the speakers may be swapped"
    return "the source may say otherwise" if signals.denial > 0 else "the source may not say this"
