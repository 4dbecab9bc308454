"""One record of any file, as named fields."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fairseq_negsum.errors import NegsumError

ID_FIELDS = ("id", "fname", "doc_id", "article_id", "dialogue_id", "dialog_id", "conversation_id", "meeting_id")


def field_name(name: object) -> str:
    """`Conversation ID` is `conversation_id`."""
    return "_".join(str(name).lower().replace("-", " ").split())


def field_names(chosen: str | None, usual: Sequence[str]) -> Sequence[str]:
    return usual if chosen is None else (field_name(chosen),)


@dataclass(frozen=True)
class Row:
    place: str
    """The file and the line or record, for messages."""
    fields: Mapping[str, object]
    is_whole_file: bool = False
    """The file has no fields of its own. Its content is the field `text`, and its name the `id`."""
    is_converted: bool = False
    """The text is not the file's own characters, as for HTML."""
    problem: NegsumError | None = None
    """Why this row could not be read. Those after it still can."""

    @classmethod
    def of(cls, place: str, fields: Iterable[tuple[object, object]]) -> "Row":
        return cls(place, {name: value for key, value in fields if (name := field_name(key))})

    @classmethod
    def broken(cls, place: str, cause: str) -> "Row":
        return cls(place, {}, problem=NegsumError(f"{place}: {cause}"))

    def find(self, names: Sequence[str]) -> str | None:
        """The first of `names` that this row has."""
        if self.problem is not None:
            raise self.problem
        return next((name for name in names if name in self.fields), None)

    def require(self, names: Sequence[str], flag: str) -> str:
        name = self.find(names)
        if name is None:
            wanted = " or ".join(map(repr, names[:3])) + (" or the like" if len(names) > 3 else "")
            raise NegsumError(
                f"{self.place}: no field {wanted} among {', '.join(list(self.fields)[:20]) or 'its fields'}. "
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
        return self.checked(str(self.fields[name]).strip()) or None
