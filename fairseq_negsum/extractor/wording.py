"""From the chosen pieces of sentences to one line. It changes punctuation and a first letter, and adds no word."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from fairseq_negsum.text.sentences import SENTENCE_SPACE, ends_a_sentence
from fairseq_negsum.text.turns import Span, fold_spaces

GAP = "[…]"
_LOOSE_END = re.compile(r"(?:[\s,;:—–]|--|\s-)+(?P<quote>(?: ?[\"'”’])*)$")
_LOOSE_START = re.compile(r"^(?:[\s,;:—–]|--)+")
_PARTING = re.compile(r"\s*(?:,|--|[—–])$")
_CONJUNCTION_AT_END = re.compile(r"[\s,;]*\b(?:and|but|or)[\s,]*$", re.IGNORECASE)
_BRACKET = re.compile(r"(?P<opens>[(\[]|-L[RS]B-)|(?<![:;])(?<![:;]-)\)|\]|-R[RS]B-", re.IGNORECASE)  # But no smiley.
_NEW_CLAUSE = re.compile(r"(?:the|an?|s?he|they|it|but|\w+ing)\b|[A-Z]")
_IDENTIFIER = re.compile(r"[a-z]+[_.(/]\S")
_QUOTES = {
    ('"', '"'): (re.compile(r'(?<![^\s(])"(?=\S)'), re.compile(r'(?<=[^\s(])"(?!\w)')),
    ("“", "”"): (re.compile("“"), re.compile("”")),
    ("'", "'"): (re.compile(r"(?<![^\s(])'(?=[A-Z])"), re.compile(r"(?<=[\w.,!?])'(?!\w)")),
    ("‘", "’"): (re.compile("‘"), re.compile(r"’(?!\w)")),
}


def one_line(sentences: Iterable[str]) -> str:
    folded = map(fold_spaces, sentences)
    return "".join(text + (" " if ends_a_sentence(text) else SENTENCE_SPACE) for text in folded).rstrip()


def is_balanced(text: str) -> bool:
    """Does it close each bracket that it opens, and no other?"""
    depths = list(accumulate((1 if own["opens"] else -1 for own in _BRACKET.finditer(text)), initial=0))
    return min(depths) == 0 == depths[-1]


def as_sentence(text: str, pieces: Sequence[Span], whole: Span) -> str:
    """With a capital, a full stop and closed quotation marks, and without the commas of a clause that was left out."""
    line = text[slice(*pieces[0])]
    for (_, end), (start, last) in pairwise(pieces):
        gap = text[end:start].strip()
        was_inserted = _PARTING.search(gap[-3:]) and not _NEW_CLAUSE.match(text, start)
        if (was_inserted or text[start] in ",.;:") and _PARTING.search(line[-3:]):
            line = _PARTING.sub("", line)
        elif _shares_its_comma(gap, line) and text[start] not in ",.;:)":
            line += ","
        line += " " * (text[start] not in ",.;:)") + text[start:last]
    line = _LOOSE_START.sub("", fold_spaces(line))
    if pieces[-1][1] < whole[1] and (leads_on := _CONJUNCTION_AT_END.search(line, max(len(line) - 12, 1))):
        line = line[: leads_on.start()]
    if not ends_a_sentence(line.replace(" ", "")[-8:]) and not line.endswith("…"):
        loose = _LOOSE_END.search(line, max(len(line) - 12, 0))
        line = f"{line[: loose.start()]}.{loose['quote']}" if loose else f"{line}."
    if (
        pieces[0][0] > whole[0]
        and not text[slice(*whole)].islower()
        and line.split()[0].islower()
        and not _IDENTIFIER.match(line)
    ):
        line = line[0].upper() + line[1:]
    for (opening, closing), (opens, closes) in _QUOTES.items():
        first_closes = closes.search(line)
        if len(opens.findall(line)) > len(closes.findall(line)):
            line += closing
        elif first_closes and line[first_closes.start() - 1] in ".,!?" and not _has_opened(line, opening, first_closes):
            line = opening + line
    return line


def _shares_its_comma(gap: str, before: str) -> bool:
    """As "after a lamp fell," does with "The mill burned", before "a court heard"."""
    runs_on = before[-1].isalnum() and not _CONJUNCTION_AT_END.search(before, max(len(before) - 4, 0))
    return runs_on and gap.endswith(",") and not gap.startswith(",")


def _has_opened(line: str, opening: str, closing: re.Match[str]) -> bool:
    return re.search(rf"(?<!\w)(?:{opening}|`)", line[: closing.start()]) is not None
