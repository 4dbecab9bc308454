"""Finds the lines of a source that bear on a sentence, by the words that they share."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from fairseq_negsum.checking.figures import items
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.words import content_stems

_MOST_EVIDENCE = 3
_COVERED = 0.25  # What is left of a word's weight once a chosen line has it.
_AROUND = (0, 1, -1, 2, -2)  # An answer follows its question.


class Passages:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines, self._holders = lines, defaultdict[str, list[int]](list)
        self._names = {speaker: _terms(speaker) for speaker in {line.speaker for line in lines}}
        for number, line in enumerate(lines):
            for term in _terms(line.text):
                self._holders[term].append(number)

    def evidence(self, sentence: str) -> list[Line]:
        """The best line, those that add much of what it lacks, and the answer to each that asks."""
        ranked = list(islice(self._ranked(sentence), _MOST_EVIDENCE))
        chosen = {number for number, gain in ranked if gain >= 0.4 * ranked[0][1]}
        chosen |= {n + 1 for n in chosen if self._lines[n].text.endswith("?") and n + 1 < len(self._lines)}
        return [self._lines[number] for number in sorted(chosen)]

    def passage(self, sentence: str, tokens: int, size: Callable[[Line], int]) -> list[Line]:
        """The best lines with their neighbours, as far as they fit."""
        chosen: set[int] = set()
        for best, _ in self._ranked(sentence) if self._holders.keys() & _terms(sentence) else [(0, 0.0)]:
            for number in (best + step for step in _AROUND):
                if 0 <= number < len(self._lines) and number not in chosen:
                    if (tokens := tokens - size(self._lines[number])) < 0 and chosen:
                        return [self._lines[n] for n in sorted(chosen)]
                    chosen.add(number)
        return [self._lines[n] for n in sorted(chosen)]

    def _ranked(self, sentence: str) -> Iterator[tuple[int, float]]:
        """Rare words count most. A line gains from a named speaker, and from its neighbours' words."""
        terms, taken = _terms(sentence), set[int]()
        weights = {
            t: math.log(1 + len(self._lines) / len(self._holders[t])) for t in sorted(terms & self._holders.keys())
        }
        for term in weights.keys() & set().union(*self._names.values()):
            weights[term] *= _COVERED  # To be addressed says little.
        while True:
            own: Counter[int] = Counter()
            for term, weight in weights.items():
                own.update(dict.fromkeys(self._holders[term], weight))
            gains = {
                n: gain * (1.3 if self._names[self._lines[n].speaker] & terms else 1) + (own[n - 1] + own[n + 1]) / 8
                for n, gain in sorted(own.items())
                if n not in taken
            }
            if not gains:
                return
            taken.add(best := max(gains, key=gains.__getitem__))
            yield best, own[best]
            for term in weights.keys() & _terms(self._lines[best].text):
                weights[term] *= _COVERED


def _terms(text: str) -> set[str]:
    return set(content_stems(" ".join(items(text))))
