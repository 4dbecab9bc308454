"""Salient EDU Drop."""

from collections.abc import Sequence

from fairseq_negsum.cues.base import Cue, Edit
from fairseq_negsum.text.turns import Dialogue, Turn
from fairseq_negsum.text.words import bigrams


class SalientEduDrop(Cue):
    """Salient Utterance Drop over the graph paper's EDUs: the rest of a salient turn stays."""

    name = "salient-edu-drop"
    needs_summary = needs_spacy = True

    def edit(self, dialogues: Sequence[Dialogue]) -> list[Edit]:
        edits = []
        for dialogue in dialogues:
            summary = bigrams(dialogue.summary)
            edits.append([_strip(turn, summary) if bigrams(turn.text) & summary else turn for turn in dialogue.turns])
        return edits


def _strip(turn: Turn, summary: set[tuple[str, str]]) -> Turn | None:
    from fairseq_negsum.discourse.pipeline import bundled_annotator

    edus = [turn.text[start:end] for start, end in bundled_annotator().edus(turn.text)]
    kept = [edu for edu in edus if not bigrams(edu) & summary]
    if len(kept) == len(edus):
        return turn
    return Turn(turn.speaker, " ".join(kept)) if kept else None
