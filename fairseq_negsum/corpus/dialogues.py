"""Reads dialogues."""

from dataclasses import dataclass
from pathlib import Path

from fairseq_negsum.corpus.rows import Row, field_names, parse_rows
from fairseq_negsum.corpus.summaries import SUMMARY_FIELDS
from fairseq_negsum.corpus.text import display_name, read_text
from fairseq_negsum.corpus.turns import Turn, fold_spaces, parse_turn, parse_turns
from fairseq_negsum.errors import NegsumError

DIALOGUE_FIELDS = ("dialogue", "dialog", "conversation", "chat", "transcript", "turns", "text")


@dataclass(frozen=True)
class Dialogue:
    id: str
    turns: tuple[Turn, ...]
    summary: str = ""

    @property
    def is_empty(self) -> bool:
        return not any(turn.text for turn in self.turns)


def read_dialogues(
    path: str,
    *,
    dialogue_field: str | None = None,
    summary_field: str | None = None,
    need_summaries: bool = False,
) -> list[Dialogue]:
    """Every record of a corpus, empty ones too, or the one chat of a plain text file.

    A record without an id gets its position, from 0. With `need_summaries`, it is an error that the file
    has no field for them; single records may still lack one.
    """
    text = read_text(path)
    dialogue_names = field_names(dialogue_field, DIALOGUE_FIELDS)
    summary_names = field_names(summary_field, SUMMARY_FIELDS)
    rows = parse_rows(text, path, [*dialogue_names, *summary_names])
    if not text.strip() or rows == []:
        raise NegsumError(f"{display_name(path)}: there is no dialogue in it")
    if rows is None:
        if need_summaries:
            raise NegsumError(
                f"{display_name(path)}: this is plain text, which holds no summaries. "
                "Use JSON, JSON Lines, CSV or TSV, with the fields 'dialogue' and 'summary'"
            )
        return [Dialogue("0" if path == "-" else Path(path).stem, parse_turns(text.split("\n")))]
    if (need_summaries or summary_field) and not any(row.find(summary_names) for row in rows):
        rows[0].require(summary_names, "--summary-field")
    dialogues = []
    for position, row in enumerate(rows):
        turns = _turns(row, row.require(dialogue_names, "--dialogue-field"))
        summary = row.text(name).strip() if (name := row.find(summary_names)) else ""
        dialogues.append(Dialogue(row.id or str(position), turns, summary))
    return dialogues


def _turns(row: Row, name: str) -> tuple[Turn, ...]:
    value = row.fields[name]
    if not isinstance(value, list):
        return parse_turns(row.text(name).replace("\r", "\n").split("\n"))
    turns = []
    for number, item in enumerate(value, 1):
        if isinstance(item, str):
            turns.append(parse_turn(row.checked(item)))
        elif isinstance(item, dict) and isinstance(item.get("text"), str):
            speaker = "" if item.get("speaker") is None else str(item["speaker"])
            turns.append(Turn(fold_spaces(row.checked(speaker)), fold_spaces(row.checked(item["text"]))))
        else:
            raise NegsumError(
                f"{row.place}: turn {number} of {name!r} is neither text nor an object with 'speaker' and 'text'"
            )
    return tuple(turn for turn in turns if turn.speaker or turn.text)
