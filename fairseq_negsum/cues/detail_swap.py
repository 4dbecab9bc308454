"""Detail Swap: finds the names, numbers and times of a summary, and replaces them in its dialogue."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from fairseq_negsum.base.requirements import spacy_pipeline
from fairseq_negsum.cues import detail_kinds as kinds
from fairseq_negsum.cues.base import Cue, Edit
from fairseq_negsum.cues.speakers import TITLES, speakers
from fairseq_negsum.text.turns import Dialogue, Turn, source_text
from fairseq_negsum.text.words import FUNCTION_WORDS

if TYPE_CHECKING:
    from spacy.tokens import Doc

# A number may run into its unit, as in 5pm, but the 4 of "gr8" and "PS4" is none. Nor is the heart, <3.
_ITEM = r"(?<![\w<])(?P<number>[0-9]+(?:[:.,][0-9]+)*)(?P<ordinal>(?:st|nd|rd|th)\b)?|[^\W\d_][^\W_]*"
_DIGITS = {word: digits for digits, word in kinds.NUMBER_WORDS.items()}
_TIMES = {word.lower(): words for words in kinds.TIMES for word in words}
_ALSO_VERBS = {"march", "may"}


def _key(item: re.Match[str]) -> str:
    """Equal for 2, 2nd and Two."""
    return item["number"] or _DIGITS.get(item[0].lower(), item[0].lower())


class Replacements:
    def __init__(self, dialogue: Dialogue, summary: Doc, chance: Random) -> None:
        source = source_text(dialogue.turns)
        taken = {_key(item) for item in re.finditer(_ITEM, f"{source}\n{dialogue.summary}")}
        self._new: dict[str, str] = {}
        for key, kind in _details(dialogue, summary, source.lower(), chance):
            others = [other for other in kind if other.lower() != key]
            if others and key not in self._new:
                self._new[key] = chance.choice([other for other in others if other.lower() not in taken] or others)
                taken.add(self._new[key].lower())
        phrases = sorted((key for key in self._new if " " in key), key=len, reverse=True)
        self._items = re.compile("".join(rf"(?i:\b{re.escape(phrase)}\b)|" for phrase in phrases) + _ITEM)

    def in_label(self, label: str) -> str:
        return self._items.sub(self._replace, label)

    def in_text(self, text: str) -> str:
        def replace(item: re.Match[str]) -> str:
            # As in "Will you?", where there is a speaker Will.
            ambiguous = item[0].lower() in FUNCTION_WORDS or item[0].lower() in _ALSO_VERBS
            if ambiguous and (item[0].islower() or text[: item.start()].rstrip()[-1:] in ".!?"):
                return item[0]
            return self._replace(item)

        return self._items.sub(replace, text)

    def _replace(self, item: re.Match[str]) -> str:
        old, new = item[0], self._new.get(_key(item))
        if new is None:
            return old
        if item["number"]:
            return new + (kinds.ordinal_suffix(new) if item["ordinal"] else "")
        new = kinds.NUMBER_WORDS.get(new, new)
        return (
            new.lower()
            if old.islower()
            else new.upper()
            if old.isupper() and len(old) > 3
            else new[0].upper() + new[1:]
        )


def _details(dialogue: Dialogue, summary: Doc, source: str, chance: Random) -> Iterator[tuple[str, Sequence[str]]]:
    """Each detail of the summary, with what may replace it. The first entry for a key counts."""
    of_speakers: dict[str, Sequence[str]] = {}
    for speaker in speakers(dialogue):
        words = [item[0].lower() for item in re.finditer(_ITEM, speaker) if not item["number"]]
        for number, word in enumerate(words):
            of_speakers.setdefault(word, kinds.SURNAMES if number else kinds.FIRST_NAMES)
    whole = [
        entity
        for entity in summary.ents
        if entity.label_ != "PERSON" and " " in entity.text and entity.text.istitle() and entity.text.lower() in source
        if not any(token.lower_ in of_speakers or token.lower_ in _TIMES for token in entity)
    ]
    yield from ((entity.text.lower(), kinds.KIND_OF_ENTITY.get(entity.label_, kinds.OTHER_NAMES)) for entity in whole)
    for item in re.finditer(_ITEM, summary.text):
        key, span = _key(item), summary.char_span(*item.span(), alignment_mode="expand")
        if key[0] in "0123456789":
            yield key, kinds.numbers_like(key, chance)
        elif key in TITLES or span is None or any(entity.start <= span.start < entity.end for entity in whole):
            continue
        elif key in of_speakers and not item[0].islower():
            yield key, of_speakers[key]
        elif key in _TIMES and not (key in _ALSO_VERBS and item[0].islower()):
            yield key, _TIMES[key]
        elif item[0][0].isupper() and len(key) > 1 and key not in FUNCTION_WORDS:
            token = span[0]
            if token.ent_type_ == "PERSON" or item[0] in kinds.FIRST_NAMES:
                yield key, kinds.SURNAMES if token.ent_iob_ == "I" else kinds.FIRST_NAMES
            elif token.pos_ == "PROPN" or token.ent_type_ in kinds.KIND_OF_ENTITY:
                yield key, kinds.KIND_OF_ENTITY.get(token.ent_type_, kinds.OTHER_NAMES)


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
