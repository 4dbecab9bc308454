"""ROUGE (Lin, 2004) for one pair, as ROUGE-1.5.5 computes it with files2rouge's options."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, pairwise, starmap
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


def unicode_tokenize(text: str) -> list[str]:
    """Runs of letters and digits in any script, and single characters in scripts that are written without blanks."""
    import regex

    single = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    spaced = rf"[\p{{L}}\p{{N}}--[{single}]]"
    pattern = rf"(?V1)[[{single}]&&[\p{{L}}\p{{N}}]]\p{{M}}*|{spaced}(?:{spaced}|\p{{M}})*"
    words = regex.findall(pattern, unicodedata.normalize("NFKC", text).casefold())
    return [stem(word) if word.isascii() else word for word in words]


TOKENIZERS = {"rouge": tokenize, "unicode": unicode_tokenize}
Counts = tuple[int, int, int]
"""Hits, and the sizes of the hypothesis and of the reference."""


def score_pair(
    hypothesis: str, *references: str, tokenize: Callable[[str], list[str]] = tokenize, best: bool = False
) -> dict[str, Overlap]:
    """Several references' counts are pooled, as in ROUGE-1.5.5. With `best`, each measure takes the highest F."""

    def analysed(text: str) -> tuple[list[str], list[list[str]], list[list[str]]]:
        unsplit, split = (list(map(tokenize, rule(text))) for rule in (files2rouge_sentences, real_sentences))
        return list(chain.from_iterable(unsplit)), unsplit, split

    words, unsplit, split = analysed(hypothesis)
    counts = [
        (
            _overlap(words, wanted),
            _overlap(list(pairwise(words)), list(pairwise(wanted))),
            _union_lcs(unsplit, wanted_unsplit),
            _union_lcs(split, wanted_split),
        )
        for wanted, wanted_unsplit, wanted_split in map(analysed, references)
    ]
    return {
        measure: max(starmap(Overlap.of, own), key=lambda o: o.f)
        if best
        else Overlap.of(*map(sum, zip(*own, strict=True)))
        for measure, own in zip(MEASURES, zip(*counts, strict=True), strict=True)
    }


def _overlap(hypothesis: Sequence[object], reference: Sequence[object]) -> Counts:
    return (Counter(hypothesis) & Counter(reference)).total(), len(hypothesis), len(reference)


def _union_lcs(hypothesis: list[list[str]], reference: list[list[str]]) -> Counts:
    """Summary-level LCS (section 3.2 of Lin's paper). A word of the hypothesis counts at most once."""
    matched: Counter[str] = Counter()
    for sentence in reference:
        positions = set(chain.from_iterable(_lcs_positions(sentence, other) for other in hypothesis))
        matched.update(sentence[position] for position in positions)
    available = Counter(chain.from_iterable(hypothesis))
    return (matched & available).total(), available.total(), sum(map(len, reference))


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
