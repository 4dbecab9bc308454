"""Finds what bears on a sentence or a question in a long source, by meaning as well as by words."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, islice, zip_longest

import numpy as np
import numpy.typing as npt

from fairseq_negsum.checking.passages import Passages
from fairseq_negsum.text.lines import Line

Vectors = npt.NDArray[np.float32]
_LATER = 3


def meanings(texts: Sequence[str]) -> Vectors:
    from fairseq_negsum.extractor import minilm

    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return minilm.meanings(list(places)).numpy()[[places[text] for text in texts]]


class Search(Passages):
    def likeness(self, text: str) -> Vectors:
        """Of each line."""
        return np.asarray(self._vectors @ meanings([text])[0])

    def relevance(self, question: str) -> Vectors:
        """Of each line, by its meaning and by its rare words. What most lines reach counts for nothing."""
        by_words, by_meaning = np.zeros(len(self.lines), np.float32), self.likeness(question)
        for term, weight in self.weights(question).items():
            by_words[self.holders[term]] += weight
        by_meaning = (by_meaning - np.median(by_meaning)).clip(min=0) ** 3
        return np.asarray(sum(own / (own.max() or 1) for own in (by_words**3, by_meaning)))

    def passage(self, sentence: str, tokens: int, size: Callable[[Line], int]) -> list[Line]:
        """After the best line come the later ones that are most like it, since those may undo it."""
        likeness = self.likeness(sentence)
        by_words, by_meaning = (number for number, _ in self.ranked(sentence)), np.argsort(-likeness, kind="stable")
        order = (own for pair in zip_longest(by_words, map(int, by_meaning)) for own in pair if own is not None)
        best = list(islice(order, 2))
        after = min(best) + 1
        later = np.argsort(-likeness[after:] - self._vectors[after:] @ self._vectors[best[0]], kind="stable") + after
        return self.around(chain(best, map(int, later[:_LATER]), order), tokens, size)

    @cached_property
    def _vectors(self) -> Vectors:
        return meanings([line.text for line in self.lines])
