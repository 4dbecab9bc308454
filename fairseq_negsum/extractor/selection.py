"""From scores to an extract: which EDUs or sentences are taken."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.extractor.groups import Group, groups, running_text
from fairseq_negsum.extractor.introductions import Introductions, Matter
from fairseq_negsum.extractor.units import Units
from fairseq_negsum.extractor.word_chances import chances
from fairseq_negsum.metrics.rouge import tokenize
from fairseq_negsum.text.words import WORD, count_words

_OWN_SCORE = 0.3
"""What a word is worth for its unit's score, beside its own chance of being in a summary."""
_NEW_ENOUGH = 0.5
"""With a smaller share of words that the extract lacks, a unit's score counts for less."""
_ADRIFT = 0.85
"""What is left of a sentence's worth if it points back to one that the extract lacks."""
_OVERHEAD = 2
"""Words that each new sentence costs beyond its own, so that a scrap does not win for being short."""
_SEEN = 30
"""About so many sentences of an article are read in training. Later ones' scores are too high, and are lowered."""
_STARTS = 4


@dataclass(frozen=True)
class Selection:
    """With neither limit, the paper's: 5 EDUs, or 3 sentences where those are the units."""

    max_units: int | None = None
    max_words: int | None = None
    block_trigrams: bool = True
    grammatical: bool = False
    """Only prose is taken, an EDU comes with those that it needs, and the extract is chosen as a whole."""
    usual_words: int | None = None
    """Of a reference. With it, a grammatical extract ends where more would lower its expected F score."""

    def __post_init__(self) -> None:
        for name, limit in (("units", self.max_units), ("words", self.max_words)):
            if limit is not None and limit < 1:
                raise NegsumError(f"an extract's number of {name} must be 1 or more, not {limit}")


def select(units: Units, scores: Sequence[float], selection: Selection) -> list[int]:
    """If nothing fits, the best unit or group alone."""
    search = _Search(units, discounted(units, scores) if selection.grammatical else scores, selection)
    starts = [group for group in search.ranked if search.fits(group, _Extract())]
    if not starts:
        return sorted(search.ranked[0]) if search.ranked else list(range(min(len(scores), 1)))
    starts = [group for group in starts if search.stands_alone(group, _Extract())] or starts
    # Under a fixed limit, the best start may leave no room for others that are worth more together.
    extracts = map(search.filled, starts[: _STARTS if selection.grammatical and not selection.usual_words else 1])
    return sorted(max(extracts, key=lambda extract: extract.worth).units)


def discounted(units: Units, scores: Sequence[float]) -> Sequence[float]:
    if units.is_speech:
        return scores
    return [score * min(1, _SEEN / (1 + own)) for score, own in zip(scores, units.sentence, strict=True)]


class _Extract:
    def __init__(self) -> None:
        self.units, self.sentences, self.uses = set[int](), set[int](), Counter[str]()
        self.phrases = set[tuple[str, ...]]()
        self.words, self.worth = 0, 0.0
        self.named: dict[Matter, int] = {}
        """Each with the first unit that gives it."""
        self.waiting: dict[Matter, set[int]] = {}
        """The groups that cannot be taken until it is named, by their rank."""


class _Search:
    def __init__(self, units: Units, scores: Sequence[float], selection: Selection) -> None:
        self._units, self._scores, self._selection, whole = units, scores, selection, selection.grammatical
        texts = units.texts(whole)
        self._lengths, self._words = list(map(count_words, texts)), [WORD.findall(text.lower()) for text in texts]
        self._most_units = selection.max_units or (len(texts) if selection.max_words else units.usual_count)
        firsts: dict[tuple[str, ...], int] = {}
        self._first_copy = {
            number: firsts.setdefault(tuple(word for unit in own for word in self._words[unit]), number)
            for number, own in units.members.items()
        }
        prose = running_text(units) if whole else []
        found = list(filter(self._length, groups(units, prose) if whole else (Group([n]) for n in range(len(texts)))))
        self._stems = [tokenize(text) if whole else [] for text in texts]
        self._chances = chances(units, self._stems, scores, Group().union(*prose))
        self._merits = {group: self._merit(group, _Extract()) for group in found}
        self.ranked = sorted(found, key=lambda group: -self._merits[group])
        self._of_sentence: dict[int, list[int]] = {}
        for number, group in enumerate(self.ranked):
            self._of_sentence.setdefault(self._sentence(group), []).append(number)
        self._opening = min(self._of_sentence, default=0)
        self._introductions = Introductions(units) if whole and not units.is_speech else None

    def fits(self, group: Group, extract: _Extract) -> bool:
        new, sentence, most = group - extract.units, self._sentence(group), self._selection.max_words
        if (
            not new
            or len(extract.units | new) > self._most_units
            or (most and extract.words + self._length(new) > most)
        ):
            return False
        is_copy = any(self._first_copy[other] == self._first_copy[sentence] for other in extract.sentences - {sentence})
        return not is_copy and extract.phrases.isdisjoint(self._phrases(new))

    def stands_alone(self, group: Group, extract: _Extract) -> bool:
        return self._lacking(group, extract) is None and not self._opens_adrift(group, extract)

    def filled(self, start: Group) -> _Extract:
        """Greedily. A merit is worked out again when its group comes to the top, or may have risen."""
        extract, heap = _Extract(), [(-self._merits[group], number) for number, group in enumerate(self.ranked)]
        group: Group | None = start
        while group is not None:
            self._add(group, extract)
            near = (self._of_sentence.get(self._sentence(group) + step, ()) for step in (0, 1))
            freed = (extract.waiting.pop(own, ()) for unit in group for own in self._gives(unit))
            for number in chain(*near, *freed):
                heapq.heappush(heap, (-self._merit(self.ranked[number], extract), number))
            group = self._best(heap, extract)
        return extract

    def _best(self, heap: list[tuple[float, int]], extract: _Extract) -> Group | None:
        while heap:
            group = self.ranked[number := heapq.heappop(heap)[1]]
            if not self.fits(group, extract) or self._opens_adrift(group, extract):
                continue
            if (lacking := self._lacking(group, extract)) is not None:
                extract.waiting.setdefault(lacking, set()).add(number)
                continue
            if heap and (merit := self._merit(group, extract)) < -heap[0][0] - 1e-9:
                heapq.heappush(heap, (-merit, number))
                continue
            length, usual = self._length(group - extract.units), self._selection.usual_words
            lowers_f = usual and self._worth(group, extract) * (extract.words + usual) < extract.worth * length
            return None if lowers_f else group
        return None

    def _opens_adrift(self, group: Group, extract: _Extract) -> bool:
        """Would the extract open with a "But" that follows nothing? Most of speech starts so."""
        if self._introductions is None or (sentence := self._sentence(group)) == self._opening:
            return False
        return all(sentence < other for other in extract.sentences) and self._units.points_back(min(group))

    def _lacking(self, group: Group, extract: _Extract) -> Matter | None:
        """Something that it speaks of, and that the extract has not named before it."""
        if self._introductions is None or self._sentence(group) == self._opening:
            return None
        named = set[Matter]()
        for unit in sorted(group):
            for own in self._introductions.wants[unit] - named:
                if extract.named.get(own, unit) >= unit:
                    return own
            named |= self._gives(unit)
        return None

    def _gives(self, unit: int) -> set[Matter]:
        return self._introductions.gives[unit] if self._introductions else set()

    def _hits(self, units: Group, extract: _Extract) -> float:
        """How many more words a reference is expected to share with the extract."""
        uses = Counter(stem for unit in units for stem in self._stems[unit])
        mentions = ((stem, extract.uses[stem] + n) for stem, count in uses.items() for n in range(1, count + 1))
        return sum(self._chances.get(mention, 0.0) for mention in mentions)

    def _worth(self, group: Group, extract: _Extract) -> float:
        new, sentence = group - extract.units, self._sentence(group)
        stems = [stem for unit in new for stem in self._stems[unit]]
        said = sum(stem in extract.uses for stem in stems) / max(len(stems), 1)
        own = sum(self._scores[unit] * self._lengths[unit] for unit in new) * min(1, (1 - said) / _NEW_ENOUGH)
        worth = self._hits(new, extract) + _OWN_SCORE * own
        follows_nothing = (
            self._selection.grammatical and sentence and extract.sentences.isdisjoint((sentence - 1, sentence))
        )
        return worth * (_ADRIFT if follows_nothing and self._units.points_back(min(group)) else 1)

    def _merit(self, group: Group, extract: _Extract) -> float:
        is_new = self._selection.grammatical and self._sentence(group) not in extract.sentences
        return self._worth(group, extract) / max(self._length(group - extract.units) + _OVERHEAD * is_new, 1)

    def _add(self, group: Group, extract: _Extract) -> None:
        new = group - extract.units
        extract.worth += self._worth(group, extract)
        extract.words += self._length(new)
        extract.units |= new
        extract.sentences.add(self._sentence(group))
        extract.uses.update(stem for unit in new for stem in self._stems[unit])
        extract.phrases.update(self._phrases(new))
        for unit in new:
            for own in self._gives(unit):
                extract.named[own] = min(unit, extract.named.get(own, unit))

    def _sentence(self, group: Group) -> int:
        return self._units.sentence[min(group)]

    def _length(self, units: Iterable[int]) -> int:
        return sum(self._lengths[unit] for unit in units)

    def _phrases(self, units: Iterable[int]) -> Iterator[tuple[str, ...]]:
        blocked = (self._words[unit] for unit in units if self._selection.block_trigrams)
        return (tuple(own[start : start + 3]) for own in blocked for start in range(len(own) - 2))
