"""A sentence is judged apart from the others, where "He will pay" would be true of anybody."""

import re
from collections.abc import Iterator, Sequence

from fairseq_negsum.cues.detail_kinds import TIMES

_PRONOUN = re.compile(r"(?P<subject>He|She)\b|His\b|Her\b")
_OF_THE_OTHER_SEX = {True: re.compile(r"\b(?:he|him|his)\b"), False: re.compile(r"\b(?:she|her)\b")}
_PERSON = re.compile(
    r"\b(?:[A-Z]\w+|(?:boy|girl)?friend|m[ou]m|dad|(?:grand)?(?:mother|father|ma|pa|son|daughter)|brother|sister|"
    r"husband|wife|uncle|aunt|cousin|boss|teacher|doctor|neighbou?r|man|woman|guy|girl|boy|baby|dog|cat|nurse|client|"
    r"colleague|landlord|(?:the|an?|his|her) \w+(?:[eo]r|ist|ian|ant))\b|^'s (?!\w+ing\b)"
)
_DATES = {word for words in TIMES for word in words}


def with_names(sentences: Sequence[str], speakers: Sequence[str]) -> Iterator[str]:
    """A pronoun that starts a sentence becomes the speaker who starts the one before, if that tells of nobody else."""
    name, rest = None, ""
    for sentence in sentences:
        pronoun = _PRONOUN.match(sentence)
        if name and pronoun and not _OF_THE_OTHER_SEX[pronoun[0] in ("She", "Her")].search(rest):
            sentence = name + ("" if pronoun["subject"] else "'s") + sentence[pronoun.end() :]
        name = max(
            (
                speaker
                for speaker in speakers
                if sentence.lower().startswith((f"{speaker} ".lower(), f"{speaker}'".lower()))
            ),
            key=len,
            default=None,
        )
        rest = sentence[len(name or "") :]
        if set(_PERSON.findall(rest)) - _DATES:
            name = None
        yield sentence
