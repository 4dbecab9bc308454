"""What a summary rests on."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from tqdm import tqdm

from fairseq_negsum.base.requirements import spacy_pipeline
from fairseq_negsum.discourse.annotation import Span
from fairseq_negsum.inference.bart_text import BartText
from fairseq_negsum.inference.engine import Explanation
from fairseq_negsum.inference.options import Options
from fairseq_negsum.text.records import Kind
from fairseq_negsum.text.sentences import real_sentences
from fairseq_negsum.text.turns import Turn, source_text

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_AS_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS.split())}


@dataclass(frozen=True)
class Part:
    """What BART reads at once: turns, or an article's sentences as turns with no speaker."""

    kind: Kind
    turns: Sequence[Turn]

    def source(self, without: int | None = None) -> str:
        turns = [turn for number, turn in enumerate(self.turns) if number != without]
        return source_text(turns) if self.kind == "dialogue" else " ".join(turn.text for turn in turns)


@dataclass(frozen=True)
class Sentence:
    text: str
    falls: list[float]
    """For each turn, by how many nats the sentence's log-likelihood falls when that turn is dropped."""
    unsupported: list[Span]
    """Names and numbers in it that the source does not hold."""


@dataclass(frozen=True)
class PartEvidence:
    turns: list[Turn]
    sentences: list[Sentence]


@dataclass(frozen=True)
class Written(Explanation):
    parts: list[PartEvidence]


def part_evidence(bart: BartText, part: Part, options: Options) -> PartEvidence:
    """The dialogue paper's idea at inference: a summary should be unlikely without the turns that it tells of."""
    summary = bart.generate([part.source()], options)[0]
    sentences = [sentence for sentence in real_sentences(summary) if sentence]
    if not sentences:
        return PartEvidence(list(part.turns), [])
    ends = list(accumulate(map(len, sentences)))
    sentence_of = [bisect_left(ends, end) for end in bart.token_ends(summary)]
    sources = [*map(part.source, range(len(part.turns))), part.source()]
    totals = np.zeros((len(sources), len(sentences)))
    scored = bart.log_likelihoods(sources, summary)
    for number, log_probs in tqdm(scored, "dropping turns", len(sources), leave=False, unit=" turns", delay=2):
        np.add.at(totals[number], sentence_of, log_probs)
    falls, texts = (totals[-1] - totals[:-1]).T.tolist(), [sentence.strip() for sentence in sentences]
    found = [Sentence(text, own, unsupported(text, part.source())) for text, own in zip(texts, falls, strict=True)]
    return PartEvidence(list(part.turns), found)


def unsupported(summary: str, source: str) -> list[Span]:
    """By spelling alone, apart from case and small numbers as words. So "Bob" for "Robert" is flagged too."""
    present = set(_words(source))
    return [
        (token.idx, token.idx + len(token))
        for token in spacy_pipeline()(summary)
        if (token.pos_ in ("PROPN", "NUM") or token.ent_type_ == "PERSON" or any(map(str.isdigit, token.text)))
        and token.tag_ != "POS"
        and not set(_words(token.text)) <= present
    ]


def _words(text: str) -> list[str]:
    return [_AS_DIGITS.get(word, word) for word in re.findall(r"\d+(?:[.,]\d{3})*|[^\W\d_]+", text.casefold())]
