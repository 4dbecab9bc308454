"""Limits on input, far above real use. Past one, reading stops at once."""

from fairseq_negsum.base.errors import NegsumError

RECORD_CHARACTERS = 50_000_000
TEXT_CHARACTERS = 2_000_000
"""Of one article or dialogue. The extractor takes some minutes and a few gigabytes for so many."""
NESTING = 100
EXPANSION_RATIO = 200
EXPANSION_ALWAYS_ALLOWED = 2**28


def check_record(characters: int, place: str) -> None:
    if characters > RECORD_CHARACTERS:
        raise NegsumError(f"{place}: one record or line is longer than the limit of {RECORD_CHARACTERS:,} characters")


def check_text(characters: int, place: str) -> None:
    if characters > TEXT_CHARACTERS:
        raise NegsumError(
            f"{place}: this text has {characters:,} characters, and the limit for one is {TEXT_CHARACTERS:,}. Split it"
        )


def check_expansion(packed: int, unpacked: int, name: str) -> None:
    if unpacked > max(EXPANSION_ALWAYS_ALLOWED, EXPANSION_RATIO * packed):
        raise NegsumError(
            f"{name}: its {packed:,} bytes expand to more than the limit of {EXPANSION_RATIO} times that. "
            "If it is what you expect, unpack it first"
        )
