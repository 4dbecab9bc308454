"""JSON to rows, without holding the file: one array, or objects one after another however they are spread."""

import json
import re
import reprlib
from collections.abc import Iterator, Sequence

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers import limits
from fairseq_negsum.readers.row import Row, field_name

JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*\]\s*$')
_VISIBLE = re.compile(r"[^\s\ufeff]")
_WRAPPERS = ("data", "rows", "records", "items", "examples", "dialogues", "conversations", "articles", "documents")
_HELD_WHOLE = 2**20
_LONG = object()


class _Scanner:
    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces, self._name = pieces, name
        self._text, self._position = "", 0
        self.line, self._column = 1, 0

    def peek(self) -> str:
        """Skips white space. Empty at the end."""
        while (visible := _VISIBLE.search(self._text, self._position)) is None:
            self.skip(len(self._text) - self._position)
            if not self._read_more():
                return ""
        self.skip(visible.start() - self._position)
        return visible[0]

    def skip(self, count: int) -> None:
        self.line, self._column = self._where(self._position + count)
        self._position += count

    def skip_line(self) -> None:
        while (end := self._text.find("\n", self._position)) < 0 and self._read_more():
            pass
        self.skip((len(self._text) if end < 0 else end) - self._position)

    def value(self, most: int | None = None) -> object:
        """`_LONG`, with nothing consumed, for one that does not end within `most` characters."""
        too_deep = f"{self._name}, line {self.line}: JSON nested too deeply (the limit is {limits.NESTING} levels)"
        while True:
            try:
                value, end = json.JSONDecoder().raw_decode(self._text, self._position)
                if end < len(self._text) or not isinstance(value, int | float) or not self._read_more():
                    break
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or "\n" not in self._text[error.pos :]
                if cut and most is not None and len(self._text) - self._position > most:
                    return _LONG
                if not (cut and self._read_more()):
                    raise self.error(error.msg, error.pos) from error
            except RecursionError as error:
                raise NegsumError(too_deep) from error
            except ValueError as error:
                raise self.error("a number is too long") from error
        limits.check_record(end - self._position, f"{self._name}, line {self.line}")
        brackets = self._text.count("[", self._position, end) + self._text.count("{", self._position, end)
        if brackets > limits.NESTING and _is_too_deep(value):
            raise NegsumError(too_deep)
        self.skip(end - self._position)
        return value

    def error(self, cause: str, position: int | None = None) -> NegsumError:
        line, column = self._where(self._position if position is None else position)
        begun = f", in the record that starts on line {self.line}" if line != self.line else ""
        return NegsumError(f"{self._name}, line {line}, column {column + 1}: not valid JSON ({cause}){begun}")

    def _where(self, position: int) -> tuple[int, int]:
        last = self._text.rfind("\n", self._position, position)
        column = self._column + position - self._position if last < 0 else position - last - 1
        return self.line + self._text.count("\n", self._position, position), column

    def _read_more(self) -> bool:
        """At least doubles a long record's text, so that trying it again stays linear."""
        parts, waiting, added = [self._text[self._position :]], len(self._text) - self._position, 0
        limits.check_record(waiting, f"{self._name}, line {self.line}")
        for piece in self._pieces:
            parts.append(piece)
            added += len(piece)
            if added >= waiting or waiting < 2**18:
                break
        if added:
            self._text, self._position = "".join(parts), 0
        return added > 0


def json_rows(pieces: Iterator[str], name: str, expected: Sequence[str]) -> Iterator[Row]:
    scanner = _Scanner(pieces, name)
    while start := scanner.peek():
        if start == "[":
            yield from (_row(item, f"{name}, record {n}") for n, item in enumerate(_items(scanner), 1))
            continue
        place = f"{name}, line {scanner.line}"
        try:
            if (value := scanner.value(_HELD_WHOLE if start == "{" else None)) is _LONG:
                yield from _long_object(scanner, name, place, expected)
                continue
            row = _row(value, place)
        except NegsumError as error:
            if not isinstance(error.__cause__, json.JSONDecodeError):
                raise
            yield Row(place, {}, problem=error)
            scanner.skip_line()
            if scanner.peek() != "{":  # Not JSON Lines, so there is no telling where the next record starts.
                return
            continue
        yield from _unwrapped(row, name, expected)


def _unwrapped(row: Row, name: str, expected: Sequence[str]) -> Iterator[Row]:
    if (wrapper := _wrapper(row, expected)) is not None and isinstance(items := row.fields[wrapper], list):
        yield from (_row(item, f"{name}, record {n}") for n, item in enumerate(items, 1))
    else:
        yield row


def _wrapper(row: Row, expected: Sequence[str]) -> str | None:
    return None if row.problem or row.find([name for name in expected if name != "source"]) else row.find(_WRAPPERS)


def _long_object(scanner: _Scanner, name: str, place: str, expected: Sequence[str]) -> Iterator[Row]:
    """A member at a time, so that the records of `{"data": [...]}` are streamed too."""
    members: dict[str, object] = {}
    streamed = None
    for key in _items(scanner, "}"):
        if not isinstance(key, str) or scanner.peek() != ":":
            raise scanner.error("Expecting a name and ':'")
        scanner.skip(1)
        may_wrap = scanner.peek() == "[" and streamed is None
        may_wrap = may_wrap and _wrapper(Row.of(place, {**members, key: None}.items()), expected) == field_name(key)
        members[key] = scanner.value(_HELD_WHOLE if may_wrap else None)
        if members[key] is _LONG:
            streamed = key
            yield from (_row(item, f"{name}, record {n}") for n, item in enumerate(_items(scanner), 1))
    if streamed is None:
        yield from _unwrapped(_row(members, place), name, expected)
    elif _wrapper(_row(members, place), expected) is None:
        yield Row.broken(
            place, f"{streamed!r} was read as its records, but it has a text of its own too. Keep one of the two"
        )


def _items(scanner: _Scanner, end: str = "]") -> Iterator[object]:
    scanner.skip(1)
    while scanner.peek() != end:
        yield scanner.value()
        if scanner.peek() == ",":
            scanner.skip(1)
        elif scanner.peek() != end:
            raise scanner.error(f"Expecting ',' or '{end}'")
    scanner.skip(1)


def _row(value: object, place: str) -> Row:
    if isinstance(value, str):
        return Row(place, {"text": value}, is_bare=True)
    if not isinstance(value, dict):
        return Row.broken(place, f"expected an object with named fields, found {reprlib.repr(value)}")
    return Row.of(place, value.items())


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(limits.NESTING):
        containers = (item.values() if isinstance(item, dict) else item for item in level)
        level = [item for container in containers for item in container if isinstance(item, (dict, list))]  # type: ignore[attr-defined]
    return bool(level)
