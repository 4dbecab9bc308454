"""Mends text that was copied from a PDF: its ligatures, broken words, page numbers and running heads."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN = re.compile(r"\b([^\W\d]{2,40})[-\xad][ \t]*\n\s*([a-z]+)")
PAGE_NUMBER = re.compile(r"(?:-|[Pp]age)? ?\d{1,4} ?(?:-|(?:of|/) ?\d+)?")
_KEEPS_ITS_HYPHEN = re.compile(
    r"(?i)self|well|non|half|long|short|high|low|cross|part|full|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_PAGE_END = "Page 0"
_HEAD_WORDS, _LEAST_PAGE = 12, 8


def without_page_marks(text: str) -> str:
    """Any other text stays as it is."""
    if "\f" not in text and not _LIGATURE.search(text) and len(_BROKEN.findall(text)) < 2:
        return text
    lines = [line.strip() for line in text.replace("\f", f"\n{_PAGE_END}\n").split("\n")]
    filled, shapes = [n for n, line in enumerate(lines) if line], [re.sub(r"\d+", "0", line) for line in lines]
    counts, padded = Counter(shapes), [-1, *filled, -1]
    dropped = _page_numbers(lines, filled)
    for before, n, after in zip(padded, filled, padded[2:], strict=False):
        may_be_head = len(lines[n].split()) <= _HEAD_WORDS and not lines[n][0].islower() and lines[n][-1] not in ".!?,-"
        interrupts = after >= 0 and lines[after][0].islower() and before in dropped and after > n + 1
        if may_be_head and (before in dropped or after in dropped) and (counts[shapes[n]] > 1 or interrupts):
            dropped.add(n)
    text = whole_words("\n".join(line for n, line in enumerate(lines) if n not in dropped))
    return re.sub(r"(?<=[\w,;])\n{2,}(?=[a-z])", "\n", text)


def whole_words(text: str) -> str:
    """Without ligatures, and with the words joined that a hyphen breaks at a line's end."""
    text = _LIGATURE.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text)
    words = set(re.findall(r"\w+(?:-\w+)?", text.lower()))

    def joined(word: re.Match[str]) -> str:
        is_compound = f"{word[1]}-{word[2]}".lower() in words or _KEEPS_ITS_HYPHEN.fullmatch(word[1])
        return (
            word[1] + ("- " if word[2] in ("and", "or") and len(word[1]) < 6 else "-" if is_compound else "") + word[2]
        )

    return _BROKEN.sub(joined, text)


def _page_numbers(lines: list[str], filled: Sequence[int]) -> set[int]:
    """Those that say "Page", stand at a page's end, or stand apart and count up. A table's numbers do none of this."""
    numbers = {n: int(re.findall(r"\d+", lines[n])[0]) for n in filled if PAGE_NUMBER.fullmatch(lines[n])}
    apart = [n for n in numbers if not any(lines[n - 1 : n] + lines[n + 1 : n + 2])]
    counting = ((a, b) for a, b in pairwise(apart) if numbers[b] == numbers[a] + 1 and b - a > _LEAST_PAGE)
    at_ends = (pair for pair in pairwise(filled) if _PAGE_END in (lines[pair[0]], lines[pair[1]]))
    named = {n for n in numbers if lines[n][0].isalpha()}
    return named | {n for pair in (*counting, *at_ends) for n in pair if n in numbers}
