"""Ending Drop."""

from collections.abc import Sequence
from itertools import accumulate

from fairseq_negsum.cues.base import Cue, Edit
from fairseq_negsum.text.turns import Dialogue
from fairseq_negsum.text.words import content_stems


class EndingDrop(Cue):
    """Removes the last turns, which hold a third of the words of substance. So a goodbye does not pass for the end."""

    name = "ending-drop"

    def edit(self, dialogues: Sequence[Dialogue]) -> list[Edit]:
        edits: list[Edit] = []
        for dialogue in dialogues:
            said = list(accumulate(len(content_stems(turn.text)) for turn in dialogue.turns))
            edits.append(
                [turn if 3 * said[n] <= 2 * said[-1] or not n else None for n, turn in enumerate(dialogue.turns)]
            )
        return edits
