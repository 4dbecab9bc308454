"""Mends text that was copied from a PDF: its ligatures, broken words, page numbers and running heads."""

import re
import unicodedata
from collections import Counter

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN = re.compile(r"\b([^\W\d]{2,40})[-\xad][ \t]*\n\s*([a-z]+)")
_NUMBER = re.compile(r"(?:-|[Pp]age)? ?\d{1,4} ?(?:-|(?:of|/) ?\d+)?")
_KEEPS_ITS_HYPHEN = ("self", "well", "non", "half", "long", "high", "low", "cross", "so")
_HEAD_WORDS = 12


def without_page_marks(text: str) -> str:
    """Any other text stays as it is."""
    if "\f" not in text and not _LIGATURE.search(text) and len(_BROKEN.findall(text)) < 2:
        return text
    lines = _LIGATURE.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text).replace("\f", "\n1\n").split("\n")
    lines = [line.strip() for line in lines]
    filled, shapes = [n for n, line in enumerate(lines) if line], [re.sub(r"\d+", "0", line) for line in lines]
    counts, dropped = Counter(shapes), {n for n in filled if _NUMBER.fullmatch(lines[n])}
    padded = [-1, *filled, -1]
    for before, n, after in zip(padded, filled, padded[2:], strict=False):
        may_be_head = len(lines[n].split()) <= _HEAD_WORDS and not lines[n][0].islower() and lines[n][-1] not in ".!?,-"
        interrupts = after >= 0 and lines[after][0].islower() and before in dropped and after > n + 1
        if may_be_head and (before in dropped or after in dropped) and (counts[shapes[n]] > 1 or interrupts):
            dropped.add(n)
    text = "\n".join(line for n, line in enumerate(lines) if n not in dropped)
    compounds = set(re.findall(r"\b\w+-\w+", text.lower()))

    def joined(word: re.Match[str]) -> str:
        is_compound = f"{word[1]}-{word[2]}".lower() in compounds or word[1].lower() in _KEEPS_ITS_HYPHEN
        return word[1] + "-" * is_compound + word[2]

    return re.sub(r"(?<=[\w,;])\n{2,}(?=[a-z])", "\n", _BROKEN.sub(joined, text))
