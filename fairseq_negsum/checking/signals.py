"""What Flan-T5 says of each sentence of a summary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, groupby, pairwise

import numpy as np

from fairseq_negsum.base.pausing import pause
from fairseq_negsum.base.workers import chunked
from fairseq_negsum.checking.passages import Passages
from fairseq_negsum.cues import CueOptions
from fairseq_negsum.cues.base import negatives
from fairseq_negsum.cues.speaker_swap import SpeakerSwap
from fairseq_negsum.text.lines import Line, as_turns
from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.text.records import Kind
from fairseq_negsum.text.turns import Dialogue, Turn
from fairseq_negsum.writers.parts import Part
from fairseq_negsum.writers.published import PROMPT
from fairseq_negsum.writers.seq2seq.fast import Fast
from fairseq_negsum.writers.spelling import Spelling

# Flan's wording for three-way inference. It may answer in either case.
_QUESTION = (
    '\n\nBased on the paragraph above can we conclude that "{}"?\n\nOPTIONS:\n- Yes\n- It\'s impossible to say\n- No'
)
_ANSWERS = ("Yes", "yes", "It", "it", "No", "no")
_WHOLE_TOKENS, _PASSAGE_TOKENS = 640, 384  # A longer source is read only where it bears on a sentence.
_SENTENCES_AT_ONCE = 8


@dataclass(frozen=True)
class Signals:
    """One that was not measured is 0."""

    verdict: float = 0.0
    """Flan-T5's log-odds that the sentence follows."""
    denial: float = 0.0
    """Its log-odds that the source says otherwise, against its saying nothing."""
    swap: float = 0.0
    """The nats by which the sentence's tokens are likelier under Speaker Swap, counting only those that are."""
    belief: float = 0.0
    """The instruction model's log-odds that it is true."""
    missing: tuple[str, ...] = ()
    """Its names, numbers and dates that the source lacks."""


class Source:
    """Flan-T5 with one source before it."""

    def __init__(self, model: Fast, turns: Sequence[Turn], kind: Kind, passages: Passages) -> None:
        self._model, self._passages = model, passages
        self._whole = Part(kind, turns, Spelling(turns, model.can_spell, name_speakers=True))
        self._fits = len(model.encode(self._whole.source()[: 20 * _WHOLE_TOKENS])) <= _WHOLE_TOKENS

    def signals(self, sentences: Sequence[str], claims: Sequence[str]) -> Iterator[Signals]:
        """The claims are the sentences with names for their pronouns."""
        for part, same in groupby(zip(sentences, claims, strict=True), lambda pair: self._part(pair[1])):
            for own in chunked(same, _SENTENCES_AT_ONCE):
                for (_, claim), swap in zip(own, self._swaps(part, [text for text, _ in own]), strict=True):
                    pause()
                    yield Signals(*self._verdict(part, claim), swap)

    def _part(self, sentence: str) -> Part:
        def size(line: Line) -> int:
            return len(self._model.encode(str(self._whole.spelling.turn(*as_turns([line])))))

        if self._fits:
            return self._whole
        return replace(self._whole, turns=as_turns(self._passages.passage(sentence, _PASSAGE_TOKENS, size)))

    def _verdict(self, part: Part, sentence: str) -> tuple[float, float]:
        model = self._model
        asked = model.source(TEXT, part.source() + _QUESTION.format(part.spelling.summary(sentence)))
        logits = model.first_logits(asked, [model.encode(answer)[0] for answer in _ANSWERS])
        yes, unsaid, no = np.logaddexp(logits[::2], logits[1::2]).tolist()
        return yes - float(np.logaddexp(unsaid, no)), no - unsaid

    def _swaps(self, part: Part, sentences: Sequence[str]) -> list[float]:
        """The first paper's idea: a faithful sentence is likelier given the real dialogue than given a spoiled one."""
        model, dialogue = self._model, Dialogue("", tuple(part.turns), " ".join(sentences))
        (swapped,) = negatives(SpeakerSwap(CueOptions()), [dialogue])
        if swapped is None:
            return [0.0] * len(sentences)
        ids = [model.encode(part.spelling.summary(sentence)) for sentence in sentences]
        sources = [model.source(PROMPT, own.source()) for own in (part, replace(part, turns=swapped))]
        scored = dict(model.log_probabilities(sources, list(chain(*ids))))
        gains = np.subtract(scored[1], scored[0]).clip(min=0)
        return [float(gains[start:end].sum()) for start, end in pairwise(accumulate(map(len, ids), initial=0))]
