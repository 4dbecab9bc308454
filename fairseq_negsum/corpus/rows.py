"""JSON, JSON Lines, CSV and TSV to rows of named fields."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairseq_negsum.corpus.text import display_name, split_lines
from fairseq_negsum.errors import NegsumError

ID_FIELDS = ("id", "fname", "dialogue_id", "conversation_id")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*\]\s*$')
_DELIMITERS = ",\t;|"
_LINES_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Row:
    place: str
    """The file and the line or record, for messages."""
    fields: Mapping[str, object]
    """Names are stripped and in lower case."""

    def find(self, names: Sequence[str]) -> str | None:
        """The first of `names` that this row has."""
        return next((name for name in names if name in self.fields), None)

    def require(self, names: Sequence[str], flag: str) -> str:
        name = self.find(names)
        if name is None:
            wanted = " or ".join(map(repr, names))
            raise NegsumError(
                f"{self.place}: no field {wanted} among {', '.join(self.fields) or 'its fields'}. "
                f"Name the right one with {flag}"
            )
        return name

    def text(self, name: str) -> str:
        value = self.fields[name]
        if value is not None and not isinstance(value, str):
            raise NegsumError(f"{self.place}: {name!r} must be text, but is {json.dumps(value)[:60]}")
        return self.checked(value or "")

    def checked(self, text: str) -> str:
        """JSON can spell half of a surrogate pair, which no tokenizer or output stream takes."""
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise NegsumError(
                f"{self.place}: {text[error.start]!r} is half of a character, probably of a cut emoji"
            ) from error
        return text

    @property
    def id(self) -> str | None:
        name = self.find(ID_FIELDS)
        if name is None or self.fields[name] is None:
            return None
        return self.checked(str(self.fields[name]).strip()) or None


def field_names(chosen: str | None, usual: Sequence[str]) -> Sequence[str]:
    return usual if chosen is None else (_field_name(chosen),)


def parse_rows(text: str, path: str, expected: Sequence[str]) -> list[Row] | None:
    """The rows of a structured file, or None for plain text.

    The suffix decides where it is a known one, else the content. A table's header is the first line
    that holds one of the `expected` field names.
    """
    name, suffix = display_name(path), Path(path).suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text):
        return list(_json_rows(text, name))
    if suffix in (".csv", ".tsv"):
        header = _find_header(text, expected, _LINES_ABOVE_HEADER, least_columns=1)
        fallback = (0, "\t" if suffix == ".tsv" else ",")
        return list(_table_rows(text, name, *(header or fallback)))
    header = _find_header(text, expected, 0, least_columns=2)
    if header is not None and (path == "-" or ID_FIELDS[0] in text.partition("\n")[0].lower()):
        return list(_table_rows(text, name, *header))
    return None


def _field_name(name: str) -> str:
    return name.strip().lower()


def _json_rows(text: str, name: str) -> Iterator[Row]:
    """One array, one object, or objects one after another, however they are spread over lines."""
    decoder, space = json.JSONDecoder(), re.compile(r"\s*")
    position, line = 0, 1
    while (start := space.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise NegsumError(
                f"{name}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})"
            ) from error
        except (RecursionError, ValueError) as error:
            raise NegsumError(f"{name}, line {line}: JSON nested too deeply, or a huge number") from error
        if isinstance(value, list):
            yield from (_json_row(item, f"{name}, record {n}") for n, item in enumerate(value, 1))
        else:
            yield _json_row(value, f"{name}, line {line}")
        line += text.count("\n", start, position)


def _json_row(value: object, place: str) -> Row:
    if not isinstance(value, dict):
        raise NegsumError(f"{place}: expected an object with named fields, found {json.dumps(value)[:60]}")
    return Row(place, {_field_name(key): item for key, item in value.items()})


def _find_header(text: str, expected: Sequence[str], lines_above: int, least_columns: int) -> tuple[int, str] | None:
    """The header's line, from 0, and the delimiter. A line of one cell may be a title, so it comes last."""
    found = []
    for number, line in enumerate(text.split("\n", lines_above + 1)[: lines_above + 1]):
        for delimiter in _DELIMITERS:
            cells = [_field_name(cell.strip(' "')) for cell in line.split(delimiter)]
            if len(cells) >= least_columns and any(name in cells for name in expected):
                found.append((sum(map(bool, cells)) > 1, number, delimiter))
    if not found:
        return None
    _, number, delimiter = max(found, key=lambda header: header[0])
    return number, delimiter


def _table_rows(text: str, name: str, header_line: int, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    body = "\n".join(split_lines(text)[header_line:])
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, strict=True, skipinitialspace=True)
    line = header_line + 1
    try:
        header = [_field_name(cell) for cell in next(reader, [])]
        for column in filter(None, header):
            if header.count(column) > 1:
                raise NegsumError(f"{name}, line {line}: the header names {column!r} twice")
        columns = max((number for number, column in enumerate(header, 1) if column), default=0)
        line = header_line + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells):
                if len(cells) < columns or any(cell.strip() for cell in cells[len(header) :]):
                    raise NegsumError(
                        f"{name}, line {line}: {len(cells)} cells where the header has {columns}. "
                        f"A cell that holds {delimiter!r} or a line break must stand in double quotes"
                    )
                yield Row(f"{name}, line {line}", {k: v for k, v in zip(header, cells, strict=False) if k})
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise NegsumError(f"{name}, line {line}: broken quoting in this row ({error})") from error
