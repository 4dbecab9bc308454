"""ROUGE (Lin, 2004) for one pair, as ROUGE-1.5.5 computes it with files2rouge's options."""

import sys
import unicodedata
from collections.abc import Callable, Sequence
from itertools import chain, pairwise, starmap
from typing import NamedTuple

from fairseq_negsum.metrics.lcs import clipped_matches, union_lcs
from fairseq_negsum.metrics.summary_sentences import files2rouge_sentences, real_sentences
from fairseq_negsum.text.porter import stem

MEASURES = ("rouge1", "rouge2", "rougeL", "rougeLsum")
_LOWER_CASE_OR_BLANK = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256)).lower()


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


class _Stems(dict[bytes, str]):
    """A word is found here in half the time that `lru_cache` takes. Interned stems compare as fast as integers."""

    def __missing__(self, word: bytes) -> str:
        if len(self) > 2**17:
            self.clear()
        return self.setdefault(word, sys.intern(stem(word.decode())))


_stem_of = _Stems().__getitem__


def tokenize(text: str) -> list[str]:
    """Stemmed runs of ASCII letters and digits. Every other character separates words."""
    return list(map(_stem_of, text.encode("ascii", "replace").translate(_LOWER_CASE_OR_BLANK).split()))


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
        split, pieces = list(filter(None, map(tokenize, real_sentences(text)))), files2rouge_sentences(text)
        words = list(chain.from_iterable(split))
        return words, [words] if len(pieces) == 1 else list(filter(None, map(tokenize, pieces))), split

    words, unsplit, split = analysed(hypothesis)
    counts = [
        (
            _overlap(words, wanted),
            _overlap(list(pairwise(words)), list(pairwise(wanted))),
            (union_lcs(unsplit, wanted_unsplit), len(words), len(wanted)),
            (union_lcs(split, wanted_split), len(words), len(wanted)),
        )
        for wanted, wanted_unsplit, wanted_split in map(analysed, references)
    ]
    if len(counts) == 1:
        return dict(zip(MEASURES, starmap(Overlap.of, counts[0]), strict=True))
    return {
        measure: max(starmap(Overlap.of, own), key=lambda o: o.f)
        if best
        else Overlap.of(*map(sum, zip(*own, strict=True)))
        for measure, own in zip(MEASURES, zip(*counts, strict=True), strict=True)
    }


def _overlap(hypothesis: Sequence[object], reference: Sequence[object]) -> Counts:
    return clipped_matches(hypothesis, reference), len(hypothesis), len(reference)
