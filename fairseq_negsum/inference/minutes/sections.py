"""The decisions, actions and problems of a meeting."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fairseq_negsum.checking.details import Details
from fairseq_negsum.checking.passages import Passages
from fairseq_negsum.inference.minutes import wording
from fairseq_negsum.inference.minutes.chooser import SURE, Scores
from fairseq_negsum.inference.minutes.tasks import EVERYONE, Tasks
from fairseq_negsum.inference.minutes.writer import LONGEST_QUOTE, Asked, Writer, quoted
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.records import SECTIONS
from fairseq_negsum.text.words import content_stems, is_negated

_THRESHOLDS = {"decisions": 0.08, "actions": 0.06, "problems": 0.25}
_QUESTIONS = {
    "decisions": ("What did they decide in the end?", "They decided"),
    "actions": ("What will {name} do?", "{name} will"),
    "problems": ("What is the problem?", "The problem is that"),
}
_MOST = {"decisions": 9, "actions": 10, "problems": 5}  # In an hour, unless more lines are sure.
_WORDS_AN_HOUR = 9000
_WORDS_AROUND = 30
_LEAST_SCORE = 0.65  # Above the checker's own bar, since a false item is worse than a missing one.
_QUOTED = 0.15  # No check stands behind a quote, so its line must be likelier.
_MOST_AGAIN = 3  # Other chosen lines that say the same, as more evidence.
_UNNAMED = "Someone"
_FORM = set(content_stems("decided problem someone everyone gonna wanna know mean think like kind sort thing stuff"))


@dataclass(frozen=True)
class Point:
    section: str
    line: int
    """The number of the line that was chosen."""
    text: str
    owner: str | None
    evidence: list[Line]


def chosen(scores: Scores, section: str) -> list[int]:
    """Best first. The bar is low, since people mark only one of the many lines that say a thing."""
    return sorted(np.flatnonzero(scores >= _THRESHOLDS[section]).tolist(), key=scores.__getitem__, reverse=True)


def sections(lines: Sequence[Line], scores: Mapping[str, Scores], tasks: Tasks, writer: Writer) -> list[Point]:
    """In the order of the meeting."""
    likely = {name: chosen(scores[name], name) for name in SECTIONS}
    hours = max(1.0, sum(line.words for line in lines) / _WORDS_AN_HOUR)
    most = {name: max(round(_MOST[name] * hours), int((scores[name] >= SURE).sum())) for name in SECTIONS}
    wanted = [
        (name, number, owner)
        for name in sorted(SECTIONS)  # Actions first, so that a task is not also listed as a decision.
        for number, owner in islice(_candidates(lines, scores[name], likely, name, tasks), most[name])
    ]
    asked = [Asked(_read(lines, number), *_QUESTIONS[name], owner or _UNNAMED) for name, number, owner in wanted]
    points: list[Point] = []
    for (section, number, owner), own, draft in zip(wanted, asked, writer.answers(asked), strict=True):
        line, around = lines[number], _around(lines, number)
        text = "".join(draft[:1])
        if text and (_is_told(text, owner, points) or wording.is_procedure(text)):
            continue
        if text and _keeps_to(text, owner, line, own.lines) and writer.supports(around, text, _LEAST_SCORE):
            text = _without_start(text, _QUESTIONS["problems"][1])
        elif _is_quotable(line, scores[section][number], section, owner) and not _is_told(line.text, owner, points):
            text = quoted(line) if owner in (None, line.speaker) else f"{quoted(line)} (for {owner})"
        else:
            continue
        gist = _gist(text, owner)
        alike = (lines[n] for n in likely[section] if len(gist & _gist(lines[n].text, owner)) > max(1, len(gist) // 4))
        again = islice((other for other in alike if not _differs(other.text, line.text)), _MOST_AGAIN)
        evidence = sorted({line, *Passages(around).evidence(text), *again}, key=lambda line: line.span)
        points.append(Point(section, number, text, owner, evidence))
    return sorted(points, key=lambda point: point.line)


def _candidates(
    lines: Sequence[Line], scores: Scores, likely: Mapping[str, list[int]], section: str, tasks: Tasks
) -> Iterator[tuple[int, str | None]]:
    """Lines with their owners. The extractor often takes a task for a decision."""
    if section != "actions":
        yield from ((number, None) for number in likely[section] if wording.may_be(section, lines[number].text))
        return
    mistaken = (number for number in likely["decisions"] if wording.bonus(section, lines[number].text) > 0)
    for number in dict.fromkeys([*likely[section], *mistaken]):
        owners = tasks.owners(lines[number], lines[number + 1 : number + 3], is_task=scores[number] >= _QUOTED)
        if number not in likely[section]:  # Then only a task for somebody else, and not "I will open the meeting".
            owners = [owner for owner in owners if owner not in (None, EVERYONE, lines[number].speaker)]
        yield from ((number, owner) for owner in owners)


def _read(lines: Sequence[Line], number: int) -> Sequence[Line]:
    """A line that stands by itself is read alone, since the model would mix its neighbours into it."""
    if wording.stands_alone(lines[number].text):
        return [lines[number]]
    return [line for line in _around(lines, number) if line.span <= lines[number].span]


def _around(lines: Sequence[Line], number: int) -> Sequence[Line]:
    """With what it refers to, and its answer."""

    def reach(step: int) -> int:
        at, words = number, _WORDS_AROUND
        while 0 <= at + step < len(lines) and (words := words - lines[at + step].words) >= 0:
            at += step
        return at

    return lines[reach(-1) : reach(1) + 1]


def _keeps_to(text: str, owner: str | None, line: Line, read: Sequence[Line]) -> bool:
    """Does it tell of this line, in no other words than were read? "They" are those who said "we"."""
    gist, said = _gist(text, owner), _gist(line.text, owner)
    known = {stem for own in read for stem in content_stems(f"{own.speaker} {own.text}")}
    is_theirs = not text.startswith("They") or re.search(r"\b(?:we|let's)\b", line.text, re.IGNORECASE)
    return bool(is_theirs) and gist <= known and 2 * len(gist & said) >= max(1, min(len(gist), len(said)))


def _is_quotable(line: Line, score: float, section: str, owner: str | None) -> bool:
    """A line that says itself what it is, or a likely task."""
    is_marked, words = wording.bonus(section, line.text) > 0, line.words
    if len(content_stems(line.text)) < 2 or re.search(r"\b(?:the|a|and|but|gonna)\W*$", line.text):
        return False
    if section == "actions":
        return words <= 2 * LONGEST_QUOTE and (score >= _QUOTED or (is_marked and owner is not None))
    return is_marked and words <= LONGEST_QUOTE and (section != "decisions" or score >= _QUOTED)


def _without_start(text: str, start: str) -> str:
    rest = text.removeprefix(f"{start} ")
    return text if rest == text else rest[0].upper() + rest[1:]


def _gist(text: str, owner: str | None) -> set[str]:
    return set(content_stems(text)) - set(content_stems(owner or "")) - _FORM


def _differs(text: str, other: str) -> bool:
    """In a negation, or by a name, a number or a date that the other lacks."""
    return is_negated(text) != is_negated(other) or bool(Details(other).missing(text))


def _is_told(text: str, owner: str | None, points: Sequence[Point]) -> bool:
    """A decision that is changed later is another one, and so is the same task for somebody else."""
    gist = _gist(text, owner)
    alike = (p for p in points if owner in (None, p.owner) and not _differs(text, p.text))
    return any(4 * len(gist & _gist(point.text, point.owner)) >= 3 * max(len(gist), 1) for point in alike)
