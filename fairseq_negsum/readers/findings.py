"""The one line that says what was found in an input."""

import logging
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager

from fairseq_negsum.text.records import Kind, Record, is_doubtful

logger = logging.getLogger(__name__)
ONCE = {"once": True}
"""On a log record: a command that reads a file several times shows it the first time."""


def counted(counts: Iterable[tuple[str, int]], stopped: object) -> str:
    return ", ".join(f"{count:,} {what}{'s' * (count != 1)}" for what, count in counts) + " so far" * bool(stopped)


class Findings(AbstractContextManager["Findings"]):
    def __init__(self, name: str, kind: Kind | None) -> None:
        self._name, self._kind, self._has_warned = name, kind, False
        self._formats, self._kinds, self._speakers = dict[str, None](), Counter[str](), set[str]()

    def counted(self, record: Record) -> Record:
        kind = self._kind or record.kind
        self._formats[record.format] = None
        self._kinds["conversation" if kind == "dialogue" else kind] += 1
        self._speakers.update(turn.speaker for turn in (record.turns if kind == "dialogue" else ()) if turn.speaker)
        if not (self._kind or self._has_warned) and is_doubtful(record):
            taken, other = ("a dialogue", "an article")[:: 1 if kind == "dialogue" else -1]
            message = f"is read as {taken}, but could be {other}. If it is, give --kind {other.split()[1]}"
            logger.warning("%s %s", record.place, message, extra=ONCE)
            self._has_warned = True
        return record

    def __exit__(self, stopped: object, *_: object) -> None:
        counts = [*self._kinds.items(), *[("speaker", len(self._speakers))] * ("conversation" in self._kinds)]
        if counts:
            formats = " and ".join(list(self._formats)[:4])
            logger.info("%s: %s, %s", self._name, formats, counted(counts, stopped), extra=ONCE)
