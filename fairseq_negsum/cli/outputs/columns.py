"""What a table gains."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

from fairseq_negsum.base.terminal import visible
from fairseq_negsum.cli.results import Result, doubts
from fairseq_negsum.readers.row import field_name
from fairseq_negsum.text.records import SECTIONS, Origin

Cell = str | float | None


class Entry(NamedTuple):
    id: str
    origins: tuple[Origin, ...]
    result: Result


class Columns:
    def __init__(self, entries: Sequence[Entry]) -> None:
        keys = {key for entry in entries for key in entry.result}
        has = {"summary": "summary", **dict.fromkeys(SECTIONS, "sections"), "score": "score", "reason": "score"}
        self._names = [*(name for name, key in has.items() if key in keys), "error"]

    def header(self, taken: Iterable[object]) -> list[Cell]:
        """A name that the table has already gets `negsum_` before it."""
        used = set(map(field_name, taken))
        choices = (chain([name, f"negsum_{name}"], map(f"negsum_{name}_{{}}".format, count(2))) for name in self._names)
        return [next(name for name in own if name not in used) for own in choices]

    def cells(self, result: Result | None) -> list[Cell]:
        values = dict(result or {})
        values |= {
            name: "\n".join(item["text"] for item in items) for name, items in values.get("sections", {}).items()
        }
        if values.get("score") is not None:
            values |= {"score": round(values["score"], 3), "reason": doubts(values)}
        return [visible(value) if isinstance(value, str) else value for value in map(values.get, self._names)]
