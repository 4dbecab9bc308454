"""What a unit speaks of as known, and so what an extract must have named before it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from fairseq_negsum.extractor.prose import paragraphs
from fairseq_negsum.extractor.units import Units
from fairseq_negsum.text.turns import Span
from fairseq_negsum.text.words import FUNCTION_WORDS

Matter = int | str | tuple[str, int]
"""An entity's number, a surname, or a sentence or a paragraph by its number."""
_NOWHERE: Matter = ""
_PRONOUN = re.compile(r"(?i:he|him|his|she|her|it|its|they|them|their|this|that|these|those)")
_SHORT_PHRASE = re.compile(r"[Tt]h(?:e|is|at|ese|ose)(?: [a-z][\w-]*){1,2}(?: ?['’]s)?")
_NAME = re.compile(r"\b(?!(?:The|Mrs?|Ms|Miss|Dr)\b)[A-Z][\w-]+")
_FULL_NAME = re.compile(rf"(?:({_NAME.pattern}) )?({_NAME.pattern})\b(?! [A-Z])")
_OF_A_PERSON = re.compile(r"\b(?:[Hh](?:e|im|is|er)|[Ss]he)\b")
_THIS = r"(?:this(?! (?:week|month|year|morning|season|summer|time))|these)"
_OPENS_WITH_ONE = re.compile(
    r"\W*(?:(?:and|but|so|yet|however|now|then|also|in|for|with|after|at|by|on|all|of)\W+)*"
    rf"(?P<word>{_THIS}|it|its|they|their|that|those|such|both|here|or|"
    r"(?:an)?other|(?:an? |the )?(?:similar|same|previous|latter))\b",
    re.IGNORECASE,
)
_POINTS = re.compile(rf"\b{_THIS}\b")
_LEADS_ON = re.compile(
    r"\b(?:[Tt]he (?:following|above)|as follows|(?:above|below)(?= ?[.,:)]| (?:is|are|to|for|and|shows?)\b))|\?\s*$"
)
_LONGEST_PARAGRAPH = 8  # Sentences. A longer one is rather a text that has lost its line breaks.


class Introductions:
    """A want is met by an earlier unit that gives it. So a chain of mentions leads back to a name."""

    def __init__(self, units: Units) -> None:
        self._units, self._linked = units, set[int]()
        self.gives: list[set[Matter]] = [{("sentence", own)} for own in units.sentence]
        self.wants: list[set[Matter]] = [{_NOWHERE} if _LEADS_ON.search(own) else set() for own in units.texts(True)]
        """Both are by unit."""
        for number, mentions in enumerate(units.entities):
            for start, is_short in _mentions(units.text, mentions):
                self._mention(number, start, is_short)
        for surname, start, is_short in _surnames(units.text[: units.spans[-1][1]] if units.spans else ""):
            self._mention(surname, start, is_short)
        for sentence in units.members:
            for start in set(_pointers(units.text, *units.span(sentence))) - self._linked:
                self.wants[self._unit_at(start)].add(("sentence", sentence - 1))
        self._tie_paragraphs()

    def _tie_paragraphs(self) -> None:
        """Most sentences lean on their paragraph's start, in ways that no word shows."""
        units, members = self._units, list(self._units.members.values())
        for number, paragraph in enumerate(paragraphs(units.text, list(map(units.span, units.members)))):
            for place in paragraph if len(paragraph) <= min(_LONGEST_PARAGRAPH, len(members) - 1) else ():
                for unit in members[place]:
                    self.wants[unit].update([("paragraph", number)] * (place > paragraph.start))
                    self.gives[unit].add(("paragraph", number))

    def _mention(self, matter: Matter, start: int, is_short: bool) -> None:
        unit = self._unit_at(start)
        if is_short:
            self._linked.add(start)
            self.wants[unit] |= {matter} - self.gives[unit]
        self.gives[unit].add(matter)

    def _unit_at(self, offset: int) -> int:
        return max(bisect_right(self._units.spans, offset, key=lambda span: span[0]) - 1, 0)


def _mentions(text: str, spans: Sequence[Span]) -> Iterator[tuple[int, bool]]:
    """Each one's start, and whether it leans on an earlier one: "she", "the ban", "Mr Hall"."""
    fullest, is_named = 0, False
    for start, end in spans:
        names, is_a_pronoun = len(_NAME.findall(own := text[start:end])), _PRONOUN.fullmatch(own) is not None
        is_short = is_a_pronoun or _SHORT_PHRASE.fullmatch(own) or (names == 1 < fullest and len(own.split()) < 3)
        yield start, is_named and bool(is_short)
        fullest, is_named = max(fullest, names), is_named or not is_a_pronoun


def _surnames(text: str) -> Iterator[tuple[str, int, bool]]:
    """In a long article, the entities often part one person into several."""
    is_bare_at_first = dict[str, bool]()
    for own in _FULL_NAME.finditer(text):
        is_bare = not own[1] or own[1].lower() in FUNCTION_WORDS
        if not is_bare_at_first.setdefault(own[2], is_bare) and own[2].lower() not in FUNCTION_WORDS:
            yield own[2], own.start(2), is_bare


def _pointers(text: str, start: int, end: int) -> Iterator[int]:
    """A sentence's words that point back. Where no entity says to what, it is taken to be in the sentence before."""
    if (person := _OF_A_PERSON.search(text, start, end)) and not _NAME.search(text, start + 2, person.start()):
        yield person.start()
    if opening := _OPENS_WITH_ONE.match(text, start, end):
        yield opening.start("word")
    yield from (own.start() for own in _POINTS.finditer(text, start, end))
