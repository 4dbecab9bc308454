"""Results as a table. One that they were read from keeps every row and column, and gains theirs on the right."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_negsum.base.escaping import inert_cell
from fairseq_negsum.cli.outputs import workbooks
from fairseq_negsum.cli.outputs.columns import Cell, Columns, Entry
from fairseq_negsum.readers.sources import open_source
from fairseq_negsum.readers.tables import cell_text
from fairseq_negsum.readers.text import decode
from fairseq_negsum.text.records import Origin

SUFFIXES = (".csv", ".tsv", ".xlsx")
_NUMBER = re.compile(r"[+-][\d .,]*\d")  # Or a telephone's. It is no formula.


class _Row(NamedTuple):
    number: int
    cells: Sequence[object]
    written: str = ""
    """As it stands in a text table."""


def write(path: Path, suffix: str, entries: Sequence[Entry], source: str | None, encoding: str | None) -> None:
    """`source` is the one input, if it can be read again. Else the table has the rows that were results' origins."""
    origin = next((own for entry in entries for own in entry.origins if own.sheet), None)
    if origin is None or source is None:
        _write_new(path, suffix, _gathered(entries))
        return
    with open_source(source) as opened:
        content = b"".join(opened.chunks)
    if is_workbook := opened.suffix == ".xlsx":
        values = workbooks.load(io.BytesIO(content))
        shown = ([_shown(cell) for cell in row] for row in values[origin.sheet].iter_rows())
        rows = [_Row(*pair) for pair in enumerate(shown, 1)]
    else:
        text = "".join(decode(replace(opened, chunks=iter([content])), encoding, translate=False))
        rows = list(_text_rows(text, origin))
    gained = _gained(rows, entries, origin.header)
    if is_workbook and suffix == ".xlsx":
        book = workbooks.load(io.BytesIO(content), with_formulas=True)
        workbooks.write_extended(path, book, values, origin.sheet, origin.header, gained)
    elif not is_workbook and suffix != ".xlsx" and (origin.sheet == "\t") == (suffix == ".tsv"):
        width = max(len(row.cells) for row in rows)
        extended = "".join(_extended(row, width, gained.get(row.number), origin.sheet) for row in rows)
        # Excel takes a file for UTF-8 only by its mark, and it is Excel that writes the other encodings.
        path.write_text(extended, "utf-8" if text.encode(errors="replace") == content else "utf-8-sig", "replace", "")
    else:
        width = max(map(_width, rows))
        _write_new(path, suffix, ([*row.cells, *[None] * width][:width] + gained.get(row.number, []) for row in rows))


def _shown(cell: Any) -> object:
    """An id that is formatted as 000 keeps its zeros."""
    return cell_text(cell.value, cell.number_format) if cell.number_format.startswith("00") else cell.value


def _width(row: _Row) -> int:
    return max((count for count, cell in enumerate(row.cells, 1) if cell not in (None, "")), default=0)


def _gained(rows: Sequence[_Row], entries: Sequence[Entry], header: int) -> dict[int, list[Cell]]:
    """Each message of a conversation gets its result. Where reading stopped, the later rows stay as they are."""
    columns, results = Columns(entries), {own.number: entry.result for entry in entries for own in entry.origins}
    last = rows[-1].number if all(entry.origins for entry in entries) else max(results)
    filled = (row for row in rows if header <= row.number <= last and any(cell is not None for cell in row.cells))
    return {
        row.number: columns.header(row.cells) if row.number == header else columns.cells(results.get(row.number))
        for row in filled
    }


def _gathered(entries: Sequence[Entry]) -> Iterator[list[object]]:
    names = list(dict.fromkeys(name for entry in entries for own in entry.origins for name in own.cells))
    columns, needs_id = Columns(entries), not names or not all(entry.origins for entry in entries)
    header = [*names, *["id"] * (needs_id and "id" not in names)]
    yield [*header, *columns.header(header)]
    for entry in entries:
        for cells in [own.cells for own in entry.origins] or [{"id": entry.id}]:
            yield [*map(cells.get, header), *columns.cells(entry.result)]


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


def _write_new(path: Path, suffix: str, rows: Iterable[Sequence[object]]) -> None:
    flat = (
        [json.dumps(own, ensure_ascii=False, default=str) if isinstance(own, list | dict) else own for own in row]
        for row in rows
    )
    if suffix == ".xlsx":
        workbooks.write_new(path, flat)
    else:
        text = "".join(_line(row, "\t" if suffix == ".tsv" else ",") + "\n" for row in flat)
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
