"""What a summary rests on."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from tqdm import tqdm

from fairseq_negsum.checking.details import Details
from fairseq_negsum.inference.engine import Explanation
from fairseq_negsum.text.turns import Span, Turn, source_text
from fairseq_negsum.writers.parts import Part
from fairseq_negsum.writers.seq2seq.model import Seq2Seq


@dataclass(frozen=True)
class Sentence:
    text: str
    falls: list[float]
    """For each turn, by how many nats the sentence's log-likelihood falls when that turn is dropped."""
    unsupported: list[Span]
    """Names, numbers and dates in it that the source does not hold."""


@dataclass(frozen=True)
class PartEvidence:
    turns: list[Turn]
    sentences: list[Sentence]


@dataclass(frozen=True)
class Written(Explanation):
    parts: list[PartEvidence]


def part_evidence(model: Seq2Seq, part: Part, answers: Mapping[str, Sequence[str]]) -> PartEvidence:
    """`answers` holds the sentences that were written under each prompt."""
    found = [sentence for prompt, own in answers.items() if own for sentence in _sentences(model, part, prompt, own)]
    return PartEvidence(list(part.turns), found)


def _sentences(model: Seq2Seq, part: Part, prompt: str, sentences: Sequence[str]) -> list[Sentence]:
    """The dialogue paper's idea at inference: a summary should be unlikely without the turns that it tells of."""
    written, forced = [part.spelling.summary(sentence) for sentence in sentences], model.settings.forced
    ids, token_ends = (own[: model.settings.target_positions - 2] for own in model.tokens(" ".join(written)))
    ends = list(accumulate(len(sentence) + 1 for sentence in written))
    sentence_of = np.array([bisect_left(ends, end) for end in token_ends], int)
    sources = [model.source(prompt, part.source(without)) for without in (*range(len(part.turns)), None)]
    totals = np.zeros((len(sources), len(sentences)))
    scored = model.log_probabilities(sources, [*forced, *ids])
    for number, log_probs in tqdm(scored, "dropping turns", len(sources), leave=False, unit=" turns", delay=2):
        np.add.at(totals[number], sentence_of, log_probs[len(forced) :])
    falls, details = (totals[-1] - totals[:-1]).T.tolist(), Details(source_text(part.turns))
    return [Sentence(text, own, details.missing(text)) for text, own in zip(sentences, falls, strict=True)]
