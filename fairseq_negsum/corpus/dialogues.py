"""Reads dialogues."""

from dataclasses import dataclass

from fairseq_negsum.corpus.fields import USUAL_FIELDS, Fields
from fairseq_negsum.corpus.records import read_records, require_summaries
from fairseq_negsum.corpus.sources import display_name
from fairseq_negsum.corpus.turns import Turn
from fairseq_negsum.errors import NegsumError


@dataclass(frozen=True)
class Dialogue:
    id: str
    turns: tuple[Turn, ...]
    summary: str = ""

    @property
    def is_empty(self) -> bool:
        return not any(turn.text for turn in self.turns)


def read_dialogues(
    path: str, fields: Fields = USUAL_FIELDS, *, need_summaries: bool = False, split: str | None = None
) -> list[Dialogue]:
    """Every record of a corpus, empty ones too, or the one chat of a text file.

    With `need_summaries`, it is an error that the file has no field for them; single records may still lack one.
    """
    records = list(read_records(path, fields, split=split))
    if not records or (len(records) == 1 and not records[0].text.strip() and records[0].summary is None):
        raise NegsumError(f"{display_name(path)}: there is no dialogue in it")
    if (need_summaries or fields.summary) and all(record.summary is None for record in records):
        require_summaries(path, fields, split)
    return [Dialogue(record.id, record.turns, record.summary or "") for record in records]
