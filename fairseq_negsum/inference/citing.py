"""Ties a sentence to the lines of its source that it rests on."""

from collections.abc import Sequence
from typing import Any

from fairseq_negsum.checking.passages import Passages
from fairseq_negsum.inference.engine import Statement
from fairseq_negsum.text.lines import Line
from fairseq_negsum.writers.reading import Reading


class Citations:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.evidence = reading, Passages(reading.lines).evidence

    def statement(self, text: str, lines: Sequence[Line] | None = None) -> Statement:
        lines = self.evidence(text) if lines is None else lines
        quotes = tuple(f"{line.speaker}: {line.text}" if line.speaker else line.text for line in lines)
        return Statement(text=text, quotes=quotes, **self.places(lines))

    def places(self, lines: Sequence[Line]) -> dict[str, Any]:
        """The fields that all that is cited has."""
        spans, transcript = tuple(line.span for line in lines), self.reading.transcript
        turns = sorted({turn for span in spans for turn in transcript.turns_in(span)}) if transcript else []
        times = dict.fromkeys(time for start, _ in spans if transcript and (time := transcript.time_at(start)))
        return {"evidence": spans, "turns": tuple(turns), "times": tuple(times)}
