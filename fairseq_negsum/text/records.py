"""One input of any command: a text or a list of turns, with its id and summary."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.chat_lines import chat_turns
from fairseq_negsum.text.turns import Turn, fold_spaces

Kind = Literal["dialogue", "article"]

SECTIONS = ("decisions", "actions", "problems")
"""Of a meeting's minutes."""

NOT_A_SPEAKER = re.compile(
    r"updated?|(?:editor['’]s )?note|correction|sources?|photo(?:graph)?|image|credit|related|read more|title|"
    r"author|date|abstract|background|objectives?|methods?|results|conclusions?|summary|keywords|ingredients|"
    r"tip|warning|example|location|published|(?:step|figure|table|chapter|part|section|phase) \d+",
    re.IGNORECASE,
)


class Origin(NamedTuple):
    """A row of a file, for writing results back beside it."""

    cells: Mapping[str, object]
    """Under the file's own names."""
    sheet: str = ""
    """A worksheet's title, or a text table's delimiter. Empty for other files."""
    header: int = 0
    number: int = 0
    """As `header`, a row's number or a line's, from 1."""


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
    format: str = ""
    """What its file was taken for."""
    origins: tuple[Origin, ...] = field(default=(), compare=False, repr=False)
    asides: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)
    """A page's paragraphs that, by its tags, start with so many characters that are no running text."""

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
    origins: tuple[Origin, ...] = field(default=(), compare=False, repr=False)


def guess_kind(text: str) -> Kind:
    """A dialogue has labelled turns that hold nearly all of it, on many of its lines or from returning speakers."""
    turns = chat_turns(text)
    labelled = [turn for turn in turns if turn.speaker and not NOT_A_SPEAKER.fullmatch(turn.speaker)]
    lines = len([line for line in text.split("\n") if line.strip() and not line.rstrip().endswith(":")])
    if 5 * sum(len(str(turn)) for turn in labelled) < 3 * sum(len(str(turn)) for turn in turns) or not labelled:
        return "article"
    if len(labelled) == 1:
        return "dialogue" if lines == 1 and len(text.split()) < 40 else "article"
    counts = Counter(turn.speaker for turn in labelled)
    returning = len(labelled) - len(counts)
    if not returning and not turns[0].speaker and all(turn.speaker.startswith("- ") for turn in labelled):
        return "article"  # A list whose items have headings.
    paragraphs = re.split(r"\n\s*\n", text)
    prose = sum(len(own) for own in paragraphs if not any(turn.speaker for turn in chat_turns(own)))
    exchanged = sum(len(turn.text) for turn in labelled if counts[turn.speaker] > 1)
    if 2 * prose > len(text) and (sum(count > 1 for count in counts.values()) < 2 or 2 * exchanged < len(text)):
        return "article"  # Paragraphs under headings or credits that have a colon.
    is_wrapped_chat = 2 * returning >= len(labelled) >= 4 and any(turn.speaker for turn in turns[:3])
    return "dialogue" if 2 * len(labelled) >= lines or is_wrapped_chat else "article"


def is_doubtful(record: Record) -> bool:
    """An article with many labels, as an interview is, or a dialogue of long turns in which nobody answers anybody."""
    if record.known_kind and not record.format.endswith(("WhatsApp", "or the like")):
        return False
    speakers = Counter(
        turn.speaker for turn in record.turns if turn.speaker and not NOT_A_SPEAKER.fullmatch(turn.speaker)
    )
    returning = sum(count > 1 for count in speakers.values())
    return (
        returning > 1 if record.kind == "article" else returning < 2 and len(record.text) > 300 * speakers.total() > 0
    )


def lead(record: Record, count: int = 3) -> str:
    """The Lead-3 baseline: a dialogue's first turns, or an article's first sentences."""
    if record.kind == "dialogue":
        return " ".join(map(str, record.turns[:count]))
    from fairseq_negsum.text.plain_text import sentence_spans

    return fold_spaces(" ".join(record.text[start:end] for start, end in islice(sentence_spans(record.text), count)))
