"""The names, numbers and dates of a sentence that its source lacks. By spelling, so it needs no model."""

import re
from collections.abc import Iterator
from itertools import pairwise

from anyascii import anyascii

from fairseq_negsum.cues import detail_kinds as kinds
from fairseq_negsum.cues.speakers import TITLES
from fairseq_negsum.discourse.annotation import Span
from fairseq_negsum.text.words import FUNCTION_WORDS

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_COUNTS = {word: digits for digits, word in kinds.NUMBER_WORDS.items()}
# A source may say a number so. In a summary these are seldom figures.
_LOOSE = {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)} | {
    "zero": "0", "one": "1", "once": "1", "twice": "2", "both": "2", "couple": "2", "pair": "2", "double": "2",
    "dozen": "12", "noon": "12", "midnight": "12", "quarter": "15", "half": "30", "hundred": "100", "thousand": "1000",
}  # fmt: skip
_FACTORS = {"hundred": 100, "k": 1000, "thousand": 1000, "grand": 1000}
_ITEM = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)|\d+|[^\W\d_]+")
_DETAIL = re.compile(r"\d+(?:[:.,]\d+)*|[^\W\d_]+")
_AFTER_A_NAME = re.compile(r"['’]s\b| (?:is|was|has|had|will|won't|can|should|and [A-Z]|\w+(?:s|ed)\b)")
_NO_NAME = re.compile(r"(?:ing|ly|one|body|ed)$|^(?:no|now|next|later|last|yes|nothing|people|today|tomorrow|tonight)$")
_ALIKE = 4  # So many first letters make Kate of Katey, and American of America.


def items(text: str) -> list[str]:
    """Its words in plain lower case, and its numbers as digits."""
    found = (item.replace(",", "") for item in _ITEM.findall(anyascii(text).lower()))
    return [item.lstrip("0") or "0" if item.isdecimal() else _COUNTS.get(item, item) for item in found]


class Details:
    def __init__(self, source: str) -> None:
        said = items(source)
        self._known = {*said, *(item[:_ALIKE] for item in said if item.isalpha()), *_other_spellings(said), "0"}

    def missing(self, sentence: str) -> list[Span]:
        return [match.span() for match in _DETAIL.finditer(sentence) if _is_detail(match) and not self._has(match[0])]

    def _has(self, detail: str) -> bool:
        """A source may shorten Friday to Fri, and Thomas to Thom."""
        return all(
            item in self._known if item.isdecimal() else item[:_ALIKE] in self._known or _is_short(item, self._known)
            for item in items(detail)
        )


def _is_short(word: str, known: set[str]) -> bool:
    return word[:3] in known and word[:3] not in FUNCTION_WORDS


def _is_detail(match: re.Match[str]) -> bool:
    word, lower = match[0], match[0].lower()
    if word[0].isdecimal() or lower in _COUNTS:
        return True
    if not word[0].isupper() or len(word) < 3 or lower in FUNCTION_WORDS or lower in TITLES:
        return False
    if match.string[: match.start()].rstrip(" \"'“(-*•")[-1:] not in ".!?:":
        return True
    return bool(_AFTER_A_NAME.match(match.string, match.end())) and not _NO_NAME.search(lower)


def _other_spellings(said: list[str]) -> Iterator[str]:
    """Of its numbers: the hour on the other clock, and what two words make together."""
    for item, after in pairwise([*(_LOOSE.get(item, item) if item not in _FACTORS else item for item in said), ""]):
        if item in _FACTORS:
            yield str(_FACTORS[item])
        elif item.isdecimal() and len(item) < 10:
            yield from (item, *([str((int(item) + 12) % 24)] if int(item) <= 24 and after in ("pm", "p", "0") else ()))
            yield from [str(int(item) - 12)] if 12 < int(item) <= 24 and after in ("15", "30", "45") else ()
            if after in _FACTORS:
                yield str(int(item) * _FACTORS[after])
            elif after.isdecimal() and len(after) == 1 and item.endswith("0"):
                yield str(int(item) + int(after))
