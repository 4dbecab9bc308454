"""A workbook to rows, as Excel shows it and at the cost of the cells that exist."""

import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, pairwise, takewhile
from typing import Any, NamedTuple

from fairseq_negsum.readers.fields import USUAL_FIELDS
from fairseq_negsum.readers.left_out import STRUCK, LeftOut
from fairseq_negsum.readers.messages import CONVERSATION_COLUMNS
from fairseq_negsum.readers.row import Row, Unreadable, field_name
from fairseq_negsum.readers.sources import Source, check_zip, reading
from fairseq_negsum.readers.tables import TOP, cell_text, header_rank, table_rows

logger = logging.getLogger(__name__)

_ON = ("1", "true")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_TEXTS = set(USUAL_FIELDS.texts("dialogue"))


class _Cell(NamedTuple):
    text: str
    struck: str = ""
    """The part of it that is struck through, and not in `text`."""


class _Line(NamedTuple):
    number: int
    cells: dict[int, _Cell]
    """Those with content, by column from 0."""
    is_hidden: bool


def xlsx_rows(source: Source, expected: Sequence[str], left_out: LeftOut) -> Iterator[Row]:
    """From the visible sheet whose header has the most expected names."""
    import openpyxl

    file = source.seekable()
    with reading(source.name, "an xlsx file"):
        check_zip(file, source.name)
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it does not know.
            book = openpyxl.load_workbook(file, read_only=True, rich_text=True)
        with closing(book):
            sheets = [_Sheet(own) for own in book.worksheets if own.sheet_state == "visible"]
            left_out.add("hidden sheet", len(book.worksheets) - len(sheets))
            headers = [
                (header_rank([field_name(cell.text) for cell in line.cells.values()], expected), -order, -line.number)
                for order, sheet in enumerate(sheets)
                for line in takewhile(lambda line: line.number <= TOP, sheet.lines())
            ]
            if headers:
                _, order, number = max(headers)
                sheet = sheets[-order]
                if others := ", ".join(dict.fromkeys(sheets[-n].title for _, n, _ in headers if n != order)):
                    logger.warning("%s: only its sheet %s is read, and not %s", source.name, sheet.title, others)
                shown = _shown(sheet, -number, expected, left_out)
                yield from table_rows(shown, f"{source.name}, sheet {sheet.title}, row", sheet.title)


class _Sheet:
    def __init__(self, sheet: Any) -> None:
        self._sheet, self.title, self._hidden = sheet, sheet.title, list[range]()

    def is_hidden(self, column: int) -> bool:
        """Known once a line has been read."""
        return any(column in own for own in self._hidden)

    def merged(self) -> dict[tuple[int, int], int]:
        """The last row of each merged cell, by its first row and column. They stand after the cells."""
        from openpyxl.utils import range_boundaries

        with self._sheet._get_source() as xml:
            chunks = pairwise(chain([b""], iter(lambda: xml.read(2**20), b"")))
            found = {own for last, chunk in chunks for own in _MERGED.findall(last[-99:] + chunk)}
        return {(top, left - 1): end for left, top, _, end in (range_boundaries(own.decode()) for own in found)}

    def lines(self) -> Iterator[_Line]:
        """From openpyxl's parser, since `iter_rows` makes up every missing cell and does not tell what is hidden."""
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

        class Parser(WorkSheetParser):
            def parse_cell(self, element: Any) -> Any:
                cell = super().parse_cell(element)
                if cell["value"] is None and cell["data_type"] == "n" and element.find(FORMULA_TAG) is not None:
                    cause = f"the formula in cell {element.get('r')} has no saved value. Open the sheet and save it"
                    cell["value"] = Unreadable(cause)
                return cell

        sheet, book = self._sheet, self._sheet.parent
        with sheet._get_source() as xml:
            parser = Parser(
                xml, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats, True
            )
            for number, cells in parser.parse():
                while parser.column_dimensions:
                    if (own := parser.column_dimensions.popitem()[1]).get("hidden") in _ON:
                        self._hidden.append(range(int(own["min"]) - 1, int(own.get("max", own["min"]))))
                is_hidden = parser.row_dimensions.pop(str(number), {}).get("hidden") in _ON
                filled = (ReadOnlyCell(sheet, **cell) for cell in cells if cell["value"] not in (None, ""))
                if found := {cell.column - 1: _cell(cell) for cell in filled}:
                    yield _Line(number, found, is_hidden)


def _cell(cell: Any) -> _Cell:
    if isinstance(cell.value, Unreadable):
        return _Cell(cell.value)
    runs = cell.value if isinstance(cell.value, list) else [cell_text(cell.value, cell.number_format)]
    parts = [(cell_text(run), bool(getattr(run, "font", cell.font).strike)) for run in runs]
    return _Cell(*("".join(text for text, is_struck in parts if is_struck == own) for own in (False, True)))


def _shown(sheet: _Sheet, top: int, expected: Sequence[str], left_out: LeftOut) -> Iterator[tuple[int, list[str]]]:
    """The header and the rows. Ids, speakers and times count though they are hidden or struck: they part the texts."""
    lines = (line for line in sheet.lines() if line.number >= top)
    header = next(lines).cells
    names = {n: field_name(cell.text) for n, cell in header.items()}
    texts = {n for n, name in names.items() if name in _TEXTS or name == expected[0]}
    hidden = {n for n in texts if sheet.is_hidden(n) and set(expected) >= _TEXTS}  # Unless --text-field names it.
    refused = hidden if hidden == texts else set()
    left_out.add("hidden column", len(hidden - refused))
    width, texts, above = range(max(header) + 1), texts - hidden, dict[int, _Cell]()
    yield top, [header[n].text if n in header and n not in hidden - refused else "" for n in width]
    merged, tall = sheet.merged(), dict[int, tuple[int, _Cell]]()
    for number, cells, is_hidden in lines:
        tall |= {n: (merged[number, n], cell) for n, cell in cells.items() if (number, n) in merged and n not in texts}
        cells = {n: cell for n, (end, cell) in tall.items() if number <= end} | cells
        said = [cells[n] for n in texts if n in cells]
        is_struck = any(cell.struck for cell in said) and not any(cell.text.strip() for cell in said)
        if is_hidden or is_struck:
            left_out.add("hidden row" if is_hidden else "struck row")
            # The rows below may go on with the conversation that only this one names.
            above |= {n: cell for n, cell in cells.items() if names.get(n) in (*CONVERSATION_COLUMNS, "id")}
            continue
        row = [""] * len(width)
        for n, cell in (above | cells).items():
            if n in refused:
                row[n] = Unreadable(f"the column {names[n]!r} is hidden. Show it, or name it with --text-field")
            elif n in width and n not in hidden:
                is_kept = n not in texts and not cell.text.strip()
                left_out.words(STRUCK, "" if is_kept else cell.struck)
                row[n] = cell.struck if is_kept else cell.text
        above = {}
        yield number, row
