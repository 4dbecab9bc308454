"""From scores to an extract: which EDUs or sentences are taken."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.extractor.units import Units
from fairseq_negsum.text.words import WORD, content_stems, count_words

_REPEATED = 0.3
"""What a word is worth when the extract has it already."""
_OUT_OF_PLACE = 0.8
"""The same for a sentence that points back to one that the extract lacks."""
_OVERHEAD = 2
"""Words that each new sentence costs beyond its own, so that a scrap does not win for being short."""
_STARTS = 4
_LEAST_SHARE = 0.0


@dataclass(frozen=True)
class Selection:
    """With neither limit, the paper's: 5 EDUs, or 3 sentences where those are the units."""

    max_units: int | None = None
    max_words: int | None = None
    block_trigrams: bool = True
    grammatical: bool = False
    """Only prose is taken, an EDU comes with those that it needs, and the extract is chosen as a whole."""

    def __post_init__(self) -> None:
        for name, limit in (("units", self.max_units), ("words", self.max_words)):
            if limit is not None and limit < 1:
                raise NegsumError(f"an extract's number of {name} must be 1 or more, not {limit}")


def select(units: Units, scores: Sequence[float], selection: Selection) -> list[int]:
    """If nothing fits, the best unit or group alone."""
    search = _Search(units, scores, selection)
    ranked = sorted(search.groups, key=lambda group: -search.merit(group, _Extract()))
    starts = [group for group in ranked if search.fits(group, _Extract())][: _STARTS if selection.grammatical else 1]
    if not starts:
        return sorted(ranked[0]) if ranked else list(range(min(len(scores), 1)))
    return sorted(max((search.filled(start, ranked) for start in starts), key=lambda extract: extract.worth).units)


class _Extract:
    def __init__(self) -> None:
        self.units, self.sentences, self.stems = set[int](), set[int](), set[str]()
        self.phrases = set[tuple[str, ...]]()
        self.words, self.worth = 0, 0.0


class _Search:
    def __init__(self, units: Units, scores: Sequence[float], selection: Selection) -> None:
        self._units, self._scores, self._selection = units, scores, selection
        texts = units.texts(selection.grammatical)
        self._lengths, self._stems = list(map(count_words, texts)), list(map(content_stems, texts))
        self._words = [tuple(WORD.findall(text.lower())) for text in texts]
        self._most_units = selection.max_units or (len(texts) if selection.max_words else units.usual_count)
        firsts: dict[tuple[str, ...], int] = {}
        self._first_copy = {n: firsts.setdefault(self._joined(own), n) for n, own in units.members.items()}
        groups = units.groups() if selection.grammatical else [frozenset([unit]) for unit in range(len(texts))]
        self.groups = [group for group in groups if any(self._lengths[unit] for unit in group)]

    def worth(self, group: frozenset[int], extract: _Extract) -> float:
        """Its new words, each at its unit's score."""
        worth, first = 0.0, min(group)
        for unit in group - extract.units:
            stems = self._stems[unit] if self._selection.grammatical else ()
            repeated = sum(stem in extract.stems for stem in stems) / max(len(stems), 1)
            worth += self._scores[unit] * self._lengths[unit] * (1 - (1 - _REPEATED) * repeated)
        sentence = self._units.sentence[first]
        is_adrift = sentence and extract.sentences.isdisjoint((sentence - 1, sentence))
        return worth * (
            _OUT_OF_PLACE if self._selection.grammatical and is_adrift and self._units.points_back(first) else 1
        )

    def merit(self, group: frozenset[int], extract: _Extract) -> float:
        is_new = self._selection.grammatical and self._units.sentence[min(group)] not in extract.sentences
        return self.worth(group, extract) / max(self._length(group - extract.units) + _OVERHEAD * is_new, 1)

    def fits(self, group: frozenset[int], extract: _Extract) -> bool:
        new, most = group - extract.units, self._selection.max_words
        if (
            not new
            or len(extract.units) + len(new) > self._most_units
            or (most and extract.words + self._length(new) > most)
        ):
            return False
        sentence = self._units.sentence[min(group)]
        copies = (
            other for other in extract.sentences - {sentence} if self._first_copy[other] == self._first_copy[sentence]
        )
        return next(copies, None) is None and extract.phrases.isdisjoint(self._phrases(new))

    def filled(self, start: frozenset[int], ranked: Sequence[frozenset[int]]) -> _Extract:
        """Greedily. A merit is worked out again only when its group comes to the top."""
        extract, empty = _Extract(), _Extract()
        # No merit can rise above its group's best score.
        heap = [(-max(self._scores[unit] for unit in group), number) for number, group in enumerate(ranked)]
        heapq.heapify(heap)
        least = _LEAST_SHARE * self.merit(ranked[0], empty)
        self._add(start, extract)
        while heap:
            group = ranked[number := heapq.heappop(heap)[1]]
            if not self.fits(group, extract):
                continue
            merit = self.merit(group, extract)
            if heap and merit < -heap[0][0] - 1e-9:
                heapq.heappush(heap, (-merit, number))
            elif merit >= least:
                self._add(group, extract)
        return extract

    def _add(self, group: frozenset[int], extract: _Extract) -> None:
        new = group - extract.units
        extract.worth += self.worth(group, extract)
        extract.words += self._length(new)
        extract.units |= new
        extract.sentences.add(self._units.sentence[min(group)])
        extract.stems.update(stem for unit in new for stem in self._stems[unit])
        extract.phrases.update(self._phrases(new))

    def _length(self, units: Iterable[int]) -> int:
        return sum(self._lengths[unit] for unit in units)

    def _joined(self, units: Iterable[int]) -> tuple[str, ...]:
        return tuple(word for unit in units for word in self._words[unit])

    def _phrases(self, units: Iterable[int]) -> Iterable[tuple[str, ...]]:
        blocked = (self._words[unit] for unit in units if self._selection.block_trigrams)
        return (own[start : start + 3] for own in blocked for start in range(len(own) - 2))
