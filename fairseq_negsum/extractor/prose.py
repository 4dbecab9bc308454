"""What in an article is no running text: headings, bylines, captions, rows, calls to action, citation marks."""

import re
from collections.abc import Iterator, Sequence

from fairseq_negsum.text.plain_text import is_treebank
from fairseq_negsum.text.sentences import NOTE_MARK
from fairseq_negsum.text.turns import Span
from fairseq_negsum.text.words import WORD, count_words

_OPEN, _CLOSE = r"(?:\(|-[Ll][Rr][Bb]-) ?", r" ?(?:\)|-[Rr][Rr][Bb]-)"
_YEAR = r"(?:19|20)\d\d[a-z]?"
_CLUTTER = re.compile(
    rf"(?P<note>{NOTE_MARK})(?!\w)"
    rf"|{_OPEN}(?:[^()]{{0,200}}?(?:[A-Z]\w+|al\.) ?,|[^()]{{0,200}}? al\.) {_YEAR}[^()]{{0,10}}{_CLOSE}"  # Of a paper.
    rf"|(?<=al\. ){_OPEN}{_YEAR}{_CLOSE}"
    rf"|{_OPEN}(?i:pictured[^()]{{0,60}}?|above|below|(?:see )?(?:fig(?:ure|\.)|table|section) ?[\d.]+){_CLOSE}"
    rf"|, pictured(?: left| right| above| below)? ?,"
    r"|(?m:^)[ \t]*(?:[•*▪◦–>-]|\d\d?[.)]) "
)
_NOTE_AFTER_A_STOP = re.compile(rf"[.,] ?{NOTE_MARK}")
_DATELINE = re.compile(
    rf"(?:(?:[A-Z][\w.'’]* ?,? ){{0,5}}{_OPEN}(?i:CNN[\w .]{{0,15}}|AP|AFP|Reuters){_CLOSE}(?: ?(?:--|[—–-]))?"
    r"|[A-Z]{4,}(?:,? [A-Z][\w.]*){0,3} (?:--|—))(?= ?[A-Z\"“'`\d])"
)
_NO_PROSE = re.compile(
    r"^\W*(?:by \.|(?:posted|published|(?:last )?updated|written|edited|reported|photo(?:graph)?s?|filed)"
    r"(?: ?:| (?:by|on|at|under)\b(?:[^,]|, ?\d){0,80}$)"
    r"|(?:fig(?:ure|\.)|table|image|picture|photo|chart) ?\d[\d.]* ?[:.]"
    r"|(?:image|pictured?|caption|credit|source|tags|related|read(?: more| also)?|watch|video|see also) ?:"
    r"|(?:please )?(?:subscribe|sign up|(?:follow|like) us on|share this|read more|scroll down|leave a comment)\b"
    r"|(?:[^:]{1,40}: )?in this (?:[\w.,]+ ){0,5}(?:photo|image|picture)\b"
    r"|(?:retrieved|archived from|accessed) |copyright \W*\d|advertisement\W*$"
    r")|^[#^↑]|©|\ball rights reserved|\bmin(?:ute)? read\b|\bcontributed to this (?:report|story|article)"
    r"|\b(?:our|my) newsletter|\bclick here\b|\bwe use cookies|\(file (?:photo|picture|image)"
    rf"|{_OPEN}(?:far |second |top |bottom )?(?:left|right|cent(?:re|er)){_CLOSE}|\|.*\||\t.*\t",
    re.IGNORECASE,
)
_BYLINE_OR_HEADING = re.compile(
    r"By(?: (?:[A-Z][\w.'’-]*+|and|for|in|the),?){2,10}\.?|\d(?:\.\d\d?)+\.? [A-Z]\S*+(?: \S++){0,7}"
)
_STOP = re.compile(r"(?P<detached>\s)?[.!?…]+(?: ?(?:[\"'”’)\]]|-[Rr][Rr][Bb]-))*$")


def without_clutter(text: str, start: int, end: int, is_first: bool = False) -> Iterator[Span]:
    """The pieces of a stretch of one sentence that lie between citation marks and the like."""
    if is_first and (dateline := _DATELINE.match(text, start, end)):
        start = dateline.end()
    # In a text with no other note, items[1] is code.
    found = (own for own in _CLUTTER.finditer(text, start, end) if not own["note"] or _is_note(text, own.start()))
    for first, following in [*(match.span() for match in found), (end, end)]:
        if (piece := text[start:first]).strip():
            yield first - len(piece.lstrip()), start + len(piece.rstrip())
        start = following


def _is_note(text: str, start: int) -> bool:
    return (
        not text[start - 1 : start].isalnum()
        or _NOTE_AFTER_A_STOP.search(text, max(start - 2000, 0), start + 2000) is not None
    )


def is_prose(text: str, sentences: Sequence[str], is_speech: bool) -> list[bool]:
    """A heading, a caption or a row is known by its missing full stop, except in a text that seldom has one."""
    allowed = [is_speech or not (_NO_PROSE.search(own) or _BYLINE_OR_HEADING.fullmatch(own)) for own in sentences]
    if not is_speech:
        may_detach = is_treebank(text)  # Else a detached stop is one that a corpus has put after a caption.
        has_capitals = 2 * sum(own[:1].islower() for own in sentences) < len(sentences)
        closed = [
            ok and _is_sentence(own, may_detach, has_capitals) for ok, own in zip(allowed, sentences, strict=True)
        ]
        words = list(map(count_words, sentences))
        if 4 * sum(count for count, ok in zip(words, closed, strict=True) if ok) > sum(words):
            return closed
    return allowed if any(allowed) else [True] * len(sentences)


def _is_sentence(text: str, may_detach: bool, has_capitals: bool) -> bool:
    stop, words = _STOP.search(text[-30:]), WORD.findall(text)
    if stop is None or (stop["detached"] and not may_detach) or len(words) < 2:
        return False
    is_cut = has_capitals and text.split()[0].islower() and text[0].isalpha()
    return not is_cut and 2 * sum(map(str.isalpha, words)) > len(words)
