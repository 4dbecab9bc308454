"""Which of a source's turns to quote: for a doubtful sentence, for an untold ending, or to fill a summary."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile

from fairseq_negsum.checking.figures import items
from fairseq_negsum.checking.passages import MANNERS, terms
from fairseq_negsum.inference import length
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.roles import role
from fairseq_negsum.text.sentences import ends_a_sentence, sentences
from fairseq_negsum.writers.reading import Reading

_LAST_NEWS, _TOLD = 4, 0.3  # A last line with so many words of substance is untold under this share of them.
_A_COURTESY = 5  # It outweighs so many words of substance.
_SOON = 8  # Lines.
_TRIED = 8  # Of the untold lines, for each quotation that fills a summary.
_REPORTING = "the group, team or meeting decided, agreed or settled"
_ANSWER = re.compile(r"(?:yes|no|ok(?:ay)?)\W*$", re.IGNORECASE)
_LONGEST_QUOTE, _NEWS = 40, 2  # In words, and in words of substance that the summary lacks.


@dataclass(frozen=True)
class Point:
    text: str
    lines: Sequence[Line]


class Quoter:
    def __init__(self, reading: Reading) -> None:
        self.reading, self._empty = reading, MANNERS | terms(" ".join((_REPORTING, *reading.speakers)))

    def substance(self, text: str) -> set[str]:
        return terms(text) - self._empty

    def quotes(self, lines: Sequence[Line], told: set[str]) -> Iterator[Point]:
        """Of those that add to what is `told`, which grows. An answer stays with its question, even "No thanks"."""
        new, before = list[Line](), set(told)
        for own in self._with_corrections(lines):
            is_an_answer = new and new[-1].text.endswith("?") and new[-1].turn + 1 == own.turn
            line = replace(own, text=self._without_manners(own.text) or (own.text if is_an_answer else ""))
            said = self.substance(line.text)
            if line.text and (is_an_answer or len(said - before) >= max(_NEWS, len(said) / 3)):
                new.append(line)
                told |= said
        return _with_answers(quoted(new))

    def _with_corrections(self, lines: Sequence[Line]) -> list[Line]:
        """Where a speaker soon says much the same again, that may correct it."""
        found, every = set(lines), self.reading.lines
        for line in lines:
            said, at = self.substance(line.text), every.index(line)
            again = (own for own in every[at + 1 : at + _SOON] if own.speaker == line.speaker)
            found.update(own for own in again if 2 * len(said & self.substance(own.text)) >= max(len(said), 4))
        return sorted(found, key=lambda line: line.span)

    def _without_manners(self, text: str) -> str:
        """At its two ends."""
        said = sentences(text)
        kept = [number for number, own in enumerate(said) if not self._is_manners(own)]
        return " ".join(said[kept[0] : kept[-1] + 1]) if kept else ""

    def _is_manners(self, sentence: str) -> bool:
        has_a_figure, courtesies = any(map(str.isdecimal, items(sentence))), len(terms(sentence) & MANNERS)
        return (
            not has_a_figure
            and len(self.substance(sentence)) < _A_COURTESY * courtesies
            and not _ANSWER.match(sentence)
        )

    def ending(self, told: set[str], was_cut: bool) -> Iterator[Point]:
        """A customer's question that got no reply. Or an agent's last word, or what a cut lost, if that is untold."""
        if not (lines := self.reading.lines):
            return iter(())
        unanswered = list(takewhile(lambda line: role(line.speaker) == "customer", reversed(lines)))
        if self.reading.language == "en" and len(unanswered) == len(lines):
            return iter([Point("Nobody has answered.", lines[-1:])])
        if self.reading.language == "en" and (asked := [line for line in unanswered if line.text.endswith("?")]):
            (quote,) = quoted([replace(asked[0], speaker="")])
            return iter([Point(f"Nobody has answered the customer's last question: {quote.text}", asked[:1])])
        for line in reversed(lines[: len(lines) - len(unanswered)] if was_cut or role(lines[-1].speaker) else ()):
            if len(said := self.substance(text := self._without_manners(line.text))) >= _LAST_NEWS:
                return self.quotes([line] * (len(said & told) < _TOLD * len(said) and not text.endswith("?")), told)
        return iter(())

    def best_untold(self, points: Sequence[Point], room: int) -> Point | None:
        told = terms(" ".join(own.text for own in points))
        lines = (line for line in self.reading.lines if line.words < room and not line.text.endswith("?"))
        news = {line: new for line in lines if len(new := self.substance(line.text) - told) > _NEWS}
        best = sorted(news, key=lambda line: -len(news[line]) * (1 + any(map(str.isdecimal, news[line]))))[:_TRIED]
        quotes = (quote for line in best for quote in self.quotes([line], set(told)))
        return next((own for own in quotes if word_count([own]) <= room and own not in points), None)


def _with_answers(quotes: Iterable[Point]) -> Iterator[Point]:
    """A question and its answer become one point, so that a limit on words cannot leave half of it."""
    points: list[Point] = []
    for own in quotes:
        if points and points[-1].text.endswith('?"') and points[-1].lines[-1].turn + 1 == own.lines[0].turn:
            own = Point(f"{points[-1].text} {own.text}", [*points.pop().lines, *own.lines])
        points.append(own)
    return iter(points)


def word_count(points: Iterable[Point]) -> int:
    return sum(len(own.text.split()) for own in points)


def quoted(lines: Iterable[Line]) -> Iterator[Point]:
    for (_, speaker), run in groupby(lines, lambda line: (line.turn, line.speaker)):
        own = list(run)
        gaps = (" … " if b.span[0] - a.span[1] > 3 else " " for a, b in pairwise(own))
        text = own[0].text + "".join(gap + line.text for gap, line in zip(gaps, own[1:], strict=True))
        if len(text.split()) > _LONGEST_QUOTE:
            text = f"{text[: length.cut_at(text, _LONGEST_QUOTE)]}…"
        text = f'"{text}"' if ends_a_sentence(text) or text.endswith(("。", "…")) else f'"{text}".'
        yield Point(f"{speaker}: {text}" if speaker else text, own)
