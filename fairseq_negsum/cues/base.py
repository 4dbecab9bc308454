"""What every cue has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import ClassVar

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.turns import Dialogue, Turn, source_text

Edit = list[Turn | None]
"""What becomes of each turn of a dialogue: itself, a changed turn, or None where it goes."""


@dataclass(frozen=True)
class CueOptions:
    keep_speakers: bool = False
    seed: int = 1


class Cue(ABC):
    """A way to turn a dialogue into a negative, from which its summary does not follow."""

    name: ClassVar[str]
    needs_summary: ClassVar[bool] = False
    needs_spacy: ClassVar[bool] = False
    """Such a cue is slow, and so is spread over --workers."""

    def __init__(self, options: CueOptions) -> None:
        self.options = options

    @abstractmethod
    def edit(self, dialogues: Sequence[Dialogue]) -> list[Edit]:
        """For each dialogue, and for each of its turns: the turn, a changed one, or None where it goes."""

    def random(self, dialogue: Dialogue) -> Random:
        """Seeded by `--seed` and the dialogue's text, and so the same however the work is split or ordered.

        Within one `edit`, a dialogue has one generator, so each call draws on where the last one stopped.
        """
        drawing = vars(self).setdefault("_drawing", {})
        if id(dialogue) not in drawing:  # The dialogue is kept too, so that its id stays its own.
            seed = f"{self.options.seed} {self.name} {source_text(dialogue.turns)!a} {dialogue.summary!a}"
            drawing[id(dialogue)] = Random(seed), dialogue
        generator: Random = drawing[id(dialogue)][0]
        return generator


def edits(cue: Cue, dialogues: Sequence[Dialogue]) -> list[Edit]:
    """Checked, since the cue may be the user's."""
    try:
        made = list(map(list, cue.edit(list(map(replace, dialogues)))))
    finally:
        vars(cue).pop("_drawing", None)
    if len(made) != len(dialogues):
        raise NegsumError(f"the cue {cue.name} returned {len(made)} edits for {len(dialogues)} dialogues")
    for dialogue, edit in zip(dialogues, made, strict=True):
        if len(edit) != len(dialogue.turns) or not all(isinstance(turn, Turn | None) for turn in edit):
            raise NegsumError(f"dialogue {dialogue.id}: the cue {cue.name} must give a Turn or None for each turn")
    return made


def negatives(cue: Cue, dialogues: Sequence[Dialogue]) -> list[tuple[Turn, ...] | None]:
    return list(map(negative_of, dialogues, edits(cue, dialogues)))


def negative_of(dialogue: Dialogue, edit: Edit) -> tuple[Turn, ...] | None:
    """None for a useless negative: an empty one, or the source itself, which would fight the likelihood."""
    turns = tuple(turn for turn in edit if turn is not None)
    return turns if turns != dialogue.turns and any(turn.text for turn in turns) else None
