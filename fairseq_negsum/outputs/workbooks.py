"""Reads a worksheet's values, and writes a new xlsx file."""

import errno
import io
import math
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import IO, Any

from fairseq_negsum.outputs.cells import LONGEST_CELL, MOST_COLUMNS, MOST_ROWS, clipped, require_room, stored
from fairseq_negsum.readers.tables import cell_text


@contextmanager
def opened(content: bytes) -> Iterator[Any]:
    """openpyxl's reader, which knows the archive's parts, and reads cells only on demand."""
    from openpyxl.reader.excel import ExcelReader

    reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
    with closing(reader.archive), warnings.catch_warnings(action="ignore"):  # Of extensions that it does not know.
        reader.read()
        yield reader


def shown_rows(reader: Any, title: str) -> Iterator[tuple[int, list[str]]]:
    """Those that hold something, with their numbers, as the sheet shows them and up to their last value."""
    (sheet := reader.wb[title]).reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if row and (width := max((cell.column for cell in row if cell.value is not None), default=0)):
            yield number, [cell_text(cell.value, cell.number_format) for cell in row[:width]]


def write_new(file: IO[bytes], rows: Sequence[tuple[Sequence[object], Sequence[object]]]) -> None:
    """Each row is the user's cells, which must fit, and ours, which are cut where they do not."""
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: object) -> Any:
        if not isinstance(value, str):
            return value
        (text := WriteOnlyCell(sheet, clipped(value))).data_type = "s"  # Whatever it starts with.
        return text

    require_room(len(rows), MOST_ROWS, "the table has {} rows")
    require_room(max(len(own) + len(ours) for own, ours in rows), MOST_COLUMNS, "the table would have {} columns")
    for number, (own, _) in enumerate(rows, 1):
        sizes = (len(text.encode("utf-16-le")) // 2 for text in map(_value, own) if isinstance(text, str))
        require_room(max(sizes, default=0), LONGEST_CELL, f"row {number:,} has a cell of {{}} characters")
    book = Workbook(write_only=True)
    sheet, saved = book.create_sheet("Sheet"), io.BytesIO()
    try:
        for own, ours in rows:
            sheet.append([cell(_value(value)) for value in (*own, *ours)])
        book.save(saved)
    except SerialisationError as error:  # openpyxl keeps the sheet in a temporary file, which lxml writes.
        with suppress(Exception):
            sheet.close()
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(code, f"{os.strerror(code)}, in the folder for temporary files") from error
    file.write(saved.getbuffer())


def _value(value: object) -> object:
    """A number that a sheet would not keep becomes text."""
    is_kept = math.isfinite(value) if isinstance(value, float) else isinstance(value, int) and abs(value) < 10**15
    return value if is_kept else None if value in (None, "") else stored(str(value))
