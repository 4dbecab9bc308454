"""CSV, TSV and Parquet to rows. A table's header is the first line that holds an expected field name."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers import limits
from fairseq_negsum.readers.row import Row, Unreadable, field_name
from fairseq_negsum.readers.sources import Source, reading
from fairseq_negsum.text.records import Origin

_DELIMITERS = ",\t;|"
_ESCAPE = re.compile("_x(?!0000|[Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")
TOP = 21  # The header stands within this many lines.


def is_header(line: str, expected: Sequence[str]) -> bool:
    """For a file whose name does not say that it is a table: only short names, and an expected one among them."""
    return any(
        len(cells := _cells(line, delimiter)) > 1
        and any(name in cells for name in expected)
        and (len(set(cells) & {"id", *expected}) > 1)
        and all(re.fullmatch(r"\w{0,40}", cell) for cell in cells)
        for delimiter in _DELIMITERS
    )


def delimited_rows(lines: Iterator[str], name: str, expected: Sequence[str], usual_delimiter: str) -> Iterator[Row]:
    top = list(islice(lines, TOP))
    headers = [
        (header_rank(cells, expected), -number, delimiter == usual_delimiter, delimiter)
        for number, line in enumerate(top)
        for delimiter in _DELIMITERS
        if any(cells := _cells(line, delimiter))
    ]
    if not headers:
        return
    _, negated, _, delimiter = max(headers)
    yield from table_rows(
        _delimited(chain(top[-negated:], lines), name, -negated, delimiter), f"{name}, line", delimiter
    )


def parquet_rows(source: Source) -> Iterator[Row]:
    from pyarrow import parquet

    file = source.seekable()
    with reading(source.name, "a Parquet file"), parquet.ParquetFile(file) as table:
        unpacked = sum(table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups))
        packed = len(file.getbuffer()) if isinstance(file, io.BytesIO) else Path(file).stat().st_size
        limits.check_expansion(packed, unpacked, source.name)
        records = (record for batch in table.iter_batches(256, use_threads=False) for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield Row.of(f"{source.name}, row {number}", record.items())


def _cells(line: str, delimiter: str) -> list[str]:
    return [field_name(cell.strip().strip('"')) for cell in line[:10_000].split(delimiter)]


def header_rank(cells: Sequence[str], expected: Sequence[str]) -> tuple[int, bool]:
    """A title may hold one such name too, but seldom two, and has few cells."""
    return len(set(cells) & {"id", *expected}), sum(map(bool, cells)) > 1


def cell_text(value: Any, number_format: str | None = None) -> str:
    """As the sheet shows it, so that an id formatted as 000 keeps its zeros."""
    is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
    if is_number and (percent := re.fullmatch(r"[#,]*0(?:\.(0+))?\\? ?%", number_format or "")):
        return f"{value:.{len(percent[1] or '')}%}"
    if isinstance(value, datetime) and not re.search("[hH]", number_format or "h") and value.time() == time():
        return str(value.date())
    if is_number and value % 1 == 0:
        return str(int(value)).zfill(len(number_format or "") if re.fullmatch("0+", number_format or "") else 0)
    return "" if value is None else _ESCAPE.sub(lambda code: chr(int(code[1], 16)), str(value))


def _delimited(lines: Iterable[str], name: str, skipped: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(limits.RECORD_CHARACTERS)
    first = next(lines := iter(lines))
    quoting: Any = csv.QUOTE_NONE if first == "start\tend\ttext\n" else csv.QUOTE_MINIMAL  # Whisper quotes nothing.
    reader = csv.reader(chain([first], lines), delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True)
    line = skipped + 1
    try:
        for cells in reader:
            inner = (own.split("\t") for cell in cells if delimiter == "\t" for own in cell.split("\n")[1:])
            if any(len(own) == len(cells) > 1 and own[0] and not own[0].endswith(":") for own in inner):
                raise csv.Error("a cell runs on over other rows")
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise NegsumError(
            f"{name}, line {line}: broken quoting in this row ({error}), so the rest is not read. A cell that starts "
            "with a quotation mark must stand in double quotes, with its own doubled"
        ) from error


def table_rows(table: Iterator[tuple[int, list[str]]], place: str, sheet: str) -> Iterator[Row]:
    top, names = next(table)
    header = list(map(field_name, names))
    seen, keys, repeated = Counter[str](), list[str](), dict[str, str]()
    for written, name in zip(names, header, strict=True):  # Jira has a column for each label and each comment.
        seen[name] += bool(name)
        keys.append(f"{written} ({seen[name]})" if seen[name] > 1 else written)
        if seen[name] > 1:
            repeated[name] = Unreadable(f"the header names {name!r} twice. Rename one of these columns")
    columns = max((count for count, name in enumerate(header, 1) if name), default=0)
    for number, cells in table:
        if not any(cell.strip() for cell in cells) or [cell[:80] for cell in cells] == names:
            continue  # An empty row, or the header again, where two files were joined.
        origin = Origin(dict(zip(keys, cells, strict=False)), sheet, top, number)
        fields = {name: own for key, own in origin.cells.items() if (name := field_name(key))} | repeated
        row = Row(f"{place} {number}", fields, origin=origin)
        if len(cells) < columns or any(cell.strip() for cell in cells[len(header) :]):
            hint = f"A cell that holds {sheet!r} or a line break must stand in double quotes"
            left, right = max(columns - len(cells), 0), max(len(cells) - columns, 0)  # How far a cell may have moved.
            guesses = {name: cells[max(n - left, 0) : n + right + 1] for n, name in enumerate(header) if cells[1:]}
            cause = f"{len(cells)} cells where the header has {columns}. {hint}"
            row = Row.broken(row.place, cause, guesses=guesses, origin=origin)
        yield row
