"""Results as a table. One that they were read from keeps every row and column, and gains theirs on the right."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import IO, NamedTuple

from fairseq_negsum.base.escaping import inert_cell
from fairseq_negsum.outputs import workbooks
from fairseq_negsum.outputs.columns import Cell, Columns, Entry
from fairseq_negsum.readers.sources import open_source, reading
from fairseq_negsum.readers.text import decode
from fairseq_negsum.text.records import Origin

SUFFIXES = (".csv", ".tsv", ".xlsx")
_NUMBER = re.compile(r"[+-][\d .,]*\d(?:%|e[+-]\d+)?")  # Or a telephone's. It is no formula.


class _Row(NamedTuple):
    number: int
    cells: Sequence[object]
    written: str = ""
    """As it stands in a text table."""


_Parts = tuple[Sequence[object], Sequence[object]]
"""A row's own cells, and ours."""


def write(file: IO[bytes], suffix: str, entries: Sequence[Entry], source: str | None, encoding: str | None) -> None:
    """`source` is the one input, if it can be read again. Else the table has the rows that were results' origins."""
    sheets = {own.sheet: own for entry in entries for own in entry.origins if own.sheet}
    if not sheets or source is None:
        _write_new(file, suffix, _gathered(entries))
        return
    with open_source(source) as opened:
        content = b"".join(opened.chunks)
    if opened.suffix == suffix == ".xlsx":
        with reading(source, "an xlsx file"):
            extended_book = _workbook(content, sheets.values(), entries)
        file.write(extended_book)
        return
    origin, *others = sheets.values()
    if others:
        _write_new(file, suffix, _gathered(entries))
    elif opened.suffix in (".xlsx", ".xlsm"):
        with workbooks.opened(content) as reader:
            shown = dict(workbooks.shown_rows(reader, origin.sheet))
        last = max(*shown, *(own.number for entry in entries for own in entry.origins))
        rows = [_Row(number, shown.get(number, ())) for number in range(1, last + 1)]
        _write_new(file, suffix, _padded(rows, _gained(rows, entries, origin)))
    else:
        text = "".join(decode(replace(opened, chunks=iter([content])), encoding, translate=False))
        rows = list(_text_rows(text, origin))
        gained = _gained(rows, entries, origin)
        if suffix == ".xlsx" or (origin.sheet == "\t") != (suffix == ".tsv"):
            _write_new(file, suffix, _padded(rows, gained))
            return
        width = max(len(row.cells) for row in rows)
        extended = "".join(_extended(row, width, gained.get(row.number), origin.sheet) for row in rows)
        # Excel takes a file for UTF-8 only by its mark, and it is Excel that writes the other encodings.
        file.write(extended.encode("utf-8" if text.encode(errors="replace") == content else "utf-8-sig", "replace"))


def _workbook(content: bytes, sheets: Iterable[Origin], entries: Sequence[Entry]) -> bytes:
    from fairseq_negsum.outputs.worksheets import Book

    with workbooks.opened(content) as reader:
        book = Book(reader)
        for origin in sheets:
            shown = dict(workbooks.shown_rows(reader, origin.sheet))
            book.extend(origin.sheet, _gained([_Row(*own) for own in shown.items()], entries, origin), shown)
        return book.saved()


def _padded(rows: Sequence[_Row], gained: Mapping[int, list[Cell]]) -> Iterator[_Parts]:
    width = max((count for row in rows for count, cell in enumerate(row.cells, 1) if cell != ""), default=0)
    return (([*row.cells, *[None] * width][:width], gained.get(row.number, ())) for row in rows)


def _gained(rows: Sequence[_Row], entries: Sequence[Entry], origin: Origin) -> dict[int, list[Cell]]:
    """Each message of a conversation gets its result. Where reading stopped, the later rows stay as they are."""
    columns, header = Columns(entries), origin.header
    cells = ((entry.origins, columns.cells(entry.result)) for entry in entries)
    found = {own.number: ours for origins, ours in cells for own in origins if own.sheet == origin.sheet}
    last, empty = math.inf if all(entry.origins for entry in entries) else max(found), columns.cells({})
    others = {row.number: empty for row in rows if header < row.number <= last and row.cells}
    return {header: columns.header(next(row.cells for row in rows if row.number == header))} | others | found


def _gathered(entries: Sequence[Entry]) -> Iterator[_Parts]:
    names = list(dict.fromkeys(name for entry in entries for own in entry.origins for name in own.cells))
    columns, needs_id = Columns(entries), not names or not all(entry.origins for entry in entries)
    header = [*names, *["id"] * (needs_id and "id" not in names)]
    yield header, columns.header(header)
    for entry in entries:
        ours = columns.cells(entry.result)
        for cells in [own.cells for own in entry.origins] or [{"id": entry.id}]:
            yield list(map(cells.get, header)), ours


def _text_rows(text: str, origin: Origin) -> Iterator[_Row]:
    lines = list(io.StringIO(text, newline=""))
    for number, line in enumerate(lines[: origin.header - 1], 1):  # A title's quotation marks need not pair.
        yield _Row(number, next(csv.reader([line], delimiter=origin.sheet), []), line)
    reader, done = (
        csv.reader(lines[origin.header - 1 :], delimiter=origin.sheet, skipinitialspace=True),
        origin.header - 1,
    )
    for cells in reader:
        start, done = done, origin.header - 1 + reader.line_num
        yield _Row(start + 1, cells, "".join(lines[start:done]))


def _extended(row: _Row, width: int, gained: Sequence[Cell] | None, delimiter: str) -> str:
    if gained is None:
        return row.written
    own = row.written.rstrip("\r\n")
    added = _line([None] * (1 + width - len(row.cells)) + list(gained), delimiter)
    return own + added + (row.written[len(own) :] or "\n")


def _line(cells: Iterable[object], delimiter: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(map(_inert, cells))
    return line.getvalue().removesuffix("\r\n")


def _inert(cell: object) -> object:
    return inert_cell(cell) if isinstance(cell, str) and not _NUMBER.fullmatch(cell) else cell


def _write_new(file: IO[bytes], suffix: str, rows: Iterable[_Parts]) -> None:
    flat = [(list(map(_flat, own)), ours) for own, ours in rows]
    if suffix == ".xlsx":
        workbooks.write_new(file, flat)
    else:
        text = "".join(_line(chain(*row), "\t" if suffix == ".tsv" else ",") + "\n" for row in flat)
        file.write(text.encode("utf-8" if text.isascii() else "utf-8-sig", "replace"))


def _flat(cell: object) -> object:
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, list | dict) else cell
