"""Adds columns to a workbook's sheets. It edits the XML, since openpyxl loses pictures, shapes and values."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import combinations, count
from typing import Any

from lxml import etree
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.worksheet.cell_range import CellRange

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.outputs.cells import MOST_COLUMNS, MOST_ROWS, clipped, require_room, stored
from fairseq_negsum.outputs.columns import Cell

Gained = Mapping[int, Sequence[Cell]]
"""The new cells of each row, of which the first is the header."""


class Book:
    def __init__(self, reader: Any) -> None:
        self._reader, self._parts = reader, dict[str, Any]()

    def extend(self, title: str, gained: Gained, shown: Mapping[int, Sequence[str]]) -> None:
        """`shown` has the rows as they are."""
        parser, archive = self._reader.parser, self._reader.archive
        name = next(link.target for sheet, link in parser.find_sheets() if sheet.name == title)
        links = get_dependents(archive, get_rels_path(name)) if get_rels_path(name) in archive.namelist() else ()
        tables = [self._part(link.target) for link in links if link.Type.endswith("/table")]
        root = self._part(name)
        _Sheet(title, root, tables, shown).extend(gained, self._wrapped())
        number = [sheet.name for sheet in parser.sheets].index(title)
        copies = f".//{{*}}definedName[@name='_xlnm._FilterDatabase'][@localSheetId='{number}']"
        if (own := root.find("{*}autoFilter[@ref]")) is not None:
            for copy in self._part(parser.workbook_part_name).iterfind(copies):
                copy.text = re.sub(r"(?<=:\$)[A-Z]+(?=\$\d+$)", get_column_letter(_area(own).max_col), copy.text or "")

    def saved(self) -> bytes:
        archive, file = self._reader.archive, io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as after:
            for name in dict.fromkeys(archive.namelist()):
                root = self._parts.get(name)
                edited = root is not None and etree.tostring(root, encoding="UTF-8", standalone=True)
                after.writestr(name, edited or archive.read(name))
        return file.getvalue()

    def _part(self, name: str) -> Any:
        if name not in self._parts:
            parser = etree.XMLParser(huge_tree=True, resolve_entities=False)
            self._parts[name] = etree.fromstring(self._reader.archive.read(name), parser)
        return self._parts[name]

    def _wrapped(self) -> str:
        """The number of a new style, in which a cell shows all of its lines."""
        name = "xl/styles.xml"
        styles = self._part(name).find("{*}cellXfs") if name in self._reader.archive.namelist() else None
        if styles is None or not len(styles):
            return "0"
        style = _add(styles, "xf", numFmtId=0, fontId=0, fillId=0, borderId=0, applyAlignment=1)
        _add(style, "alignment", vertical="top", wrapText=1)
        styles.set("count", str(len(styles)))
        return str(len(styles) - 1)


class _Sheet:
    def __init__(self, title: str, root: Any, tables: Sequence[Any], shown: Mapping[int, Sequence[str]]) -> None:
        self._title, self._root, self._tables, self._shown = title, root, tables, shown
        self._rows: dict[int, tuple[Any, dict[int, Any]]] = {}
        number = 0
        for row in root.iterfind("{*}sheetData/{*}row"):  # A row or a cell without a place follows the one before.
            number, column, cells = int(float(row.get("r", number + 1))), 0, {}
            for cell in row.iterfind("{*}c"):
                column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
                cell.set("r", f"{get_column_letter(column)}{number}")
                cells[column] = cell
            row.attrib.pop("spans", None)
            self._rows[number] = row, cells

    def extend(self, gained: Gained, style: str) -> None:
        """A filter or a table takes in the new columns, or sorting would part rows from summaries."""
        header = min(gained)
        rows, names = CellRange(None, 1, header, MOST_COLUMNS, max(gained)), gained[header]
        sorters = [
            own
            for own in (*self._root.iterfind("{*}autoFilter[@ref]"), *self._tables)
            if not rows.isdisjoint(_area(own))
        ]
        for one, other in combinations(map(_area, sorters), 2):
            if one.min_row <= other.max_row and other.min_row <= one.max_row and one != other:
                raise self._refusal(f"the tables or filters {one} and {other} share rows")
        for own in sorters:
            rows = rows.union(_area(own))
        first = self._first_free(rows, max((_area(own).max_col for own in sorters), default=0), len(names))
        require_room(last := first + len(names) - 1, MOST_COLUMNS, f"the sheet {self._title} would have {{}} columns")
        top = self._rows[header][1]
        heading = top[max((own for own in top if own < first and _is_filled(top[own])), default=min(top))].get("s", "0")
        for number, cells in gained.items():
            for column, value in enumerate(cells, first):
                self._set(number, column, value, heading if number == header else style)
        for own in sorters:
            if own in self._tables:
                self._add_names(own, first, names, heading)
            for part in (own, *own.iterfind("{*}autoFilter[@ref]"), *own.iterfind(".//{*}sortState[@ref]")):
                _widen(part, last)
        for own in (*self._root.iterfind("{*}dimension[@ref]"), *self._root.iterfind("{*}sortState[@ref]")):
            _widen(own, last)
        self._show(first, names)

    def _first_free(self, rows: CellRange, edge: int, needed: int) -> int:
        """Next to the table or filter that ends at `edge` if there is room, else beyond all that its rows hold."""
        own = (cells for number, (_, cells) in self._rows.items() if rows.min_row <= number <= rows.max_row)
        used = {column for cells in own for column, cell in cells.items() if _is_filled(cell)}
        used.update(n for area in self._merged(rows) for n in range(area.min_col, area.max_col + 1))
        return edge + 1 if edge and used.isdisjoint(range(edge + 1, edge + 1 + needed)) else max([edge, *used]) + 1

    def _merged(self, within: CellRange) -> Iterator[CellRange]:
        areas = map(_area, self._root.iterfind("{*}mergeCells/{*}mergeCell"))
        return (area for area in areas if not area.isdisjoint(within))

    def _add_names(self, table: Any, first: int, names: Sequence[Cell], style: str) -> None:
        """Each column of a table has a name of its own, which its top cell holds as text."""
        area, columns = _area(table), table.find("{*}tableColumns")
        between = range(area.max_col + 1, first)
        if table.get("tableType", "worksheet") != "worksheet":
            raise self._refusal(f"the table {area} is filled from an outside source")
        if between and (
            merged := next(self._merged(CellRange(None, between[0], area.min_row, first, area.max_row)), None)
        ):
            raise self._refusal(f"the merged cells {merged} stand beside the table {area}")
        top, taken = self._shown.get(area.min_row, ()), {own.get("name", "").casefold() for own in columns}
        wanted = [*("".join(top[n - 1 : n]) or f"Column{n}" for n in between), *map(str, names)]
        for column, name in enumerate(wanted, area.max_col + 1):
            choices = (name + f" {n}" * (n > 1) for n in count(1))
            taken.add((free := next(own for own in choices if own.casefold() not in taken)).casefold())
            if table.get("headerRowCount") != "0":
                if (cell := self._rows[area.min_row][1].get(column)) is not None and cell.find("{*}f") is not None:
                    raise self._refusal(f"the formula in {cell.get('r')} stands beside the table {area}")
                self._set(area.min_row, column, free, style)
            id_ = max(int(own.get("id")) for own in columns) + 1
            _add(columns, "tableColumn", id=id_, name=stored(free).replace("\n", "_x000a_"))
        columns.set("count", str(len(columns)))

    def _set(self, number: int, column: int, value: Cell, style: str) -> None:
        """A text is stored as one, whatever it starts with."""
        if value is None or value == "":
            return
        row, cells = self._rows[number]
        cell = _add(row, "c", r=f"{get_column_letter(column)}{number}", s=style)
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            (text := _add(_add(cell, "is"), "t")).text = clipped(stored(value))
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        else:
            _add(cell, "v").text = str(value)
        if column in cells:
            row.remove(cells[column])
        row.insert(sum(other < column for other in cells), cell)
        cells[column] = cell

    def _show(self, first: int, names: Sequence[Cell]) -> None:
        """The new columns leave any range of hidden or narrow ones."""
        if (columns := self._root.find("{*}cols")) is None:
            self._root.find("{*}sheetData").addprevious(columns := _add(self._root, "cols"))
        kept = []
        for own in columns:
            low, high = int(own.get("min")), int(own.get("max"))
            for start, end in ((low, min(high, first - 1)), (max(low, first + len(names)), high)):
                if start <= end:
                    kept.append(deepcopy(own))
                    kept[-1].attrib.update({"min": str(start), "max": str(end)})
        for column, name in enumerate(names, first):
            width = 12 if "score" in str(name) else 20 if "error" in str(name) else 60
            kept.append(_add(columns, "col", min=column, max=column, width=width, customWidth=1))
        columns[:] = sorted(kept, key=lambda own: int(own.get("min")))

    def _refusal(self, cause: str) -> NegsumError:
        return NegsumError(
            f"--out: in the sheet {self._title}, {cause}, so the new columns could not be sorted with their rows. "
            "Use .csv"
        )


def _add(parent: Any, tag: str, **attributes: object) -> Any:
    values = {name: str(value) for name, value in attributes.items()}
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), values)


def _is_filled(cell: Any) -> bool:
    return cell.find("{*}f") is not None or any(cell.itertext())


def _area(element: Any) -> CellRange:
    """`A:B` and `1:2` reach the sheet's ends."""
    left, top, right, bottom = range_boundaries(element.get("ref"))
    return CellRange(None, left or 1, top or 1, right or MOST_COLUMNS, bottom or MOST_ROWS)


def _widen(element: Any, last: int) -> None:
    area = _area(element)
    area.expand(right=max(last - area.max_col, 0))
    element.set("ref", area.coord)
