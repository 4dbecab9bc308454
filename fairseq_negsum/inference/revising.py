"""From an instruction model's draft to a summary that can be acted on: no doubtful sentence, and with its ending."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile

from fairseq_negsum.checking.claims import claims
from fairseq_negsum.checking.details import Details
from fairseq_negsum.checking.figures import items
from fairseq_negsum.checking.passages import MANNERS, terms
from fairseq_negsum.checking.pronouns import with_names
from fairseq_negsum.inference import length
from fairseq_negsum.inference.citing import Citations
from fairseq_negsum.inference.engine import Statement
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.roles import role
from fairseq_negsum.text.sentences import ends_a_sentence, sentences
from fairseq_negsum.writers.reading import Reading
from fairseq_negsum.writers.writer import Reply

_BAR_A_WORD = 0.1  # The belief that a sentence needs, in nats. A long one has more ways to be wrong.
_OPENING = 1.5  # The first sentence only tells the request, and is seldom wrong.
_QUOTED = 0.35  # Turns stand in for a sentence only if they hold this much of it.
_LAST_NEWS, _TOLD = 4, 0.3  # A last line with so many words of substance is untold under this share of them.
_A_COURTESY = 5  # It outweighs so many words of substance.
_SOON = 8  # Lines.
_TRIED = 8  # Of the untold lines, for each quotation that fills a summary.
_REPORTING = "the group, team or meeting decided, agreed or settled"
_ANSWER = re.compile(r"(?:yes|no|ok(?:ay)?)\W*$", re.IGNORECASE)
_LONGEST_QUOTE, _NEWS = 40, 2  # In words, and in words of substance that the summary lacks.


Judge = Callable[[Sequence[str]], Iterable[float]]


@dataclass(frozen=True)
class Point:
    text: str
    lines: Sequence[Line]


class Reviser:
    def __init__(self, reading: Reading, bar: float = 0.0) -> None:
        """`bar` is the belief that every sentence needs on top of that for its words."""
        self.reading, self.cited, self._bar = reading, Citations(reading), bar
        self._empty = MANNERS | terms(" ".join((_REPORTING, *reading.speakers)))
        self.details = Details(reading.text(), reading.language)

    def draft(self, reply: Reply) -> list[str]:
        """Whole ones, each once, and spelled as the source spells."""
        said = list(claims(reply.text, speakers := self.reading.speakers))
        said = [own for own in said if own.count('"') % 2 == 0]  # Else it is a piece of a quotation.
        said = said[:-1] if reply.was_cut and said and not ends_a_sentence(said[-1]) else said
        (draft,) = length.without_repeats([list(with_names(list(map(self.details.respelled, said)), speakers))])
        return [own if ends_a_sentence(own) or not own[-1].isascii() else f"{own}." for own in draft]

    def substance(self, text: str) -> set[str]:
        return terms(text) - self._empty

    def margin(self, sentence: str, belief: float) -> float:
        """Under 0, the sentence is doubtful."""
        return belief - self._bar - _BAR_A_WORD * len(sentence.split())

    def revised(self, reply: Reply, judge: Judge, words: int, filled: int = 0) -> list[Statement]:
        """Up to `filled` words, the turns that add most are quoted too."""
        points = self.points(reply, judge)
        points += self._ending(terms(" ".join(own.text for own in points)), reply.was_cut)
        while filled and points and (quote := self._best_untold(points, min(filled, words) - _words(points))):
            points.insert(_place(quote, points), quote)
        return self.within(points or list(quoted(self.reading.lines[-2:])), words)

    def points(self, reply: Reply, judge: Judge) -> list[Point]:
        """A doubtful sentence gives way to the turns that it tells of."""
        said = self.draft(reply)
        said = [own for own in said if len(self.substance(own)) > 1] or said[:1]
        found = enumerate(zip(said, judge(said), strict=True))
        doubts = [
            self.margin(own, belief + _OPENING * (not number)) < 0 or bool(self.details.missing(own))
            for number, (own, belief) in found
        ]
        told = terms(" ".join(own for own, is_doubtful in zip(said, doubts, strict=True) if not is_doubtful))
        points: list[Point] = []
        for sentence, is_doubtful in zip(said, doubts, strict=True):
            lines = self.cited.evidence(sentence)
            if not is_doubtful:
                points.append(Point(sentence, lines or (self.reading.lines if not self.reading.lines[3:] else ())))
            elif _QUOTED * len(matter := self.substance(sentence)) <= len(matter & terms(self.reading.text(lines))):
                for quote in self._quotes([*lines, *self._later_on(sentence, lines)], told):
                    points.insert(_place(quote, points), quote)
        return points

    def _later_on(self, sentence: str, lines: Sequence[Line]) -> list[Line]:
        """Where a plan changed, its first form has most of a sentence's words, and later turns have the rest."""
        held = terms(self.reading.text(lines))
        rest = " ".join(word for word in sentence.split() if self.substance(word) - held)
        return [own for own in self.cited.evidence(rest) if lines and own.span > lines[-1].span]

    def _quotes(self, lines: Sequence[Line], told: set[str]) -> Iterator[Point]:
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

    def _ending(self, told: set[str], was_cut: bool) -> Iterator[Point]:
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
                return self._quotes([line] * (len(said & told) < _TOLD * len(said) and not text.endswith("?")), told)
        return iter(())

    def _best_untold(self, points: Sequence[Point], room: int) -> Point | None:
        told = terms(" ".join(own.text for own in points))
        lines = (line for line in self.reading.lines if line.words < room and not line.text.endswith("?"))
        news = {line: new for line in lines if len(new := self.substance(line.text) - told) > _NEWS}
        best = sorted(news, key=lambda line: -len(news[line]) * (1 + any(map(str.isdecimal, news[line]))))[:_TRIED]
        quotes = (quote for line in best for quote in self._quotes([line], set(told)))
        return next((own for own in quotes if _words([own]) <= room and own not in points), None)

    def within(self, points: list[Point], words: int) -> list[Statement]:
        """The middle goes first, and of that what holds no figure or reference. Then the start, and never the end."""

        def worth(number: int) -> tuple[bool, float]:
            others = terms(" ".join(own.text for own in (*points[:number], *points[number + 1 :])))
            new = self.substance(points[number].text) - others
            has_a_figure = any(re.search(r"\d", own) for own in new)
            return has_a_figure, len(new) / len(points[number].text.split()) * (1 + number / len(points))

        while _words(points) > words and points[1:]:
            del points[min(range(1, len(points) - 1), key=worth, default=0)]
        if points and _words(points) > words:
            (text,), (only,) = length.within([[points[0].text]], words, [])[0], points
            points = [Point(text, only.lines)]
        return [self.cited.statement(own.text, own.lines) for own in points]


def _place(quote: Point, points: Sequence[Point]) -> int:
    """Behind the opening, and before what happened later, or an early turn would pass for the ending."""
    later = (n for n, own in enumerate(points) if n and own.lines and own.lines[0].span > quote.lines[0].span)
    return next(later, len(points))


def _with_answers(quotes: Iterable[Point]) -> Iterator[Point]:
    """A question and its answer become one point, so that a limit on words cannot leave half of it."""
    points: list[Point] = []
    for own in quotes:
        if points and points[-1].text.endswith('?"') and points[-1].lines[-1].turn + 1 == own.lines[0].turn:
            own = Point(f"{points[-1].text} {own.text}", [*points.pop().lines, *own.lines])
        points.append(own)
    return iter(points)


def _words(points: Iterable[Point]) -> int:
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
