"""Hides a record's secrets. Each character becomes a dot, so that offsets hold for the text as it was."""

import re
from dataclasses import replace

from fairseq_negsum.text.records import Record
from fairseq_negsum.text.secrets import secrets
from fairseq_negsum.text.transcript import Transcript
from fairseq_negsum.text.turns import Dialogue, Turn, fold_spaces, source_text

MASK = "•"
_TOKEN = re.compile(r"\w+|\S")


def masked(record: Record) -> Record:
    """A secret is also hidden where it is said again, with nothing to call it one."""
    text, transcript = record.text, Transcript.of(record.text, record.turns)
    said = [
        (turn.speaker, (end - len(transcript.spoken[start:end].lstrip()), end))
        for turn, (start, end) in zip(record.turns, transcript.spans, strict=True)
    ]
    if not (spans := set(secrets(text, said))):
        return record
    lengths, values = dict[str, set[int]](), {text[start:end] for start, end in spans if end - start > 3}
    for value in values:
        lengths.setdefault(_TOKEN.findall(value)[0], set()).add(len(value))
    for token in _TOKEN.finditer(text):
        again = ((token.start(), token.start() + length) for length in lengths.get(token[0], ()))
        spans.update(own for own in again if text[slice(*own)] in values and not text[own[1] : own[1] + 1].isalnum())
    shown, spoken = list(text), list(transcript.spoken)
    for characters in (shown, spoken):
        for start, end in spans:
            characters[start:end] = [own if own.isspace() else MASK for own in characters[start:end]]
    turns = tuple(
        replace(turn, speaker=_folded(shown[label:start])[: len(turn.speaker)], text=_folded(spoken[start:end]))
        for turn, (label, _), (_, (start, end)) in zip(record.turns, transcript.spans, said, strict=True)
    )
    return replace(record, text="".join(shown), known_kind=record.kind, known_turns=turns)


def masked_dialogue(dialogue: Dialogue) -> Dialogue:
    """Its summaries count as last turns, since they may repeat a secret."""
    summaries, count = (dialogue.summary, *dialogue.other_summaries), len(dialogue.turns)
    turns = (*dialogue.turns, *(Turn("Summary", fold_spaces(own)) for own in summaries))
    record = Record(dialogue.id, dialogue.id, source_text(turns), None, "dialogue", turns)
    if (hidden := masked(record)) is record:
        return dialogue
    summary, *others = (turn.text for turn in hidden.turns[count:])
    return Dialogue(dialogue.id, hidden.turns[:count], summary, tuple(others))


def _folded(characters: list[str]) -> str:
    return fold_spaces("".join(characters))
