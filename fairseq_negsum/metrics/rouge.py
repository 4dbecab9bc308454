"""ROUGE (Lin, 2004) for one pair, as ROUGE-1.5.5 computes it with files2rouge's options."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from fairseq_negsum.metrics.porter import stem
from fairseq_negsum.metrics.sentences import files2rouge_sentences, real_sentences

MEASURES = ("rouge1", "rouge2", "rougeL", "rougeLsum")
_WORD = re.compile("[A-Za-z0-9]+")


class Overlap(NamedTuple):
    """From 0 to 1."""

    precision: float
    recall: float
    f: float

    @classmethod
    def of(cls, hits: int, in_hypothesis: int, in_reference: int) -> "Overlap":
        if hits == 0:
            return cls(0.0, 0.0, 0.0)
        return cls(hits / in_hypothesis, hits / in_reference, 2 * hits / (in_hypothesis + in_reference))


def tokenize(text: str) -> list[str]:
    """Stemmed runs of ASCII letters and digits. Every other character separates words."""
    return [stem(word.lower()) for word in _WORD.findall(text)]


def score_pair(hypothesis: str, reference: str) -> dict[str, Overlap]:
    hypothesis_words, reference_words = tokenize(hypothesis), tokenize(reference)
    scores = {
        "rouge1": _overlap(hypothesis_words, reference_words),
        "rouge2": _overlap(list(pairwise(hypothesis_words)), list(pairwise(reference_words))),
    }
    for measure, split in (("rougeL", files2rouge_sentences), ("rougeLsum", real_sentences)):
        scores[measure] = _union_lcs(list(map(tokenize, split(hypothesis))), list(map(tokenize, split(reference))))
    return scores


def _overlap(hypothesis: Sequence[object], reference: Sequence[object]) -> Overlap:
    return Overlap.of((Counter(hypothesis) & Counter(reference)).total(), len(hypothesis), len(reference))


def _union_lcs(hypothesis: list[list[str]], reference: list[list[str]]) -> Overlap:
    """Summary-level LCS (section 3.2 of Lin's paper). A word of the hypothesis counts at most once."""
    matched: Counter[str] = Counter()
    for sentence in reference:
        positions = set(chain.from_iterable(_lcs_positions(sentence, other) for other in hypothesis))
        matched.update(sentence[position] for position in positions)
    available = Counter(chain.from_iterable(hypothesis))
    return Overlap.of((matched & available).total(), available.total(), sum(map(len, reference)))


def _lcs_positions(reference: list[str], hypothesis: list[str]) -> list[int]:
    """Where one longest common subsequence lies in `reference`.

    Which one matters to the union, so ties fall as in ROUGE-1.5.5: walking back, leave a word of the
    reference first. Each row of the table is an integer whose zero bits mark the columns at which the
    length grows (Hyyrö, 2004).
    """
    columns: dict[str, int] = {}
    for column, word in enumerate(hypothesis):
        columns[word] = columns.get(word, 0) | 1 << column
    ones = (1 << len(hypothesis)) - 1
    rows = [ones]
    for word in reference:
        matches = rows[-1] & columns.get(word, 0)
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & ones)

    def length(i: int, j: int) -> int:
        return j - (rows[i] & ((1 << j) - 1)).bit_count()

    positions, i, j = [], len(reference), len(hypothesis)
    remaining = length(i, j)
    while remaining:
        if reference[i - 1] == hypothesis[j - 1]:
            i, j, remaining = i - 1, j - 1, remaining - 1
            positions.append(i)
        elif length(i - 1, j) == remaining:
            i -= 1
        else:
            j -= 1
    return positions
