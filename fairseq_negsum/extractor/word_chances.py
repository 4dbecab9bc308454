"""How likely a summary is to have each of an article's words once, twice and so on.

It is a network of one hidden layer over the units' scores and some counts, with an offset for each common word.
benchmarks/word_chances.py fits its weights.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import numpy.typing as npt
from safetensors.numpy import load_file

from fairseq_negsum.extractor.units import Units
from fairseq_negsum.metrics.rouge import tokenize
from fairseq_negsum.text.plain_text import Ints
from fairseq_negsum.text.words import FUNCTION_WORDS

Floats = npt.NDArray[np.float64]
Mention = tuple[str, int]
"""A stemmed word, and which use of it in a summary this is, from 1."""
WEIGHTS = Path(__file__).with_suffix(".safetensors")
_MOST_USES, _LEAST_SHARE = 5, 0.003
_FUNCTION_STEMS = frozenset(tokenize(" ".join(FUNCTION_WORDS)))


@dataclass(frozen=True)
class _Tokens:
    """The number of each token's stem, and of its unit."""

    stem: Ints
    unit: Ints

    def summed(self, values: npt.ArrayLike) -> Floats:
        """For each stem, over its tokens."""
        return np.bincount(self.stem, np.asarray(values, float)).astype(float)

    def highest(self, values: npt.ArrayLike) -> Floats:
        found = np.full(self.stem.max() + 1, -np.inf)
        np.maximum.at(found, self.stem, np.asarray(values, float))
        return found

    def repeats(self, length: int, is_content: npt.NDArray[np.bool_]) -> Floats:
        """For each token, how often a phrase that holds it, and a content word, comes again."""
        found = np.zeros(len(self.stem))
        places = np.arange(len(self.stem) - length + 1)[:, None] + np.arange(length)
        places = places[(self.unit[places[:, 0]] == self.unit[places[:, -1]]) & is_content[places].any(axis=1)]
        phrases = self.stem[places] @ (self.stem.max() + 1) ** np.arange(length)
        _, phrase, counts = np.unique(phrases, return_inverse=True, return_counts=True)
        for column in places.T:
            found[column] = np.maximum(found[column], counts[phrase] - 1)
        return found


def features(
    units: Units, words: Sequence[Sequence[str]], scores: Sequence[float], prose: Container[int]
) -> tuple[list[Mention], Floats]:
    """The arguments are by unit. A caption or a heading is never taken, but its words are often a summary's."""
    stems, numbers = np.unique(np.array([stem for own in words for stem in own], object), return_inverse=True)
    unit = np.repeat(np.arange(len(words)), list(map(len, words)))
    tokens, count = _Tokens(numbers, unit), np.bincount(numbers)
    share, sentence = np.array(scores)[unit] / (sum(scores) or 1), np.array(units.sentence)[unit]
    is_prose = np.array([number in prose for number in range(len(words))])
    is_content = np.array([stem not in _FUNCTION_STEMS for stem in stems])
    content = is_content[numbers]
    commonness = np.bincount(unit, np.log(count)[numbers] * content) / np.bincount(unit, content).clip(1)
    of_stem = [
        np.log(count),
        np.log(tokens.summed(share) + _LEAST_SHARE),
        np.log(tokens.highest(share) + _LEAST_SHARE),
        np.log1p(-tokens.highest(-np.array(units.places())[unit])),
        -tokens.highest(-unit) / len(words),
        tokens.highest(unit) / len(words),
        np.log1p(tokens.summed(sentence < 3)),
        np.log(np.bincount(np.unique(sentence * len(stems) + numbers) % len(stems))),
        np.log1p(tokens.summed(is_prose[unit])),
        np.log1p(tokens.summed(~is_prose[unit])),
        tokens.summed(np.array(list(map(units.is_quoted, units.sentence)))[unit]) / count,
        tokens.highest(commonness[unit]),
        *(np.log1p(tokens.highest(tokens.repeats(length, content))) for length in (2, 3)),
        np.log(list(map(len, stems))),
        np.array([stem.isdigit() for stem in stems]),
        is_content,
        np.full(len(stems), np.log(len(unit))),
        np.full(len(stems), is_prose.mean()),
    ]
    # A stem's tokens, the best scored first, stand for its first use, its second and so on.
    order = np.lexsort((-share, numbers))
    stem = numbers[order]
    use = np.arange(1, len(order) + 1) - (count.cumsum() - count)[stem]
    following = np.where(use < count[stem], np.roll(share[order], -1), 0)
    stem, use, following = (own[use <= _MOST_USES] for own in (stem, use, following))
    table = np.column_stack([np.column_stack(of_stem)[stem], np.log(use), np.log(following + _LEAST_SHARE)])
    return list(zip(stems[stem].tolist(), use.tolist(), strict=True)), table


def chances(
    units: Units, words: Sequence[Sequence[str]], scores: Sequence[float], prose: Container[int]
) -> dict[Mention, float]:
    if not any(words):
        return {}
    (mentions, table), (weights, offsets) = features(units, words, scores, prose), _weights()
    # A book or a note is judged as the longest or the shortest article in training.
    hidden = np.tanh(table.clip(weights["least"], weights["most"]) @ weights["hidden"] + weights["hidden_bias"])
    logits = hidden @ weights["output"] + weights["output_bias"] + [offsets.get(stem, 0.0) for stem, _ in mentions]
    return dict(zip(mentions, (1 / (1 + np.exp(-logits))).tolist(), strict=True))


@cache
def _weights() -> tuple[dict[str, Floats], dict[str, float]]:
    weights = load_file(WEIGHTS)
    return weights, dict(zip(weights["stems"].tobytes().decode().split(), weights["offsets"].tolist(), strict=True))
