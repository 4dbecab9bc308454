"""Noun Drop."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import spacy_pipeline
from fairseq_negsum.cues.base import Cue, Edit
from fairseq_negsum.text.turns import Dialogue, Turn, fold_spaces

if TYPE_CHECKING:
    from spacy.tokens import Doc


class NounDrop(Cue):
    """Removes nouns, proper nouns and named entities, and the speakers' names unless they are to be kept."""

    name = "noun-drop"
    needs_spacy = True

    def edit(self, dialogues: Sequence[Dialogue]) -> list[Edit]:
        nlp = spacy_pipeline()
        for dialogue in dialogues:
            if any(len(turn.text) > nlp.max_length for turn in dialogue.turns):
                raise NegsumError(
                    f"dialogue {dialogue.id}: a turn is longer than spaCy's limit of {nlp.max_length:,} characters"
                )
        # Each text is tagged without its label, which is no part of the sentence.
        texts = (turn.text for dialogue in dialogues for turn in dialogue.turns)
        docs = iter(nlp.pipe(texts, disable=["lemmatizer"], batch_size=256))
        return [[self._strip(turn, next(docs)) for turn in dialogue.turns] for dialogue in dialogues]

    def _strip(self, turn: Turn, doc: Doc) -> Turn | None:
        text = "".join(
            token.whitespace_ if token.pos_ in ("NOUN", "PROPN") or token.ent_type else token.text_with_ws
            for token in doc
        )
        stripped = Turn(turn.speaker if self.options.keep_speakers else "", fold_spaces(text))
        return stripped if stripped.speaker or stripped.text else None
