"""What a table gains."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

from fairseq_negsum.base.terminal import visible
from fairseq_negsum.inference.engine import Statement
from fairseq_negsum.outputs.cells import LONGEST_CELL, clipped
from fairseq_negsum.outputs.results import Result, doubts, place, statements
from fairseq_negsum.readers.row import field_name
from fairseq_negsum.text.records import SECTIONS, Origin
from fairseq_negsum.text.turns import fold_spaces

Cell = str | float | None

_KEYS = {
    "summary": "summary",
    "evidence": "statements",
    **dict.fromkeys(SECTIONS, "sections"),
    "score": "score",
    "reason": "score",
}
"""Each column is there if a result has this key."""
WIDEST: Result = dict.fromkeys(_KEYS.values())
"""Brings every column, with nothing in it."""


class Entry(NamedTuple):
    id: str
    origins: tuple[Origin, ...]
    result: Result


class Columns:
    def __init__(self, entries: Sequence[Entry]) -> None:
        keys = {key for entry in entries for key in entry.result}
        self._names = [*(name for name, key in _KEYS.items() if key in keys), "error"]

    def header(self, taken: Iterable[object]) -> list[Cell]:
        """A name that the table has already gets `negsum_` before it."""
        used = set(map(field_name, taken))
        choices = (chain([name, f"negsum_{name}"], map(f"negsum_{name}_{{}}".format, count(2))) for name in self._names)
        return [next(name for name in own if name not in used) for own in choices]

    def cells(self, result: Result) -> list[Cell]:
        sections = (result.get("sections") or {}).items()
        values: Result = result | {name: "\n".join(item["text"] for item in items) for name, items in sections}
        values["evidence"] = _evidence(statements(result)) or None
        if values.get("score") is not None:
            values |= {"score": round(values["score"], 3), "reason": doubts(values)}
        return [visible(value) if isinstance(value, str) else value for value in map(values.get, self._names)]


def _evidence(found: Sequence[Statement]) -> str:
    """A line for each sentence. Where a spreadsheet's cell would not hold them, each gets an equal share.

    Our own signs are ASCII, since Excel garbles others in a CSV file that came without a byte-order mark.
    """
    lines = [
        visible(fold_spaces(" ".join([own.text, f"({place(own).replace('–', '-')})", *map('"{}"'.format, own.quotes)])))
        for own in found
    ]
    whole = "\n".join(lines)
    return (
        whole if clipped(whole) == whole else "\n".join(clipped(own, LONGEST_CELL // len(lines) - 1) for own in lines)
    )
