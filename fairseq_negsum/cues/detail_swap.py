"""Detail Swap."""

from collections.abc import Sequence

from fairseq_negsum.corpus.dialogues import Dialogue
from fairseq_negsum.corpus.turns import Turn
from fairseq_negsum.cues.base import Cue, Edit
from fairseq_negsum.cues.details import Replacements
from fairseq_negsum.requirements import spacy_pipeline


class DetailSwap(Cue):
    """Replaces the names, numbers and times that the summary uses by others of their kind, each in the same way."""

    name = "detail-swap"
    needs_summary = needs_spacy = True

    def edit(self, dialogues: Sequence[Dialogue]) -> list[Edit]:
        nlp, edits = spacy_pipeline(), list[Edit]()
        for dialogue in dialogues:
            # One at a time, since a batch's rounding could tip a tag.
            summary = nlp(dialogue.summary[: nlp.max_length], disable=["lemmatizer", "parser"])
            swap = Replacements(dialogue, summary, self.random(dialogue))
            edits.append([Turn(swap.in_label(turn.speaker), swap.in_text(turn.text)) for turn in dialogue.turns])
        return edits
