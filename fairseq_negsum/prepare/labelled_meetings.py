"""Meetings with the turns that people chose for their minutes."""

from collections.abc import Iterator
from dataclasses import dataclass

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers.fields import USUAL_FIELDS
from fairseq_negsum.readers.records import build_record
from fairseq_negsum.readers.row import Row
from fairseq_negsum.readers.rows import read_rows
from fairseq_negsum.text.records import SECTIONS, Record


@dataclass(frozen=True)
class LabelledMeeting:
    record: Record
    extract: set[int]
    sections: dict[str, set[int]]
    """Only those that its corpus marks."""


def read_meetings(path: str) -> Iterator[LabelledMeeting]:
    for position, row in enumerate(read_rows(path, USUAL_FIELDS.expected)):
        record = build_record([row], position, USUAL_FIELDS, USUAL_FIELDS.texts("dialogue"))
        marked, links = row.fields.get("sections"), row.fields.get("links")
        if not isinstance(marked, dict | list) or not isinstance(links, list) or not record.summary:
            raise NegsumError(f"{row.place}: a meeting needs 'summary', 'extract', 'sections' and 'links'")
        sections = {name: set[int]() for name in SECTIONS if name in marked}
        for link in links:
            if not isinstance(link, dict) or not isinstance(link.get("section"), str):
                raise NegsumError(f"{row.place}: each of 'links' must be an object with 'section' and 'lines'")
            sections.get(link["section"], set()).update(_turns(row, record, "lines", link.get("lines")))
        yield LabelledMeeting(record, _turns(row, record, "extract", row.fields.get("extract")), sections)


def _turns(row: Row, record: Record, name: str, numbers: object) -> set[int]:
    if not isinstance(numbers, list) or not all(n in range(len(record.turns)) for n in numbers):
        raise NegsumError(f"{row.place}: {name!r} must list numbers of turns, from 0 to {len(record.turns) - 1}")
    return set(numbers)
