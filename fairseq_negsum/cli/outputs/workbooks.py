"""Writes xlsx files."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError

_LONGEST_CELL = 32_767


def load(file: object, with_formulas: bool = False) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it does not know.
        return load_workbook(file, data_only=not with_formulas, rich_text=with_formulas)


def write_new(path: Path, rows: Iterable[Sequence[object]]) -> None:
    from openpyxl import Workbook

    book = Workbook()
    for number, row in enumerate(rows, 1):
        _set_cells(book.active, number, 1, row)
    book.save(path)


def write_extended(
    path: Path, book: Any, values: Any, title: str, header: int, gained: Mapping[int, Sequence[object]]
) -> None:
    """`book` has the formulas, and `values` what they last gave. A filter or a table must take in the new columns,
    or sorting would part the rows from their summaries.
    """
    from openpyxl.worksheet.cell_range import CellRange
    from openpyxl.worksheet.table import TableColumn

    sheet = book[title]
    used = (cell.column for row in sheet for cell in row if cell.value is not None)
    width = max(*used, *(merged.max_col for merged in sheet.merged_cells.ranges), 1)
    for number, cells in gained.items():
        _set_cells(sheet, number, width + 1, cells)
    tables = list(sheet.tables.values())
    for own in filter(None, (sheet.auto_filter, *tables, *(table.autoFilter for table in tables))):
        if own.ref and ((area := CellRange(own.ref)).min_row, area.max_col) == (header, width):
            area.expand(right=len(gained[header]))
            own.ref = area.coord
            if hasattr(own, "tableColumns"):
                last = max(column.id for column in own.tableColumns)
                own.tableColumns += [TableColumn(id=n, name=name) for n, name in enumerate(gained[header], last + 1)]
    book.save(saved := io.BytesIO())
    sheets = {own.path.lstrip("/"): values[own.title] for own in book.worksheets}
    with zipfile.ZipFile(saved) as before, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as after:
        for name in before.namelist():
            after.writestr(name, _with_values(before.read(name), sheets[name]) if name in sheets else before.read(name))


def _with_values(xml: bytes, values: Any) -> bytes:
    """openpyxl saves a formula without its value, which every program but a spreadsheet would then miss."""
    from lxml import etree
    from openpyxl.utils.datetime import to_excel

    root = etree.fromstring(xml, etree.XMLParser(huge_tree=True))
    for cell in (formula.getparent() for formula in root.iterfind(".//{*}c/{*}f")):
        known, slot = values[cell.get("r")], cell.find("{*}v")
        if slot is not None and (known.value is not None or known.data_type != "n"):
            value = (
                to_excel(known.value, values.parent.epoch)
                if isinstance(known.value, date | time | timedelta)
                else known.value
            )
            cell.set("t", {"s": "str", "d": "n"}.get(known.data_type, known.data_type))
            slot.text = "" if value is None else str(int(value) if isinstance(value, bool) else value)
    return bytes(etree.tostring(root))


def require_room(text: str, row: int) -> None:
    if len(text) > _LONGEST_CELL:
        raise NegsumError(
            f"--out: row {row} has a cell of {len(text):,} characters, and xlsx holds {_LONGEST_CELL:,}. Use .csv"
        )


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
        require_room(text, row)
        sheet.cell(row, column, text).data_type = "s"
