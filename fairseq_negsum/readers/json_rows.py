"""JSON to rows. JSON Lines are streamed, and so is a list of records that is too long to hold."""

import json
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain
from types import SimpleNamespace

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers import limits
from fairseq_negsum.readers.row import Row, field_name
from fairseq_negsum.readers.sources import reading
from fairseq_negsum.readers.text import lines_of

JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*\]\s*$')
_VISIBLE = re.compile(r"[^\s\ufeff]")
_WRAPPERS = ("data", "rows", "records", "items", "examples", "dialogues", "conversations", "articles", "documents",
             "tickets", "issues", "result")  # fmt: skip
_LONG_LIST = re.compile(rf'\s*(?:\[|\{{[^\[]{{0,9999}}"({"|".join(_WRAPPERS)})"\s*:\s*\[)')
_PAIR = re.compile(r'"([\w -]{1,40})": ?(?:"([^"\\]{1,200})"|(\d+)[,}])')
_DIGITS = 4300  # Python converts no more, and ijson then crashes.
_LONG_NUMBER = re.compile(rf'(?<![\w"])[0-9]{{{_DIGITS + 1}}}')
_LINES = re.compile(r"\s*\{[^\n]*\}[ \t]*\n|\s*\{[^\n]*[^\s\[{,:][ \t]*\n\{")


def json_rows(pieces: Iterator[str], name: str, expected: Sequence[str]) -> Iterator[Row]:
    held, size, line_ended = [], 0, False
    for piece in pieces:
        held.append(piece)
        if not line_ended and "\n" in piece:
            line_ended = "\n" in (start := "".join(held)).lstrip()
            if _LINES.match(start):
                for number, line in enumerate(lines_of(chain(held, pieces), name), 1):
                    yield from _values(line, name, number, expected)
                return
        if (size := size + len(piece)) > limits.RECORD_CHARACTERS:
            yield from _streamed(held, pieces, name)
            return
    yield from _values("".join(held), name, 1, expected)


def _values(text: str, name: str, line: int, expected: Sequence[str]) -> Iterator[Row]:
    """Arrays or objects, one after another however they are spread. `line` is the text's first."""
    first, position, counted = line, 0, 0
    while visible := _VISIBLE.search(text, position):
        line, counted = line + text.count("\n", counted, visible.start()), visible.start()
        place = f"{name}, line {line}"
        try:
            value, position = json.JSONDecoder().raw_decode(text, visible.start())
            if text.count("[", counted, position) + text.count("{", counted, position) > limits.NESTING:
                _require_shallow(value)
        except json.JSONDecodeError as error:
            at = min(error.pos, len(text.rstrip()))
            where = f"line {first + text.count(chr(10), 0, at)}, column {at - text.rfind(chr(10), 0, at)}"
            yield Row.broken(f"{name}, {where}", f"not valid JSON ({error.msg})", **_remains(text))
            return
        except (RecursionError, ValueError) as error:
            deep = f"JSON nested too deeply (the limit is {limits.NESTING} levels)"
            yield Row.broken(
                place, deep if isinstance(error, RecursionError) else "a number is too long", **_remains(text)
            )
            return
        row = _row({} if isinstance(value, list) else value, place)
        if row.fields and not row.find([own.partition(".")[0] for own in expected if own != "source"]):
            items = row.fields.get(row.find(_WRAPPERS) or "")
            is_one_chat = isinstance(items, list) and items and isinstance(items[0], dict) and "value" in items[0]
            items = [items] if isinstance(items, dict) and [*row.fields] == ["result"] else items  # ServiceNow's one.
            value = value if is_one_chat else items
        yield from _records(value, name) if isinstance(value, list) else [row]


def _remains(text: str) -> dict[str, object]:
    """Of a text that is no JSON: a line's simple fields, or else that the rest is lost."""
    if "\n" in text.strip():
        return {"ends_file": True}
    guesses: dict[str, list[str]] = {}
    for key, string, number in _PAIR.findall(text):
        guesses.setdefault(field_name(key), []).append(string or number)
    return {"guesses": guesses}


def _streamed(held: list[str], pieces: Iterator[str], name: str) -> Iterator[Row]:
    import ijson

    if not (found := _LONG_LIST.match("".join(held)[:20_000])):
        limits.check_record(limits.RECORD_CHARACTERS + 1, f"{name}, line 1")
    rest, since_a_record, last = chain(held, pieces), 0, ""

    def read(size: int) -> bytes:
        nonlocal since_a_record, last
        limits.check_record(since_a_record, name)
        since_a_record += len(piece := next(rest, "") if size else "")
        if _LONG_NUMBER.search(last := last[-_DIGITS - 1 :] + piece):
            raise NegsumError(f"{name}: a number is too long (the limit is {_DIGITS:,} digits)")
        return piece.encode()

    with reading(name, "JSON"):
        path = f"{found[1]}.item" if found and found[1] else "item"
        for row in _records(map(_with_floats, ijson.items(SimpleNamespace(read=read), path)), name):
            since_a_record = 0
            yield row


def _with_floats(value: object) -> object:
    """ijson's own `use_float` refuses a whole number beyond 63 bits."""
    if isinstance(value, dict):
        return {key: _with_floats(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(_with_floats, value))
    return float(value) if isinstance(value, Decimal) else value


def _records(items: Iterable[object], name: str) -> Iterator[Row]:
    return (_row(item, f"{name}, record {number}") for number, item in enumerate(items, 1))


def _row(value: object, place: str) -> Row:
    if isinstance(value, str):
        return Row(place, {"text": value}, is_bare=True)
    if not isinstance(value, dict):
        return Row.broken(place, f"expected an object with named fields, found {reprlib.repr(value)}")
    return Row.of(place, value.items())


def _require_shallow(value: object, levels: int = limits.NESTING) -> None:
    if levels == 0:
        raise RecursionError
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        if isinstance(item, dict | list):
            _require_shallow(item, levels - 1)
