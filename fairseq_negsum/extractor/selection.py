"""From scores to an extract: which EDUs or sentences are taken, and the line that they make."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from fairseq_negsum.base.batching import runs
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.discourse.annotation import Span
from fairseq_negsum.extractor.graph import Graph
from fairseq_negsum.extractor.oracle import MOST_EDUS, MOST_SENTENCES
from fairseq_negsum.text.sentences import SENTENCE_SPACE, ends_a_sentence
from fairseq_negsum.text.words import WORD, count_words

_CONJUNCTION = re.compile(r"(?:and|but|or)\b")
_ASIDE = re.compile(r"\([^()]*\)(?: *--)?")  # Such as "(CNN) --", which spaCy often takes for a subject.


@dataclass(frozen=True)
class Selection:
    """With neither limit, the paper's: 5 EDUs, or 3 sentences where those are the units."""

    max_units: int | None = None
    max_words: int | None = None
    block_trigrams: bool = True
    grammatical: bool = False
    """An EDU comes with those that it needs, and is ranked by their mean score."""

    def __post_init__(self) -> None:
        for name, limit in (("units", self.max_units), ("words", self.max_words)):
            if limit is not None and limit < 1:
                raise NegsumError(f"an extract's number of {name} must be 1 or more, not {limit}")


@dataclass(frozen=True)
class Units:
    """The EDUs or the sentences of one article."""

    text: str
    spans: list[Span]
    sentence: list[int]
    needs: Sequence[Sequence[int]]
    usual_count: int

    @classmethod
    def of(cls, text: str, graph: Graph, sentences: bool = False) -> "Units":
        spans = [(a, b) for a, b in (graph.sentence_spans if sentences else graph.edu_spans).tolist()]
        if sentences:
            return cls(text, spans, list(range(len(spans))), [], MOST_SENTENCES)
        return cls(text, spans, graph.edu_sentence.tolist(), graph.needs.tolist(), MOST_EDUS)

    def select(self, scores: Sequence[float], selection: Selection) -> list[int]:
        """The best units, up to the first that would pass a limit. If not even one fits, the best one alone."""
        texts = [self.text[start:end] for start, end in self.spans]
        lengths = [count_words(text) for text in texts]
        groups = self._groups(texts) if selection.grammatical else [{unit} for unit in range(len(texts))]

        def merit(group: set[int]) -> float:
            return sum(scores[unit] * lengths[unit] for unit in group) / sum(lengths[unit] for unit in group)

        ranked = sorted((group for unit, group in enumerate(groups) if lengths[unit]), key=merit, reverse=True)
        most_units = selection.max_units or (len(texts) if selection.max_words else self.usual_count)
        chosen: set[int] = set()
        seen: set[tuple[str, ...]] = set()
        words = 0
        for group in ranked:
            new = group - chosen
            trigrams = {trigram for unit in new for trigram in _trigrams(texts[unit])}
            if selection.block_trigrams and trigrams & seen:
                continue
            if not chosen and all(_ASIDE.fullmatch(texts[unit]) for unit in new):
                continue
            more = sum(lengths[unit] for unit in new)
            if len(chosen) + len(new) > most_units or words + more > (selection.max_words or words + more):
                if chosen:
                    break
                continue
            chosen |= new
            seen |= trigrams
            words += more
        return sorted(chosen or (ranked or groups or [set()])[0])

    def passages(self, chosen: Iterable[int]) -> list[list[Span]]:
        """For each sentence, its chosen units. Those that follow one another make one span."""
        return [
            [(self.spans[first][0], self.spans[last][1]) for first, last in runs(units)]
            for _, units in groupby(chosen, self.sentence.__getitem__)
        ]

    def extract(self, chosen: Iterable[int]) -> str:
        return one_line(" ".join(self.text[a:b] for a, b in spans) for spans in self.passages(chosen))

    def _joined(self, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Where the parse is wrong, punctuation still shows which neighbours cannot be parted."""
        for unit in range(1, len(texts)):
            if self.sentence[unit] == self.sentence[unit - 1]:
                if _CONJUNCTION.match(texts[unit]):
                    yield unit, unit - 1
                elif texts[unit - 1][-1].isalnum() and not _ASIDE.fullmatch(texts[unit]):
                    yield unit - 1, unit

    def _groups(self, texts: Sequence[str]) -> list[set[int]]:
        needed: dict[int, list[int]] = {}
        for unit, other in (*self.needs, *self._joined(texts)):
            if not _ASIDE.fullmatch(texts[other]):
                needed.setdefault(unit, []).append(other)
        groups = []
        for unit in range(len(self.spans)):
            group, waiting = {unit}, [unit]
            while waiting:
                new = set(needed.get(waiting.pop(), ())) - group
                group |= new
                waiting += new
            groups.append(group)
        return groups


def one_line(sentences: Iterable[str]) -> str:
    folded = (" ".join(sentence.split()) for sentence in sentences)
    return "".join(text + (" " if ends_a_sentence(text) else SENTENCE_SPACE) for text in folded).rstrip()


def _trigrams(text: str) -> Iterable[tuple[str, ...]]:
    words = WORD.findall(text.lower())
    return zip(words, words[1:], words[2:], strict=False)
