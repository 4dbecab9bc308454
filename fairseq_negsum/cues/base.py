"""What every cue has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from fairseq_negsum.corpus.dialogues import Dialogue
from fairseq_negsum.corpus.turns import Turn

Edit = list[Turn | None]
"""What becomes of each turn of a dialogue: itself, a changed turn, or None where it goes."""


@dataclass(frozen=True)
class CueOptions:
    keep_speakers: bool = False


class Cue(ABC):
    name: ClassVar[str]
    needs_summary: ClassVar[bool] = False
    needs_spacy: ClassVar[bool] = False

    def __init__(self, options: CueOptions) -> None:
        self.options = options

    @abstractmethod
    def edit(self, dialogues: Sequence[Dialogue]) -> list[Edit]: ...

    def negatives(self, dialogues: Sequence[Dialogue]) -> list[tuple[Turn, ...] | None]:
        return [negative_of(*pair) for pair in zip(dialogues, self.edit(dialogues), strict=True)]


def negative_of(dialogue: Dialogue, edit: Edit) -> tuple[Turn, ...] | None:
    """None for a useless negative: an empty one, or the source itself, which would fight the likelihood."""
    turns = tuple(turn for turn in edit if turn is not None)
    return turns if turns != dialogue.turns and any(turn.text for turn in turns) else None
