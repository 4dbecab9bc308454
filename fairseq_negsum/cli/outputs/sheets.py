"""Results as a table. One that they were read from keeps every row and column, and gains theirs on the right."""

import csv
import io
import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.escaping import inert_cell
from fairseq_negsum.cli.outputs.columns import Cell, Columns, Entry
from fairseq_negsum.readers.sources import open_source
from fairseq_negsum.readers.text import decode
from fairseq_negsum.text.records import Origin

SUFFIXES = (".csv", ".tsv", ".xlsx")
_LONGEST_CELL = 32_767


class _Row(NamedTuple):
    number: int
    cells: Sequence[object]
    written: str = ""
    """As it stands in a text table."""


def write(path: Path, suffix: str, entries: Sequence[Entry], source: str, encoding: str | None) -> None:
    """Only a file can be read again. Of other inputs, the table has the rows that were results' origins."""
    origin = next((own for entry in entries for own in entry.origins if own.sheet), None)
    if (
        origin is None
        or source == "-"
        or Path(source).is_dir()
        or (Path(source).exists() and not Path(source).is_file())
    ):
        _write_new(path, suffix, _gathered(entries))
        return
    with open_source(source) as opened:
        if is_workbook := opened.suffix == ".xlsx":
            book = _workbook(opened.seekable(), with_formulas=suffix == ".xlsx")
            rows = [_Row(*pair) for pair in enumerate(book[origin.sheet].iter_rows(values_only=True), 1)]
        else:
            rows = list(_text_rows("".join(decode(opened, encoding, translate=False)), origin))
    width, gained = max(map(_width, rows)), _gained(rows, entries, origin.header)
    if is_workbook and suffix == ".xlsx":
        for number, cells in gained.items():
            _set_cells(book[origin.sheet], number, width + 1, cells)
        if book[origin.sheet].auto_filter.ref:  # Else sorting would part the rows from their summaries.
            book[origin.sheet].auto_filter.ref = f"A{origin.header}:{book[origin.sheet].dimensions.partition(':')[2]}"
        book.save(path)
    elif not is_workbook and suffix != ".xlsx" and (origin.sheet == "\t") == (suffix == ".tsv"):
        with open_source(source) as opened:
            start = next(opened.chunks, b"")
        width = max(len(row.cells) for row in rows)
        text = "".join(_extended(row, width, gained.get(row.number), origin.sheet) for row in rows)
        # Excel takes a file for UTF-8 only by its mark, and it is Excel that writes the other encodings.
        is_plain = start.decode(errors="replace")[:-4].count("\ufffd") == 0 and not start.startswith(b"\xef\xbb\xbf")
        path.write_text(text, encoding="utf-8" if is_plain else "utf-8-sig", errors="replace", newline="")
    else:
        padded = ([*row.cells, *[None] * width][:width] + gained.get(row.number, []) for row in rows)
        _write_new(path, suffix, padded)


def _width(row: _Row) -> int:
    return max((count for count, cell in enumerate(row.cells, 1) if cell not in (None, "")), default=0)


def _gained(rows: Sequence[_Row], entries: Sequence[Entry], header: int) -> dict[int, list[Cell]]:
    """Each message of a conversation gets its result. Where reading stopped, all later rows get the error."""
    columns, results = Columns(entries), {own.number: entry.result for entry in entries for own in entry.origins}
    stopped, last = next((entry.result for entry in entries if not entry.origins), None), max(results)
    return {
        row.number: columns.header(row.cells)
        if row.number == header
        else columns.cells(results.get(row.number, stopped if row.number > last else None))
        for row in rows
        if row.number >= header and any(cell is not None for cell in row.cells)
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
    csv.writer(line, delimiter=delimiter).writerow(inert_cell(own) if isinstance(own, str) else own for own in cells)
    return line.getvalue().removesuffix("\r\n")


def _write_new(path: Path, suffix: str, rows: Iterable[Sequence[object]]) -> None:
    flat = (
        [json.dumps(own, ensure_ascii=False, default=str) if isinstance(own, list | dict) else own for own in row]
        for row in rows
    )
    if suffix != ".xlsx":
        text = "".join(_line(row, "\t" if suffix == ".tsv" else ",") + "\n" for row in flat)
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
        return
    from openpyxl import Workbook

    book = Workbook()
    for number, row in enumerate(flat, 1):
        _set_cells(book.active, number, 1, row)
    book.save(path)


def _workbook(file: object, with_formulas: bool) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it does not know.
        return load_workbook(file, data_only=not with_formulas, rich_text=with_formulas)


def _set_cells(sheet: Any, row: int, first: int, values: Sequence[object]) -> None:
    """A text is stored as one, whatever it starts with. So is a whole number with more digits than a sheet keeps."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    for column, value in enumerate(values, first):
        if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
            sheet.cell(row, column, value)
            continue
        text = (
            ILLEGAL_CHARACTERS_RE.sub(lambda sign: f"_x{ord(sign[0]):04X}_", str(value))
            .encode(errors="replace")
            .decode()
        )
        if len(text) > _LONGEST_CELL:
            raise NegsumError(
                f"--out: row {row} has a cell of {len(text):,} characters, and xlsx holds {_LONGEST_CELL:,}. Use .csv"
            )
        sheet.cell(row, column, text).data_type = "s"
