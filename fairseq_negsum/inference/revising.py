"""From an instruction model's draft to a summary that can be acted on: no doubtful sentence, and with its ending."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, takewhile

from fairseq_negsum.checking.claims import claims
from fairseq_negsum.checking.details import Details
from fairseq_negsum.checking.passages import MANNERS, terms
from fairseq_negsum.checking.pronouns import with_names
from fairseq_negsum.inference import length
from fairseq_negsum.inference.citing import Citations
from fairseq_negsum.inference.engine import Statement
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.roles import role
from fairseq_negsum.text.sentences import ends_a_sentence, sentences
from fairseq_negsum.text.words import is_negated
from fairseq_negsum.writers.reading import Reading
from fairseq_negsum.writers.writer import Reply

_BAR, _BAR_A_WORD = 0.7, 0.1  # The belief that a sentence needs, in nats. A long one has more ways to be wrong.
_OPENING = 1.5  # The first sentence only tells the request, and is seldom wrong.
_LATE = 0.6  # Of the source's words of substance.
_LONGEST_QUOTE, _NEWS = 40, 2  # In words, and in words of substance that the summary lacks.


@dataclass(frozen=True)
class Point:
    text: str
    lines: Sequence[Line]


class Reviser:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.cited = reading, Citations(reading)
        self._empty = MANNERS | terms(" ".join(reading.speakers))
        self.details = Details(reading.text(), reading.language)

    def draft(self, reply: Reply) -> list[str]:
        """Whole ones, each once, and spelled as the source spells."""
        said = list(claims(reply.text, speakers := self.reading.speakers))
        said = said[:-1] if reply.was_cut and said and not ends_a_sentence(said[-1]) else said
        (draft,) = length.without_repeats([list(with_names(list(map(self.details.respelled, said)), speakers))])
        return [own if ends_a_sentence(own) or not own[-1].isascii() else f"{own}." for own in draft]

    def substance(self, text: str) -> set[str]:
        return terms(text) - self._empty

    def is_doubtful(self, sentence: str, belief: float) -> bool:
        return belief < _BAR + _BAR_A_WORD * len(sentence.split()) or bool(self.details.missing(sentence))

    def revised(self, reply: Reply, judge: Callable[[Sequence[str]], Iterable[float]], words: int) -> list[Statement]:
        said = self.draft(reply)
        said = [own for own in said if len(self.substance(own)) > 1] or said[:1]
        found = enumerate(zip(said, judge(said), strict=True))
        doubts = [self.is_doubtful(own, belief + _OPENING * (not number)) for number, (own, belief) in found]
        told = terms(" ".join(own for own, is_doubtful in zip(said, doubts, strict=True) if not is_doubtful))
        points: list[Point] = []
        for sentence, is_doubtful in zip(said, doubts, strict=True):
            lines = self.cited.evidence(sentence)
            points += self._quotes(lines, told) if is_doubtful else [Point(sentence, lines)]
        points += self._ending(points, told, reply.was_cut)
        points = points or list(quoted(self.reading.lines[-2:]))
        return self.within(points, words)

    def _quotes(self, lines: Sequence[Line], told: set[str]) -> Iterator[Point]:
        """Of those that add to what is `told`, which grows. A short answer stays with its question."""
        new: list[Line] = []
        for before, line in zip([None, *lines], lines, strict=False):
            said = self.substance(line.text)
            is_an_answer = before in new and before.text.endswith("?") and before.speaker != line.speaker
            if is_an_answer or len(said - told) >= max(_NEWS, len(said) / 3):
                new.append(line)
                told |= said
        return quoted(replace(line, text=self._without_manners(line.text)) for line in new)

    def _without_manners(self, text: str) -> str:
        """At its two ends."""
        said = sentences(text)
        kept = [n for n, own in enumerate(said) if self.substance(own) or is_negated(own)] or [0, len(said)]
        return " ".join(said[kept[0] : kept[-1] + 1])

    def _ending(self, points: Sequence[Point], told: set[str], was_cut: bool) -> Iterator[Point]:
        """A customer's question that got no reply. Or, where the draft stops early, the late line that says most."""
        lines = self.reading.lines
        if not lines:
            return iter(())
        unanswered = list(takewhile(lambda line: role(line.speaker) == "customer", reversed(lines)))
        if self.reading.language == "en" and len(unanswered) == len(lines):
            return iter([Point("Nobody has answered.", lines[-1:])])
        if self.reading.language == "en" and (asked := [line for line in unanswered if line.text.endswith("?")]):
            (quote,) = quoted([replace(asked[0], speaker="")])
            return iter([Point(f"Nobody has answered the customer's last question: {quote.text}", asked[:1])])
        sizes = list(accumulate(len(self.substance(line.text)) for line in lines))
        late = [line for line, size in zip(lines, sizes, strict=True) if size >= _LATE * sizes[-1]]
        if not was_cut and not set(late).isdisjoint(line for point in points for line in point.lines):
            return iter(())
        return self._quotes([max(reversed(late), key=lambda line: len(self.substance(line.text) - told))], told)

    def within(self, points: list[Point], words: int) -> list[Statement]:
        """The middle goes first, and of that what holds no figure or reference. Then the start, and never the end."""

        def worth(number: int) -> tuple[bool, float]:
            others = terms(" ".join(own.text for own in (*points[:number], *points[number + 1 :])))
            new = self.substance(points[number].text) - others
            has_a_figure = any(re.search(r"\d", own) for own in new)
            return has_a_figure, len(new) / len(points[number].text.split()) * (1 + number / len(points))

        while _words(points) > words and points[1:]:
            del points[min(range(1, len(points) - 1), key=worth, default=0)]
        if _words(points) > words:
            (text,), (only,) = length.within([[points[0].text]], words, [])[0], points
            points = [Point(text, only.lines)]
        return [self.cited.statement(own.text, own.lines) for own in points]


def _words(points: Iterable[Point]) -> int:
    return sum(len(own.text.split()) for own in points)


def quoted(lines: Iterable[Line]) -> Iterator[Point]:
    for (_, speaker), run in groupby(lines, lambda line: (line.turn, line.speaker)):
        own = list(run)
        gaps = (" … " if b.span[0] - a.span[1] > 3 else " " for a, b in zip(own, own[1:], strict=False))
        text = own[0].text + "".join(gap + line.text for gap, line in zip(gaps, own[1:], strict=True))
        if len(text.split()) > _LONGEST_QUOTE:
            text = f"{text[: length.cut_at(text, _LONGEST_QUOTE)]}…"
        text = f'"{text}"' if ends_a_sentence(text) else f'"{text}".'
        yield Point(f"{speaker}: {text}" if speaker else text, own)
