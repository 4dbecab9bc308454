"""Finds the lines of a source that bear on a sentence, by the words that they share."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from fairseq_negsum.checking.figures import items
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.words import content_stems

_MOST_EVIDENCE = 3
_COVERED = 0.25  # What is left of a word's weight once a chosen line has it.
_AROUND = (0, 1, -1, 2, -2)  # An answer follows its question.


class Passages:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines, self.holders = lines, defaultdict[str, list[int]](list)
        self._names = {speaker: terms(speaker) for speaker in {line.speaker for line in lines}}
        for number, line in enumerate(lines):
            for term in terms(line.text):
                self.holders[term].append(number)

    def evidence(self, sentence: str) -> list[Line]:
        """The best line, those that add much of what it lacks, and the answer to each that asks."""
        ranked = list(islice(self.ranked(sentence), _MOST_EVIDENCE))
        chosen = {number for number, gain in ranked if gain >= 0.4 * ranked[0][1]}
        chosen |= {n + 1 for n in chosen if self.lines[n].text.endswith("?") and n + 1 < len(self.lines)}
        return [self.lines[number] for number in sorted(chosen)]

    def passage(self, sentence: str, tokens: int, size: Callable[[Line], int]) -> list[Line]:
        return self.around((best for best, _ in self.ranked(sentence)), tokens, size) or self.around([0], tokens, size)

    def around(self, numbers: Iterable[int], tokens: int, size: Callable[[Line], int]) -> list[Line]:
        """Those lines with their neighbours, as far as they fit."""
        chosen: set[int] = set()
        for best in numbers:
            for number in (best + step for step in _AROUND):
                if 0 <= number < len(self.lines) and number not in chosen:
                    if (tokens := tokens - size(self.lines[number])) < 0 and chosen:
                        return [self.lines[n] for n in sorted(chosen)]
                    chosen.add(number)
        return [self.lines[n] for n in sorted(chosen)]

    def weights(self, sentence: str) -> dict[str, float]:
        """Of its words that the source has. Rare ones count most, and to be addressed or thanked says little."""
        slight = MANNERS.union(*self._names.values())
        return {
            term: math.log(1 + len(self.lines) / len(self.holders[term])) * (_COVERED if term in slight else 1)
            for term in sorted(terms(sentence) & self.holders.keys())
        }

    def ranked(self, sentence: str) -> Iterator[tuple[int, float]]:
        """A line gains from a named speaker, and from its neighbours' words."""
        wanted, weights, taken = terms(sentence), self.weights(sentence), set[int]()
        while True:
            own: Counter[int] = Counter()
            for term, weight in weights.items():
                own.update(dict.fromkeys(self.holders[term], weight))
            gains = {
                n: gain * (1.5 if self._names[self.lines[n].speaker] & wanted else 1) + (own[n - 1] + own[n + 1]) / 8
                for n, gain in sorted(own.items())
                if n not in taken
            }
            if not gains:
                return
            taken.add(best := max(gains, key=gains.__getitem__))
            yield best, own[best]
            for term in weights.keys() & terms(self.lines[best].text):
                weights[term] *= _COVERED


def terms(text: str) -> set[str]:
    return set(content_stems(" ".join(items(text))))


MANNERS = terms(
    "customer agent hi hello hey thanks thanked please sorry apologized welcome great good nice glad happy day night "
    "bye goodbye wished help helpful assistance anything else further offered ok okay yes conversation ended said "
    "asked told enjoy hope pleasure appreciate patience"
)
"""The words of courtesy and of reporting, which tell nothing of the matter."""
