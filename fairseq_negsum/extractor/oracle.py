"""Oracle labels (section 3.1 of the graph paper): the units that a greedy search on ROUGE picks."""

from bisect import bisect, insort
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

from fairseq_negsum.metrics.rouge import tokenize

MOST_EDUS, MOST_SENTENCES = 5, 3


class _Tally:
    """ROUGE-N of a growing extract. It keeps only how often each n-gram of the reference is still wanted."""

    def __init__(self, reference: Iterable[Hashable]) -> None:
        self.wanted = dict(Counter(reference))
        self.size, self.hits = sum(self.wanted.values()), 0

    def relevant(self, grams: Iterable[Hashable]) -> dict[Hashable, int]:
        counts: dict[Hashable, int] = {}
        for gram in grams:
            if gram in self.wanted:
                counts[gram] = counts.get(gram, 0) + 1
        return counts

    def hits_with(self, change: dict[Hashable, int]) -> int:
        hits = self.hits
        for gram, count in change.items():
            wanted = self.wanted[gram]
            hits += (wanted if wanted > 0 else 0) - (wanted - count if wanted > count else 0)
        return hits

    def add(self, change: dict[Hashable, int]) -> None:
        self.hits = self.hits_with(change)
        for gram, count in change.items():
            self.wanted[gram] -= count


def oracle(units: Sequence[str], reference: str, most: int) -> list[int]:
    """In order. Each step adds the unit that most raises ROUGE-1 F plus ROUGE-2 F, until none does.

    The score is that of the chosen units joined in the article's order, so a bigram across two of them counts.
    """
    words, wanted = list(map(tokenize, units)), tokenize(reference)
    one, two = _Tally(wanted), _Tally(pairwise(wanted))
    # A unit with no word of the reference can only lower the score.
    candidates = {
        unit: (unigrams, two.relevant(pairwise(tokens)))
        for unit, tokens in enumerate(words)
        if (unigrams := one.relevant(tokens))
    }
    chosen: list[int] = []
    length, score = 0, 0.0
    while len(chosen) < most:
        best = None
        for unit, (unigrams, bigrams) in candidates.items():
            place, tokens = bisect(chosen, unit), words[unit]
            before = words[chosen[place - 1]][-1] if place else None
            after = words[chosen[place]][0] if place < len(chosen) else None
            for gram, count in (((before, tokens[0]), 1), ((tokens[-1], after), 1), ((before, after), -1)):
                if gram in two.wanted:
                    bigrams = bigrams | {gram: bigrams.get(gram, 0) + count}
            total = length + len(tokens)
            tried = 2 * one.hits_with(unigrams) / (total + one.size)
            tried += 2 * two.hits_with(bigrams) / (total - 1 + two.size or 1)
            if tried > score + 1e-12:
                score, best = tried, (unit, unigrams, bigrams)
        if best is None:
            break
        insort(chosen, best[0])
        one.add(best[1])
        two.add(best[2])
        length += len(words[best[0]])
        del candidates[best[0]]
    return chosen
