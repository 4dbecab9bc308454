"""Where next to nothing was said, a model invents a topic: a customer who wrote "hello?" complains about a car."""

from collections.abc import Sequence

from fairseq_negsum.inference.length import Draft
from fairseq_negsum.text.roles import role
from fairseq_negsum.text.turns import Turn
from fairseq_negsum.text.words import content_stems

_FEW_WORDS = 12
_LONGEST_QUOTE = 60


def without_inventions(sentence: str, turns: Sequence[Turn]) -> Draft:
    """A sentence that tells of a few words, and shares none of them, gives way to those words."""
    told = [turn for turn in turns if sentence.lower().startswith(f"the {role(turn.speaker)} ")] or turns
    said = " ".join(turn.text for turn in told)
    if len(said.split()) > _FEW_WORDS or set(content_stems(sentence)) & set(content_stems(said)):
        return [sentence]
    quotes: dict[str, list[str]] = {}
    for turn in told:
        if turn.text:
            quote = turn.text[:_LONGEST_QUOTE] + "…" * (len(turn.text) > _LONGEST_QUOTE)
            quotes.setdefault(turn.speaker or "The text", []).append(f'"{quote}"')
    return [f"{speaker} says only {' and '.join(own)}." for speaker, own in quotes.items()]
