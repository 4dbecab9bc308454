"""A source as an instruction model reads it, with each line's place in the input."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import groupby

from fairseq_negsum.text.chat_lines import DATE
from fairseq_negsum.text.language import language
from fairseq_negsum.text.lines import Line, short_sentences, source_lines
from fairseq_negsum.text.records import Kind, Record
from fairseq_negsum.text.transcript import Transcript
from fairseq_negsum.writers.tidying import Said, tidied
from fairseq_negsum.writers.writer import Prompt

_WHOLE_TURN = 220  # Characters. A longer turn is cited by its sentences.
_SYSTEM = "You write short, exact notes on conversations. You state only what was said."
_FRAME = "<conversation>\n{text}\n</conversation>\n\n"


def about(source: str, request: str, start: str = "", is_grounded: bool = False, subject: str = "") -> Prompt:
    """All prompts begin alike, so that a writer reads a source once for all of them."""
    return Prompt(_FRAME + request.replace("{text}", "{ text }"), source, start, _SYSTEM, is_grounded, subject)


class Reading:
    def __init__(self, record: Record, kind: Kind, lines: Sequence[Line] | None = None) -> None:
        """`lines` stand for the record's, where those are speech that the caller has cleaned."""
        self.record, self.kind, self._addressed = record, kind, dict[int, str]()
        self._is_speech = lines is not None
        self.transcript = Transcript.of(record.text, record.turns) if kind == "dialogue" else None
        if lines is None and self.transcript:
            said = tidied(record.turns)
            self._addressed = {own.number: own.to for own in said}
            lines = [line for own in said for line in _placed(own, self.transcript)]
        self.lines = source_lines(record, kind) if lines is None else list(lines)
        self.speakers = list(dict.fromkeys(line.speaker for line in self.lines if line.speaker))

    @cached_property
    def language(self) -> str:
        return language(self.record)

    def only(self, lines: Iterable[Line]) -> "Reading":
        part = copy(self)
        part.lines = list(lines)
        return part

    def said(self, lines: Iterable[Line]) -> list[Said]:
        return [
            Said(own[0].turn, own[0].speaker, " ".join(line.text for line in own), self._addressed.get(own[0].turn, ""))
            for own in (list(run) for _, run in groupby(lines, self._key))
        ]

    def _key(self, line: Line) -> object:
        """Speech comes cut into captions, which one voice's run joins."""
        return (self._is_speech and line.speaker) or line.turn

    def text(self, lines: Iterable[Line] | None = None) -> str:
        """A chat of several days has each day's date above it, which parts its matters."""
        days = groupby(self.said(self.lines if lines is None else lines), lambda said: self._days.get(said.number))
        return "\n\n".join(f"[{day}]\n" * bool(day) + "\n".join(map(str, said)) for day, said in days)

    @cached_property
    def _days(self) -> dict[int, str]:
        turns = self.transcript.turns if self.transcript else ()
        days = {number: day[0] for number, turn in enumerate(turns) if (day := re.match(DATE, turn.time or ""))}
        return days if len(set(days.values())) > 1 else {}


def _placed(said: Said, transcript: Transcript) -> Iterator[Line]:
    """A sentence that was changed within has its whole turn's place."""
    first, last = transcript.spans[said.number]
    done = first
    for text in [said.text] if len(said.text) <= _WHOLE_TURN else short_sentences(said.text):
        found = re.compile(r"\s+".join(map(re.escape, text.split()))).search(
            transcript.spoken, done, min(last, done + 10**4)
        )
        start = found.start() if found and transcript.spoken[first : min(found.start(), first + 200)].strip() else first
        done = found.end() if found else done
        yield Line(said.number, said.speaker, text, (start, found.end() if found else last))
