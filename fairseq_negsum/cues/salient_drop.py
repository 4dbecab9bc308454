"""Salient Utterance Drop."""

from collections.abc import Sequence

from fairseq_negsum.cues.base import Cue, Edit
from fairseq_negsum.text.turns import Dialogue
from fairseq_negsum.text.words import bigrams


class SalientUtteranceDrop(Cue):
    """Removes the turns whose ROUGE-2 recall is above zero: those that share a bigram with the summary.

    Words are not stemmed. The paper's Figure 1 marks three salient turns, and stemming would add a fourth.
    """

    name = "salient-drop"
    needs_summary = True

    def edit(self, dialogues: Sequence[Dialogue]) -> list[Edit]:
        edits: list[Edit] = []
        for dialogue in dialogues:
            summary = bigrams(dialogue.summary)
            edits.append([None if bigrams(turn.text) & summary else turn for turn in dialogue.turns])
        return edits
