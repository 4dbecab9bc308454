"""How likely a summary is to have each of an article's words once, twice and so on.

It is a logistic regression over the units' scores and a few counts. benchmarks/word_chances.py fits its weights.
"""

from collections import Counter
from collections.abc import Container, Sequence

import numpy as np
import numpy.typing as npt

from fairseq_negsum.metrics.rouge import tokenize
from fairseq_negsum.text.words import FUNCTION_WORDS

Mention = tuple[str, int]
"""A stemmed word, and which use of it in a summary this is, from 1."""
MOST_USES = 5
_FUNCTION_STEMS = frozenset(tokenize(" ".join(FUNCTION_WORDS)))
# For function words, and then for the others. In the order of `features`.
_WEIGHTS = np.array([
    [1.94, 0.34, 0.69, -0.16, 0.59, -0.26, -5.29, 1.07, 0.59],
    [0.9, 0.57, 0.76, -0.33, 0.52, 0.0, -7.8, 1.55, 1.1],
])  # fmt: skip


def features(
    words: Sequence[Sequence[str]], scores: Sequence[float], places: Sequence[int], prose: Container[int]
) -> tuple[list[Mention], npt.NDArray[np.float64]]:
    """The arguments are by unit. A caption or a heading is never taken, but its words are often a summary's."""
    counts, apart, shares, firsts = Counter[str](), Counter[str](), dict[str, float](), dict[str, int]()
    total = sum(scores) or 1.0
    for unit, own in enumerate(words):
        counts.update(own)
        apart.update(() if unit in prose else own)
        for word in own:
            shares[word] = shares.get(word, 0.003) + scores[unit] / total
            firsts.setdefault(word, places[unit])
    mentions = [(word, use) for word, count in counts.items() for use in range(1, min(count, MOST_USES) + 1)]
    rows = [(counts[word], shares[word], 1 + firsts[word], 1 + apart[word], use) for word, use in mentions]
    count, share, first, outside, use = np.log(np.array(rows, np.float64).reshape(-1, 5)).T
    one = np.ones_like(use)
    table = np.stack([one, count, share, first, outside, one * np.log1p(counts.total()), use, use > 0, use * count], 1)
    is_function = np.array([word in _FUNCTION_STEMS for word, _ in mentions], bool)[:, None]
    return mentions, np.concatenate([table * is_function, table * ~is_function], axis=1)


def chances(
    words: Sequence[Sequence[str]], scores: Sequence[float], places: Sequence[int], prose: Container[int]
) -> dict[Mention, float]:
    mentions, table = features(words, scores, places, prose)
    return dict(zip(mentions, (1 / (1 + np.exp(-table @ _WEIGHTS.ravel()))).tolist(), strict=True))
