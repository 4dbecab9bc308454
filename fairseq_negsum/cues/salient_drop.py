"""Salient Utterance Drop."""

import re
from collections.abc import Sequence
from itertools import pairwise

from fairseq_negsum.corpus.dialogues import Dialogue
from fairseq_negsum.cues.base import Cue, Edit

_WORD = re.compile(r"[^\W_]+")


class SalientUtteranceDrop(Cue):
    """Removes the turns whose ROUGE-2 recall is above zero: those that share a bigram with the summary.

    Words are not stemmed. The paper's Figure 1 marks three salient turns, and stemming would add a fourth.
    """

    name = "salient-drop"
    needs_summary = True

    def edit(self, dialogues: Sequence[Dialogue]) -> list[Edit]:
        edits: list[Edit] = []
        for dialogue in dialogues:
            summary = _bigrams(dialogue.summary)
            edits.append([None if _bigrams(turn.text) & summary else turn for turn in dialogue.turns])
        return edits


def _bigrams(text: str) -> set[tuple[str, str]]:
    return set(pairwise(_WORD.findall(text.lower())))
