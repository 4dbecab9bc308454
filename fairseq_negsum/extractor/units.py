"""What an extract is made of."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from fairseq_negsum.base.batching import runs
from fairseq_negsum.extractor import prose
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.extractor.graph import Graph, entity_spans
from fairseq_negsum.extractor.oracle import MOST_EDUS, MOST_SENTENCES
from fairseq_negsum.extractor.wording import GAP, as_sentence, one_line
from fairseq_negsum.text.turns import Span

QUOTES = ('"', "“", "'", "‘", "`")
_HEADING_END, _LONGEST_HEADING = re.compile(r"\w[ \t]*\n"), 80
_POINTS_BACK = re.compile(
    r"\W*(?:it|its|this|that|these|those|they|their|he|his|she|her|but|however|and|so|then|instead|such|both|also|yet|"
    r"thus|therefore|hence|otherwise)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Units:
    """The EDUs or the sentences of one article. With `whole`, a method gives what reads as sentences."""

    text: str
    spans: list[Span]
    sentence: list[int]
    needs: Sequence[Sequence[int]]
    usual_count: int
    is_speech: bool = False
    entities: Sequence[Sequence[Span]] = ()
    """Each one's mentions."""
    asides: Sequence[Span] = ()
    """What a page's tags set beside its running text."""

    @classmethod
    def of(cls, text: str, graph: Graph, sentences: bool = False, encoder: EncoderSpec | None = None) -> "Units":
        """They have entities if the graph's `encoder` is given."""
        spans = [(a, b) for a, b in (graph.sentence_spans if sentences else graph.edu_spans).tolist()]
        entities = entity_spans(text, graph, encoder) if encoder else ()
        if sentences:
            return cls(text, spans, list(range(len(spans))), [], MOST_SENTENCES, entities=entities)
        return cls(text, spans, graph.edu_sentence.tolist(), graph.needs.tolist(), MOST_EDUS, entities=entities)

    @cached_property
    def members(self) -> dict[int, list[int]]:
        """Each sentence's units."""
        return {number: list(own) for number, own in groupby(range(len(self.spans)), self.sentence.__getitem__)}

    def texts(self, whole: bool) -> list[str]:
        return self._clean_texts if whole else [self.text[start:end] for start, end in self.spans]

    def places(self) -> list[int]:
        """Each unit's sentence, counted from the start. After a heading, the count starts again at 1."""
        places, place = {}, 0
        for number in self.members:
            start, end = self.span(number)
            is_heading = end - start < _LONGEST_HEADING and _HEADING_END.match(self.text, end - 1)
            places[number], place = place, 1 if is_heading else place + 1
        return [places[number] for number in self.sentence]

    def points_back(self, unit: int) -> bool:
        """Would its sentence seem to speak of whatever stands before it in an extract?"""
        return _POINTS_BACK.match(self._clean_texts[unit]) is not None

    def is_quoted(self, sentence: int) -> bool:
        return self._clean_texts[self.members[sentence][0]].startswith(QUOTES)

    def passages(self, chosen: Iterable[int], whole: bool = False) -> list[list[Span]]:
        """For each sentence, its chosen units. Those that follow one another make one span."""
        passages = []
        for number, units in groupby(chosen, self.sentence.__getitem__):
            spans = [(self.spans[first][0], self.spans[last][1]) for first, last in runs(units)]
            passages.append((whole and [piece for span in spans for piece in self._pieces(number, span)]) or spans)
        return passages

    def sentences(self, chosen: Sequence[int], whole: bool = False) -> Iterator[tuple[bool, str]]:
        """Each with whether it needs a mark that something was left out before it."""
        firsts = [next(units) for _, units in groupby(chosen, self.sentence.__getitem__)]
        for place, (first, spans) in enumerate(zip(firsts, self.passages(chosen, whole), strict=True)):
            skips = place > 0 and self.sentence[first] > self.sentence[firsts[place - 1]] + 1
            if whole:
                line = as_sentence(self.text, spans, self.span(self.sentence[first]))
            else:
                line = " ".join(self.text[start:end] for start, end in spans)
            yield skips and (self.is_speech or (whole and self.points_back(first))), line

    def extract(self, chosen: Iterable[int], whole: bool = False) -> str:
        return one_line(f"{GAP} " * gap + line for gap, line in self.sentences(list(chosen), whole))

    def span(self, sentence: int) -> Span:
        own = self.members[sentence]
        return self.spans[own[0]][0], self.spans[own[-1]][1]

    def _pieces(self, sentence: int, span: Span) -> list[Span]:
        kept = self._without_clutter[sentence]
        return [(max(start, span[0]), min(end, span[1])) for start, end in kept if start < span[1] and end > span[0]]

    @cached_property
    def _without_clutter(self) -> dict[int, list[Span]]:
        return {n: list(prose.without_clutter(self.text, *self.span(n), is_first=n < 3)) for n in self.members}

    @cached_property
    def _clean_texts(self) -> list[str]:
        pieces = map(self._pieces, self.sentence, self.spans)
        return [
            "".join(
                " " * (n > 0 and self.text[start] not in ",.;:") + self.text[start:end]
                for n, (start, end) in enumerate(own)
            )
            for own in pieces
        ]
