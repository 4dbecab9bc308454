"""Reads summaries, and pairs a system's with their references."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers.fields import ARTICLE_FIELDS, DIALOGUE_FIELDS, HYPOTHESIS_FIELDS, USUAL_FIELDS, Fields
from fairseq_negsum.readers.findings import Findings
from fairseq_negsum.readers.messages import CONVERSATION
from fairseq_negsum.readers.records import build_record, record_rows
from fairseq_negsum.readers.references import summary_texts
from fairseq_negsum.readers.row import ID_FIELDS, Row, field_names
from fairseq_negsum.readers.rows import read_rows
from fairseq_negsum.readers.sources import display_name
from fairseq_negsum.readers.text import split_lines
from fairseq_negsum.text.records import Failure, Record

_HYPOTHESIS_LINE = re.compile(r"^D-(\d+)\t(?:-?(?:[\d.]+(?:e[-+]?\d+)?|inf|nan)(?:\t|$))?(.*)$", re.MULTILINE)
_TARGET_LINE = re.compile(r"^T-(\d+)\t(.*)$", re.MULTILINE)
_SOURCE_LINE = re.compile(r"^S-(\d+)\t(.*)$", re.MULTILINE)
_FAIRSEQ_OUTPUT = re.compile(r"^[STHDP]-\d+\t|^\d{4}-\d\d-\d\d \S+ \| [A-Z]+ \| fairseq", re.MULTILINE)


T = TypeVar("T")


class Echo(NamedTuple):
    source: str | None
    reference: str | None


@dataclass(frozen=True)
class Summaries:
    file: str
    alternatives: list[list[str]]
    """For each example one summary, or several references."""
    ids: list[str] | None = None
    """None where the file has none. A single summary without one gets its position, as a record does."""
    records: list[Record] | None = None
    """Where the file is a corpus, with the sources."""
    echoes: list["Echo"] | None = None
    """What a system's file repeats of each example."""

    @property
    def texts(self) -> list[str]:
        return [own[0] for own in self.alternatives]


def read_hypotheses(path: str, field: str | None = None, fields: Fields = USUAL_FIELDS) -> Summaries:
    """fairseq's output, one summary a line, or a structured file."""
    names, ids = field_names(field, HYPOTHESIS_FIELDS), (*field_names(fields.id, ()), *ID_FIELDS)
    rows = list(read_rows(path, [*names, *USUAL_FIELDS.expected], encoding=fields.encoding))
    summaries = _of_rows(path, rows, names, "--hypothesis-field", _HYPOTHESIS_LINE, "D", ids, True)
    if len(rows) == 1 and rows[0].is_bare:
        sources, targets = (dict(line.findall(rows[0].text("text"))) for line in (_SOURCE_LINE, _TARGET_LINE))
        echoes = [Echo(sources.get(n), targets.get(n)) for n in map(str, range(len(summaries.alternatives)))]
    else:
        found = (row.fields.get(row.find((*DIALOGUE_FIELDS, *ARTICLE_FIELDS)) or "") for row in rows)
        echoes = [Echo(text if isinstance(text, str) and len(text.split()) > 3 else None, None) for text in found]
    return replace(summaries, echoes=echoes)


def read_references(path: str, fields: Fields = USUAL_FIELDS) -> Summaries:
    """A corpus, one summary a line, or the `T-` lines of fairseq's output."""
    names, texts = fields.summaries, fields.texts("dialogue")
    groups = list(record_rows(path, fields, texts))
    # A conversation's summary may stand in any one of its rows.
    rows = [next((row for row in own if (name := row.find(names)) and row.fields[name]), own[0]) for own in groups]
    ids = (CONVERSATION, *field_names(fields.id, ID_FIELDS))
    summaries = _of_rows(path, rows, names, "--summary-field", _TARGET_LINE, "T", ids, fields.summary is not None)
    if any(row.is_bare or row.find(texts) in (None, row.find(names)) for row in rows):
        return summaries
    with Findings(summaries.file, fields.kind) as findings:
        records = [findings.counted(build_record(own, n, fields, texts)) for n, own in enumerate(groups)]
    return replace(summaries, records=records)


def in_order_of(references: Summaries, other: Summaries, items: Sequence[T]) -> list[T]:
    """`items` belong to `other`. They are matched by id where both files have ids, else by position."""
    count = len(references.alternatives)
    if other.ids is None and not any(text.strip() for text in other.texts[count:]):
        items = items[:count]  # Blank lines at the end of a file.
    sizes = f"{other.file} has {len(items):,} summaries, but {references.file} has {count:,}"
    if len(items) != count:
        raise NegsumError(
            f"{sizes}. If `prepare` skipped or limited records, use the references that it wrote into the "
            "prepared folder, such as test.jsonl"
        )
    if other.ids is None or references.ids is None or other.ids == references.ids:
        return list(items)
    for summaries in (other, references):
        repeated, times = Counter(summaries.ids).most_common(1)[0]
        if times > 1:
            raise NegsumError(
                f"{summaries.file}: id {repeated!r} stands {times} times, so {other.file} and {references.file} "
                f"({len(items):,} summaries each) cannot be matched by id. Put both in the same order"
            )
    by_id = dict(zip(other.ids, items, strict=True))
    if missing := [id_ for id_ in references.ids if id_ not in by_id]:
        raise NegsumError(
            f"{other.file} ({len(items):,} summaries) lacks {len(missing):,} of the {len(references.ids):,} ids in "
            f"{references.file}, first {missing[0]!r}"
        )
    return [by_id[id_] for id_ in references.ids]


def _of_rows(
    path: str,
    rows: Sequence[Row],
    names: Sequence[str],
    flag: str,
    line: re.Pattern[str],
    letter: str,
    id_names: Sequence[str],
    alone: bool,
) -> Summaries:
    name = display_name(path)
    if len(rows) == 1 and rows[0].is_bare and not Path(path).is_dir():
        text = rows[0].text("text")
        texts = _fairseq_lines(text, name, line, letter) if _FAIRSEQ_OUTPUT.search(text) else split_lines(text)
        summaries = Summaries(name, [[text] for text in texts])
    else:
        ids = [row.id(id_names) for row in rows]
        found = [summary_texts(row, "text" if row.is_bare else row.require(names, flag), alone) for row in rows]
        summaries = Summaries(name, found, [id_ or str(n) for n, id_ in enumerate(ids)] if any(ids) else None)
    if not summaries.alternatives:
        raise NegsumError(f"{name}: there is no summary in it")
    return summaries


def _fairseq_lines(text: str, name: str, line: re.Pattern[str], letter: str) -> list[str]:
    """fairseq prints examples in batch order, and with --nbest the best one of each first."""
    by_index: dict[int, str] = {}
    for index, summary in line.findall(text):
        by_index.setdefault(int(index), summary)
    if not by_index:
        raise NegsumError(
            f"{name}: this is fairseq's output, but it has no {letter}- lines. Did decoding fail, or run with --quiet?"
        )
    missing = next((index for index in range(len(by_index)) if index not in by_index), None)
    if missing is not None:
        raise NegsumError(
            f"{name}: there is no line {letter}-{missing}, though there is {letter}-{max(by_index)}. "
            "Decoding did not finish, or this is one shard of it"
        )
    return [by_index[index] for index in range(len(by_index))]


def of_sources(file: str, records: Sequence[Record | Failure]) -> Summaries:
    """A file of sources, as far as `in_order_of` needs it."""
    has_ids = any(record.id != str(position) for position, record in enumerate(records))
    texts = [[record.text if isinstance(record, Record) else ""] for record in records]
    return Summaries(file, texts, [record.id for record in records] if has_ids else None)
