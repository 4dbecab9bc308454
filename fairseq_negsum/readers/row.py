"""One record of any file, as named fields."""

import ast
import json
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.records import Origin

CONVERSATION_FIELDS = (
    "conversation_id", "dialogue_id", "dialog_id", "chat_id", "conv_id", "thread_id", "meeting_id",
    "session_id", "ticket_id", "ticket_number", "ticket_no", "ticket_#", "case_id", "case_number", "call_id",
    "encounter_id", "issue_key",
)  # fmt: skip
ID_FIELDS = ("id", "fname", "doc_id", "article_id", *CONVERSATION_FIELDS)
_STRING = re.compile(r"'(?:[^'\\]|\\.)*+'|\"(?:[^\"\\]|\\.)*+\"")
_MOST_HELD = 1000  # Broken rows at a file's top, which wait until it shows whether it holds messages.
_BEFORE_ID = re.compile(r"(?<=[a-z]{2})(?=(?:I[Dd]|Name|At|By|Type|Customer|Public|Private|Internal)$)")


@lru_cache(maxsize=4096, typed=True)
def field_name(name: object) -> str:
    """`Conversation ID` and `conversationId` are `conversation_id`."""
    return "_".join(_BEFORE_ID.sub(" ", str(name)).lower().replace("-", " ").split())


def named(value: object) -> dict[str, Any]:
    """An object's fields, and none of anything else."""
    return {field_name(key): own for key, own in value.items()} if isinstance(value, Mapping) else {}


def field_names(chosen: str | None, usual: Sequence[str]) -> Sequence[str]:
    return usual if chosen is None else (field_name(chosen),)


class Unreadable(str):
    """Stands for a cell, and says why. It is an error only where the cell is needed."""


@dataclass(frozen=True)
class Row:
    place: str
    """The file and the line or record, for messages."""
    fields: Mapping[str, object]
    is_bare: bool = False
    """It has no fields of its own: a file's content, or a text in a JSON array, is the field `text`."""
    is_converted: bool = False
    """The text is not the file's own characters, as for HTML."""
    problem: NegsumError | None = None
    """Why this row could not be read."""
    format: str = ""
    origin: Origin | None = None
    file: str = ""
    guesses: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What the fields of a broken row may hold."""
    ends_file: bool = False
    """It is broken, and what follows it is lost."""
    source: Mapping[str, object] | None = None
    """Its fields before they were made into messages."""
    asides: Mapping[str, int] = field(default_factory=dict)
    """As in `Record`."""

    @classmethod
    def of(cls, place: str, fields: Iterable[tuple[object, object]]) -> "Row":
        """pandas writes an empty cell as NaN, which is the one value that differs from itself."""
        cells = {str(key): value if value == value else None for key, value in fields}
        return cls(place, {name: own for key, own in cells.items() if (name := field_name(key))}, origin=Origin(cells))

    @classmethod
    def broken(cls, place: str, cause: str, **known: Any) -> "Row":
        return cls(place, {}, problem=NegsumError(f"{place}: {cause}"), **known)

    def but(self, **changes: Any) -> "Row":
        """As `dataclasses.replace`, in half the time."""
        return Row(**vars(self) | changes)

    def find(self, names: Sequence[str]) -> str | None:
        """The first of `names` that this row has."""
        if self.problem is not None:
            raise self.problem
        return next(filter(self.fields.__contains__, names), None)

    def require(self, names: Sequence[str], flag: str) -> str:
        name = self.find(names)
        if name is None:
            # Without a header, the names are a record's own text, which an error should not repeat.
            present = [other if len(other) <= 20 else f"{other[:12]}..." for other in list(self.fields)[:20]]
            wanted = " or ".join(map(repr, names[:3])) + (" or the like" if len(names) > 3 else "")
            raise NegsumError(
                f"{self.place}: no field {wanted} among {', '.join(present) or 'its fields'}. "
                f"Name the right one with {flag}"
            )
        return name

    def text(self, name: str) -> str:
        value = self.fields[name]
        if value is not None and not isinstance(value, str):
            raise NegsumError(f"{self.place}: {name!r} must be text, but is {reprlib.repr(value)}")
        return self.checked(value or "")

    def texts(self, name: str) -> list[str]:
        """A field that holds one text or a list of them."""
        value = self.fields[name]
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return list(map(self.checked, value))
        return [self.text(name)]

    def checked(self, text: str) -> str:
        """JSON can spell half of a surrogate pair, which no tokenizer or output stream takes."""
        if isinstance(text, Unreadable):
            raise NegsumError(f"{self.place}: {text}")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise NegsumError(
                f"{self.place}: {text[error.start]!r} is half of a character, probably of a cut emoji"
            ) from error
        return text

    def id(self, names: Sequence[str] = ID_FIELDS) -> str | None:
        name = self.find(names)
        if name is None or self.fields[name] is None:
            return None
        value = self.fields[name]
        if isinstance(value, dict):  # As in "author": {"name": "Ann"}.
            return Row.of(self.place, value.items()).id(("name", "display_name", "username", "id"))
        return self.checked(value if isinstance(value, str) else str(value)).strip() or None


def message_runs(
    rows: Iterable[Row], is_message: Callable[[Row], object], is_damaged: Callable[[Row], object]
) -> Iterator[Row | list[Row]]:
    """A file's messages as one list, with the broken and damaged rows among them. Any other row passes at once."""
    held: list[Row] = []
    table, streamed = None, None
    for row in rows:
        own = row.place.rpartition(", ")[0] if not row.problem and is_message(row) else None
        is_doubtful = own is None and (row.problem or is_damaged(row)) and (table or row.file != streamed)
        goes_on = (is_doubtful and (table or len(held) < _MOST_HELD)) or (own is not None and table in (None, own))
        if held and not (goes_on and row.file == held[0].file):
            yield from [held] if table else held
            held, table = [], None
        if own is not None or is_doubtful:
            held.append(row)
            table = table or own
        else:
            streamed = row.file
            yield row
    yield from [held] if table else held


def unserialized(value: object) -> object:
    """A table's cell holds a list as pandas, JSON or numpy spells it. numpy writes no commas."""
    if isinstance(value, str) and len(value) < 10**6 and re.match(r"\[\s*['\"{]", value) and value.endswith("]"):
        if not _STRING.sub("", value[1:-1]).strip():
            value = f"[{','.join(_STRING.findall(value))}]"
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return listed if isinstance(listed := parse(value), list) else value
    return value
