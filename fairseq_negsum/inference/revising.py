"""From an instruction model's draft to a summary that can be acted on: no doubtful sentence, and with its ending."""

import re
from collections.abc import Callable, Iterable, Sequence

from fairseq_negsum.checking.claims import claims
from fairseq_negsum.checking.details import Details
from fairseq_negsum.checking.passages import terms
from fairseq_negsum.checking.pronouns import with_names
from fairseq_negsum.inference import length
from fairseq_negsum.inference.citing import Citations
from fairseq_negsum.inference.engine import Statement
from fairseq_negsum.inference.quoting import Point, Quoter, quoted, word_count
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.sentences import ends_a_sentence
from fairseq_negsum.writers.reading import Reading
from fairseq_negsum.writers.writer import Reply

_BAR_A_WORD = 0.1  # The belief that a sentence needs, in nats. A long one has more ways to be wrong.
_OPENING = 1.5  # The first sentence only tells the request, and is seldom wrong.
_QUOTED = 0.35  # Turns stand in for a sentence only if they hold this much of it.

Judge = Callable[[Sequence[str]], Iterable[float]]


class Reviser:
    def __init__(self, reading: Reading, bar: float = 0.0) -> None:
        """`bar` is the belief that every sentence needs on top of that for its words."""
        self.reading, self.cited, self._bar = reading, Citations(reading), bar
        self._quoter = Quoter(reading)
        self.substance = self._quoter.substance
        self.details = Details(reading.text(), reading.language)

    def draft(self, reply: Reply) -> list[str]:
        """Whole ones, each once, and spelled as the source spells."""
        said = list(claims(reply.text, speakers := self.reading.speakers))
        said = [own for own in said if own.count('"') % 2 == 0]  # Else it is a piece of a quotation.
        said = said[:-1] if reply.was_cut and said and not ends_a_sentence(said[-1]) else said
        (draft,) = length.without_repeats([list(with_names(list(map(self.details.respelled, said)), speakers))])
        return [own if ends_a_sentence(own) or not own[-1].isascii() else f"{own}." for own in draft]

    def margin(self, sentence: str, belief: float) -> float:
        """Under 0, the sentence is doubtful."""
        return belief - self._bar - _BAR_A_WORD * len(sentence.split())

    def revised(self, reply: Reply, judge: Judge, words: int, filled: int = 0) -> list[Statement]:
        """Up to `filled` words, the turns that add most are quoted too."""
        points = self.points(reply, judge)
        points += self._quoter.ending(terms(" ".join(own.text for own in points)), reply.was_cut)
        while (
            filled and points and (quote := self._quoter.best_untold(points, min(filled, words) - word_count(points)))
        ):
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
                for quote in self._quoter.quotes([*lines, *self._later_on(sentence, lines)], told):
                    points.insert(_place(quote, points), quote)
        return points

    def _later_on(self, sentence: str, lines: Sequence[Line]) -> list[Line]:
        """Where a plan changed, its first form has most of a sentence's words, and later turns have the rest."""
        held = terms(self.reading.text(lines))
        rest = " ".join(word for word in sentence.split() if self.substance(word) - held)
        return [own for own in self.cited.evidence(rest) if lines and own.span > lines[-1].span]

    def within(self, points: list[Point], words: int) -> list[Statement]:
        """The middle goes first, and of that what holds no figure or reference. Then the start, and never the end."""

        def worth(number: int) -> tuple[bool, float]:
            others = terms(" ".join(own.text for own in (*points[:number], *points[number + 1 :])))
            new = self.substance(points[number].text) - others
            has_a_figure = any(re.search(r"\d", own) for own in new)
            return has_a_figure, len(new) / len(points[number].text.split()) * (1 + number / len(points))

        while word_count(points) > words and points[1:]:
            del points[min(range(1, len(points) - 1), key=worth, default=0)]
        if points and word_count(points) > words:
            (text,), (only,) = length.within([[points[0].text]], words, [])[0], points
            points = [Point(text, only.lines)]
        return [self.cited.statement(own.text, own.lines) for own in points]


def _place(quote: Point, points: Sequence[Point]) -> int:
    """Behind the opening, and before what happened later, or an early turn would pass for the ending."""
    later = (n for n, own in enumerate(points) if n and own.lines and own.lines[0].span > quote.lines[0].span)
    return next(later, len(points))
