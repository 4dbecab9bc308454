"""What an extract is made of, and which units cannot be parted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from fairseq_negsum.base.batching import runs
from fairseq_negsum.extractor import prose
from fairseq_negsum.extractor.graph import Graph
from fairseq_negsum.extractor.oracle import MOST_EDUS, MOST_SENTENCES
from fairseq_negsum.extractor.wording import GAP, as_sentence, one_line
from fairseq_negsum.text.turns import Span

_CONJUNCTION = re.compile(r"(?:and|but|or)\b")
_ASIDE = re.compile(r"\([^()]*\)(?: *--)?")  # Such as "(CNN) --", which spaCy often takes for a subject.
_SUBORDINATOR = r"if|when|while|although|though|because|since|unless|after|before|as|despite|whereas|once"
_HANGS_BACK = re.compile(
    rf"\W*(?:{_SUBORDINATOR}|which|who|whom|whose|where|that|so|to|with|for|by|than|\w+(?:ing|ed)|is|are|was|were|ha[sd]|"
    r"have|will|would|can|could|said|says)\b"
)
_HANGS_ON = re.compile(rf"\W*(?:{_SUBORDINATOR}|according)\b", re.IGNORECASE)
_CAN_GO = re.compile(r"(?:after|before|when|while|because|following|despite|although|as (?:he|she|it|they|the|part))\b")
_REPORTS = re.compile(r"\b(?:sa(?:ys?|id)|told|tells|(?:add|confirm|reveal|announc|report|explain)(?:s|es|ed))\b[^:]*$")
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

    @classmethod
    def of(cls, text: str, graph: Graph, sentences: bool = False, is_speech: bool = False) -> "Units":
        spans = [(a, b) for a, b in (graph.sentence_spans if sentences else graph.edu_spans).tolist()]
        if sentences:
            return cls(text, spans, list(range(len(spans))), [], MOST_SENTENCES, is_speech)
        return cls(text, spans, graph.edu_sentence.tolist(), graph.needs.tolist(), MOST_EDUS, is_speech)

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
            start, end = self._span(number)
            is_heading = end - start < _LONGEST_HEADING and _HEADING_END.match(self.text, end - 1)
            places[number], place = place, 1 if is_heading else place + 1
        return [places[number] for number in self.sentence]

    def points_back(self, unit: int) -> bool:
        """Would its sentence seem to speak of whatever stands before it in an extract?"""
        return _POINTS_BACK.match(self._clean_texts[unit]) is not None

    def is_quoted(self, sentence: int) -> bool:
        return self._clean_texts[self.members[sentence][0]].startswith(('"', "“", "'", "‘", "`"))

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
                line = as_sentence(self.text, spans, self._span(self.sentence[first]))
            else:
                line = " ".join(self.text[start:end] for start, end in spans)
            yield skips and (self.is_speech or (whole and self.points_back(first))), line

    def extract(self, chosen: Iterable[int], whole: bool = False) -> str:
        return one_line(f"{GAP} " * gap + line for gap, line in self.sentences(list(chosen), whole))

    def groups(self) -> list[frozenset[int]]:
        """Each unit of the prose with those that it needs, and each whole sentence."""
        texts, needed = self._clean_texts, dict[int, list[int]]()
        for unit, other in (*self.needs, *self._joined()):
            if not _ASIDE.fullmatch(texts[other]):
                needed.setdefault(unit, []).append(other)
        sentences = [" ".join(texts[unit] for unit in own).strip() for own in self.members.values()]
        groups = []
        for own, is_prose in zip(
            self.members.values(), prose.is_prose(self.text, sentences, self.is_speech), strict=True
        ):
            if is_prose:
                is_quoted = self.is_quoted(self.sentence[own[0]])  # It needs its speaker.
                parts = (self._closed(unit, needed, own) for unit in own if not is_quoted)
                groups += [*parts, frozenset(own)]
        return [group for group in dict.fromkeys(groups) if not all(_ASIDE.fullmatch(texts[unit]) for unit in group)]

    def _closed(self, unit: int, needed: dict[int, list[int]], sentence: list[int]) -> frozenset[int]:
        texts, group, waiting = self._clean_texts, {unit}, [unit]
        while waiting:
            new = set(needed.get(waiting.pop(), ())) - group
            if not new and not waiting:  # Where the parse is wrong, the first word still shows a dependent clause.
                first, last = min(group), max(group)
                if first > sentence[0] and (_HANGS_BACK.match(texts[first]) or _ASIDE.fullmatch(texts[first])):
                    new = {first - 1}
                elif (
                    last < sentence[-1]
                    and _HANGS_ON.match(texts[first])
                    and not any("," in texts[n] for n in group - {last})
                ):
                    new = {last + 1}
            group |= new
            waiting += new
        return frozenset(group)

    def _joined(self) -> Iterator[tuple[int, int]]:
        """Punctuation shows which neighbours cannot be parted."""
        texts = self._clean_texts
        for unit, (before, own) in enumerate(pairwise(texts), 1):
            if self.sentence[unit] == self.sentence[unit - 1]:
                runs_on = before[-1:].isalnum() or before.endswith(":")
                can_go = _CONJUNCTION.match(own) or (runs_on and _CAN_GO.match(own))
                if can_go or (runs_on and not _REPORTS.search(before[-60:])):
                    yield unit, unit - 1
                if runs_on and not can_go and not _ASIDE.fullmatch(own):
                    yield unit - 1, unit

    def _span(self, sentence: int) -> Span:
        own = self.members[sentence]
        return self.spans[own[0]][0], self.spans[own[-1]][1]

    def _pieces(self, sentence: int, span: Span) -> list[Span]:
        kept = self._without_clutter[sentence]
        return [(max(start, span[0]), min(end, span[1])) for start, end in kept if start < span[1] and end > span[0]]

    @cached_property
    def _without_clutter(self) -> dict[int, list[Span]]:
        return {n: list(prose.without_clutter(self.text, *self._span(n), is_first=n < 3)) for n in self.members}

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
