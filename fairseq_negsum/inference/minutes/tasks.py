"""The tasks that a long meeting's notes pass over. Asked for them, a writer invents some, so lines are judged."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fairseq_negsum.checking.passages import terms
from fairseq_negsum.inference.minutes.notes import Note
from fairseq_negsum.inference.minutes.sorting import REMARKS, kinds
from fairseq_negsum.inference.minutes.substance import ENOUGH, substances
from fairseq_negsum.inference.quoting import quoted
from fairseq_negsum.inference.revising import Reviser
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD
from fairseq_negsum.writers.reading import Reading
from fairseq_negsum.writers.writer import Writer

_POSSIBLE, _SURE = 0.04, 0.6  # The graph's chance that a line is a task, and the writer's.
_A_TASK = {"actions": 1.0, "talk": 0.0}
_TAKES = re.compile(r"\bI(?:['’]ll| will| shall| can(?!['’])|(?:['’]m| am) go(?:nna|ing to))\b(?! not\b)")
_YOU = re.compile(r"\byou\b", re.IGNORECASE)
_SUBJECT = re.compile(
    r"(?:The )?(?P<owner>[^\W\d][\w.'’-]*(?: [\w.'’()-]+){0,5}?),? (?:will|is|are|was|plans?|planned|\w+ed to)\b"
)


def with_tasks(notes: Sequence[Note], chances: Mapping[Line, float], reviser: Reviser, writer: Writer) -> list[Note]:
    """A line is a task if the graph and the writer both say so. It is quoted, unless a note tells of it."""
    found, lines = list(notes), [line for line, chance in chances.items() if chance >= _POSSIBLE]
    told = {
        line: own for line, own in zip(lines, substances([own.text for own in lines]), strict=True) if own >= ENOUGH
    }
    for line, own in zip(told, kinds(REMARKS, [line.text for line in told], writer), strict=True):
        if own["actions"] < _SURE:
            continue
        for number, note in enumerate(found):
            matter = reviser.substance(note.text)
            tells_of_it = note.kind == "actions" or 2 * len(matter & terms(line.text)) >= len(matter)
            if line in note.evidence and tells_of_it and note.substance >= ENOUGH:
                found[number] = replace(note, chances=_A_TASK)
                break
        else:
            (quote,) = quoted([line])
            place = next((n for n, note in enumerate(found) if note.evidence[0].span > line.span), len(found))
            found.insert(place, Note(quote.text, _A_TASK, [line], 1.0, is_quoted=True, substance=told[line]))
    return found


def owner(note: Note, reading: Reading) -> str | None:
    if note.kind != "actions":
        return None
    return _owner_in(note.evidence[0], reading) if note.is_quoted else _subject(note, reading.speakers)


def _owner_in(line: Line, reading: Reading) -> str | None:
    """Who says "I'll", or whom they call by name before a "you". With both or neither, the quotation must tell."""
    if _TAKES.search(line.text):
        return None if _YOU.search(line.text) else line.speaker.partition(" (")[0] or None
    first, _, rest = line.text.partition(", ")
    is_a_name = any(first in own.split() for own in reading.speakers) or any(
        re.search(rf"[a-z] {re.escape(first)}\b", own.text) for own in reading.lines
    )
    return first if first.istitle() and is_a_name and _YOU.search(rest) else None


def _subject(note: Note, speakers: Sequence[str]) -> str | None:
    """Its sentence's subject, if that person speaks or is named in its turns."""
    if (subject := _SUBJECT.match(note.text)) is None:
        return None
    name, words = subject["owner"], set(WORD.findall(subject["owner"].lower())) - {"and"}
    there = {word for line in note.evidence for word in WORD.findall(f"{line.speaker} {line.text}".lower())}
    known = [speaker for speaker in speakers if words <= set(WORD.findall(speaker.lower()))]
    spelled = {word for line in note.evidence for word in WORD.findall(line.text) if word[0].isupper()}
    is_a_name = set(WORD.findall(name)) - {"and"} <= spelled | {*WORD.findall(" ".join(speakers))}
    is_a_name = is_a_name and not words <= FUNCTION_WORDS
    if not words <= there or not (known or (is_a_name and not note.text.startswith("The "))):
        return None
    return known[0].partition(" (")[0] if len(known) == 1 else name
