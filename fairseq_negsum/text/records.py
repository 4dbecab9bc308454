"""One input of any command: a text or a list of turns, with its id and summary."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.chat_lines import chat_turns
from fairseq_negsum.text.turns import Turn, fold_spaces

Kind = Literal["dialogue", "article"]

SECTIONS = ("decisions", "actions", "problems")
"""Of a meeting's minutes."""

_NOT_SPEAKERS = ("update", "note", "editor's note", "correction", "source", "photo", "related", "read more")


@dataclass(frozen=True)
class Record:
    id: str
    """Its position in the input, from 0, where the file gives none."""
    place: str
    text: str
    summary: str | None = None
    """None where the file has no field for it."""
    known_kind: Kind | None = None
    known_turns: tuple[Turn, ...] | None = None
    is_converted: bool = False
    """`text` does not stand in the file as it is."""
    other_summaries: tuple[str, ...] = ()

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return chat_turns(self.text) if self.known_turns is None else self.known_turns

    @cached_property
    def kind(self) -> Kind:
        return self.known_kind or guess_kind(self.text)


@dataclass(frozen=True)
class Failure:
    """A record that could not be read."""

    id: str
    error: NegsumError


def guess_kind(text: str) -> Kind:
    """A dialogue has labelled turns that hold nearly all of it, on many of its lines or from returning speakers."""
    turns = chat_turns(text)
    labelled = [turn for turn in turns if turn.speaker and turn.speaker.lower() not in _NOT_SPEAKERS]
    lines = len([line for line in text.split("\n") if line.strip() and not line.rstrip().endswith(":")])
    if 5 * sum(len(str(turn)) for turn in labelled) < 3 * sum(len(str(turn)) for turn in turns) or not labelled:
        return "article"
    if len(labelled) == 1:
        return "dialogue" if lines == 1 and len(text.split()) < 40 else "article"
    returning = len(labelled) - len({turn.speaker for turn in labelled})
    is_wrapped_chat = 2 * returning >= len(labelled) >= 4 and any(turn.speaker for turn in turns[:3])
    return "dialogue" if 2 * len(labelled) >= lines or is_wrapped_chat else "article"


def lead(record: Record, count: int = 3) -> str:
    """The Lead-3 baseline: a dialogue's first turns, or an article's first sentences."""
    if record.kind == "dialogue":
        return " ".join(map(str, record.turns[:count]))
    from fairseq_negsum.text.plain_text import sentence_spans

    return fold_spaces(" ".join(record.text[start:end] for start, end in islice(sentence_spans(record.text), count)))
