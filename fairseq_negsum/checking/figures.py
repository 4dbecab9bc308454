"""Whether a source holds a figure: by its value, and with its currency, its minutes and its half of the day."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from anyascii import anyascii

from fairseq_negsum.cues import detail_kinds as kinds

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_COUNTS = {word: digits for digits, word in kinds.NUMBER_WORDS.items()}
# A source may say a number so. In a summary these are seldom figures.
_LOOSE = {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)} | {
    "zero": "0", "one": "1", "once": "1", "twice": "2", "both": "2", "couple": "2", "pair": "2", "double": "2",
    "dozen": "12", "noon": "12", "midnight": "12", "quarter": "15", "half": "30", "hundred": "100", "thousand": "1000",
}  # fmt: skip
_FACTORS = {"hundred": 100, "k": 10**3, "thousand": 10**3, "grand": 10**3, "million": 10**6, "billion": 10**9}
_ITEM = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)|\d+|[^\W\d_]+")
FIGURE = (
    r"(?P<sign>[$£€¥₹] ?)?"
    rf"(?P<number>\d+(?:[:.,]\d+)*|\b(?:{'|'.join(_COUNTS)})\b(?:(?<=ty)[- ](?:one|{'|'.join(list(_COUNTS)[:8])})\b)?)"
    rf"(?: ?(?P<factor>{'|'.join(_FACTORS)})\b)?(?: ?(?P<half>[ap])\.?m\b)?"
)
_FIGURE = re.compile(FIGURE, re.IGNORECASE)
_NUMBER = r"[$£€¥₹]?(?<![\d.,])\d++(?:[.,]\d++)*+"
_LIST = re.compile(rf"{_NUMBER}(?:(?:, |,? (?:and|or) ){_NUMBER})++")
_CLOCK = re.compile(r"(?<!\d)(\d\d?)(?:[:.]?\d\d(?!\d)|(?:[:.]\d\d)? ?p\.?m\b)", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)\d{1,4}[./-]\d\d?(?:[./-]\d{1,4})?")
_BOUNDS = (  # What may stand before a round figure, and how far from it the source's may then lie.
    (re.compile(r"\b(?:(?:less|fewer) than|under|below|nearly|almost) $"), 0.7, 1.0),
    (re.compile(r"\b(?:more than|over|above) $"), 1.0, 1.5),
    (re.compile(r"\b(?:about|around|roughly|approximately) $"), 0.93, 1.07),
)


def items(text: str) -> list[str]:
    """Its words in plain lower case, and its numbers as digits."""
    found = (item.replace(",", "") for item in _ITEM.findall(anyascii(text).lower()))
    return [item.lstrip("0") or "0" if item.isdecimal() else _COUNTS.get(item, item) for item in found]


class Figures:
    def __init__(self, source: str) -> None:
        self._source = source
        said, self._forms = items(source), defaultdict[str, list[re.Match[str]]](list)
        for figure in (figures := list(_FIGURE.finditer(source))):
            self._forms[items(figure["number"])[0]].append(figure)
        self.known = {*said, *map(_value, figures), *_other_spellings(source, said), "0"}
        """Its words too."""
        self._spellings = {_value(own): own for own in reversed(figures) if own["number"][0].isdecimal()}
        self._values = sorted(float(own) for own in map(_value, figures) if _is_plain(own))

    def missing(self, sentence: str) -> Iterator[re.Match[str]]:
        within = {own.start() for ends in self._ranges(sentence) for own in ends}
        for figure in _FIGURE.finditer(sentence):
            before = sentence[max(figure.start() - 20, 0) : figure.start()]
            is_round = _value(figure).endswith(("0", "5"))
            is_near = any(own.search(before) and self._holds_between(figure, a, figure, b) for own, a, b in _BOUNDS)
            if not (figure.start() in within or (is_round and is_near) or self._holds(figure)):
                yield figure

    def as_in_the_source(self, sentence: str) -> str:
        """A model takes 1,500,000 and 1.5 million for two figures, and cannot tell that 41 lies between 40 and 50."""
        for low, high in reversed(list(self._ranges(sentence))):
            if listed := self._list_within(float(_value(low)), float(_value(high))):
                sentence = sentence[: low.start()].removesuffix("between ") + listed + sentence[high.end() :]

        def spelled(figure: re.Match[str]) -> str:
            own = self._spellings.get(_value(figure))
            if own is None or figure["half"] or not figure["number"][0].isdecimal():
                return figure[0]
            return (figure["sign"] or "") + own.string[own.start("number") : max(own.end("number"), own.end("factor"))]

        return _FIGURE.sub(spelled, sentence)

    def _list_within(self, least: float, most: float) -> str | None:
        """The first of the source's lists of figures that lies wholly within these."""
        for own in _LIST.finditer(self._source):
            values = list(map(_value, _FIGURE.finditer(own[0])))
            if all(_is_plain(value) and least <= float(value) <= most for value in values):
                return own[0]
        return None

    def _ranges(self, sentence: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
        """Those that hold a figure of the source."""
        for low, high in pairwise(_FIGURE.finditer(sentence)):
            is_a_range = sentence[: low.start()].endswith("between ") and sentence[low.end() : high.start()] == " and "
            if is_a_range and self._holds_between(low, 1, high, 1):
                yield low, high

    def _holds(self, figure: re.Match[str]) -> bool:
        parts = items(figure["number"])
        if _value(figure) not in self.known and not self.known.issuperset(parts):
            return False
        alike = self._forms.get(parts[0], [])
        return not alike or not all(_clash(figure, other) for other in alike)

    def _holds_between(self, low: re.Match[str], below: float, high: re.Match[str], above: float) -> bool:
        if not (_is_plain(_value(low)) and _is_plain(_value(high))):
            return False
        at = bisect_left(self._values, float(_value(low)) * below)
        return at < len(self._values) and self._values[at] <= float(_value(high)) * above


def _clash(figure: re.Match[str], other: re.Match[str]) -> bool:
    """They start with the same number, but both say more of it, and differently."""
    if _value(figure) != _value(other) and (
        (figure["factor"] and other["factor"]) or (":" in figure["number"] and ":" in other["number"])
    ):
        return items(figure["number"])[:2] != items(other["number"])[:2] or bool(figure["factor"])
    return any(
        figure[name] and other[name] and figure[name].strip().lower() != other[name].strip().lower()
        for name in ("sign", "half")
    )


def _is_plain(number: str) -> bool:
    return re.fullmatch(r"\d{1,15}(?:\.\d+)?", number) is not None


def _value(figure: re.Match[str]) -> str:
    """The same for "1.50 million" and "1,500,000", and for "twenty-one" and "21"."""
    number = figure["number"].replace(",", "")
    if not number[0].isdecimal():
        number = str(sum(int(_LOOSE.get(item, item)) for item in items(number)))
    return f"{float(number) * _FACTORS.get((figure['factor'] or '').lower(), 1):.15g}" if _is_plain(number) else number


def _other_spellings(source: str, said: list[str]) -> Iterator[str]:
    """Of its numbers: the hour on the other clock, and the month of a date."""
    yield from (_LOOSE[word] for word in said if word in _LOOSE)
    yield from (str((int(hour) + 12) % 24) for hour in _CLOCK.findall(source) if int(hour) <= 24)
    for date in _DATE.findall(source):
        yield from (kinds.MONTHS[int(part) - 1].lower() for part in items(date) if 1 <= int(part) <= 12)
