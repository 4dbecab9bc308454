"""The names, numbers and dates of a sentence that its source lacks. By spelling, so it needs no model."""

import re
from collections import defaultdict
from collections.abc import Iterator

from anyascii import anyascii

from fairseq_negsum.cues import detail_kinds as kinds
from fairseq_negsum.cues.speakers import TITLES
from fairseq_negsum.text.turns import Span
from fairseq_negsum.text.words import FUNCTION_WORDS

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_COUNTS = {word: digits for digits, word in kinds.NUMBER_WORDS.items()}
# A source may say a number so. In a summary these are seldom figures.
_LOOSE = {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)} | {
    "zero": "0", "one": "1", "once": "1", "twice": "2", "both": "2", "couple": "2", "pair": "2", "double": "2",
    "dozen": "12", "noon": "12", "midnight": "12", "quarter": "15", "half": "30", "hundred": "100", "thousand": "1000",
}  # fmt: skip
_FACTORS = {"hundred": 100, "k": 10**3, "thousand": 10**3, "grand": 10**3, "million": 10**6, "billion": 10**9}
_ITEM = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)|\d+|[^\W\d_]+")
_FIGURE = re.compile(
    rf"(?P<number>\d+(?:[:.,]\d+)*|\b(?:{'|'.join(_COUNTS)})\b(?:(?<=ty)[- ](?:one|{'|'.join(list(_COUNTS)[:8])})\b)?)"
    rf"(?: ?(?P<factor>{'|'.join(_FACTORS)})\b)?",
    re.IGNORECASE,
)
_DETAIL = re.compile(rf"{_FIGURE.pattern}|[^\W\d_]+", re.IGNORECASE)
_CLOCK = re.compile(r"(?<!\d)(\d\d?)(?:[:.]?\d\d(?!\d)|(?:[:.]\d\d)? ?p\.?m\b)", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)\d{1,4}[./-]\d\d?(?:[./-]\d{1,4})?")
_AFTER_A_NAME = re.compile(r"['’]s\b| (?:is|was|has|had|will|won't|can|should|and [A-Z]|\w+(?:s|ed)\b)")
_NO_NAME = re.compile(
    r"(?:ing|ly|one|body|ed|ies|[eo]rs|als|nts)$|^(?:no|now|next|later|last|yes|nothing|people|today|tomorrow|tonight)$"
)


def items(text: str) -> list[str]:
    """Its words in plain lower case, and its numbers as digits."""
    found = (item.replace(",", "") for item in _ITEM.findall(anyascii(text).lower()))
    return [item.lstrip("0") or "0" if item.isdecimal() else _COUNTS.get(item, item) for item in found]


class Details:
    def __init__(self, source: str) -> None:
        said = items(source)
        self._known, self._words = {*said, *_other_spellings(source, said), "0"}, defaultdict[str, list[str]](list)
        for word in self._known - FUNCTION_WORDS:
            self._words[word[:3]].append(word)

    def missing(self, sentence: str) -> list[Span]:
        return [match.span() for match in _DETAIL.finditer(sentence) if _is_detail(match) and not self._has(match)]

    def _has(self, detail: re.Match[str]) -> bool:
        if detail["number"]:
            return _value(detail) in self._known or self._known.issuperset(items(detail["number"]))
        return all(
            word in self._known or any(_are_kin(word, own) for own in self._words[word[:3]])
            for word in items(detail[0])
        )


def _are_kin(word: str, other: str) -> bool:
    """As Friday and Fri, or Italian and Italy, but not Martha and Martin."""
    short, long = sorted((word, other), key=len)
    return long.startswith(short[: max(len(short) - 1, 4)])


def _value(figure: re.Match[str]) -> str:
    """The same for "1.50 million" and "1,500,000", and for "twenty-one" and "21"."""
    number = figure["number"].replace(",", "")
    if not number[0].isdecimal():
        number = str(sum(int(_LOOSE.get(item, item)) for item in items(number)))
    if not re.fullmatch(r"\d{1,15}(?:\.\d+)?", number):
        return number
    return f"{float(number) * _FACTORS.get((figure['factor'] or '').lower(), 1):.15g}"


def _is_detail(match: re.Match[str]) -> bool:
    word, lower = match[0], match[0].lower()
    if match["number"]:
        return True
    if not word[0].isupper() or len(word) < 3 or lower in FUNCTION_WORDS or lower in TITLES:
        return False
    if match.string[: match.start()].rstrip(" \"'“(-*•")[-1:] not in ".!?:":
        return True
    return bool(_AFTER_A_NAME.match(match.string, match.end())) and not _NO_NAME.search(lower)


def _other_spellings(source: str, said: list[str]) -> Iterator[str]:
    """Of its numbers: their values, the hour on the other clock, and the month of a date."""
    yield from (_LOOSE[word] for word in said if word in _LOOSE)
    yield from map(_value, _FIGURE.finditer(source))
    yield from (str((int(hour) + 12) % 24) for hour in _CLOCK.findall(source) if int(hour) <= 24)
    for date in _DATE.findall(source):
        yield from (kinds.MONTHS[int(part) - 1].lower() for part in items(date) if 1 <= int(part) <= 12)
