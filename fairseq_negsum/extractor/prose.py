"""What in an article is no running text: headings, bylines, captions, rows, calls to action, citation marks."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, pairwise, starmap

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
_LABELLED = re.compile(
    r"\W*(?:(?:fig(?:ure|\.)|table|image|picture|photo|chart) ?\d[\d.]* ?[:.](?!\d)"
    r"|(?:image|pictured?|photo(?:graph)?s?|caption|credit|source|tags|related|read(?: more| also)?|watch|video"
    r"|see also) ?:"
    r"|(?:[^:]{1,40}: )?in this (?:[\w.,]+ ){0,5}(?:photo|image|picture)\b|advertisement\W*$)|[#^↑|]",
    re.IGNORECASE,
)
_CAPTION_OR_ROW = re.compile(
    rf"[A-Z]\w+,? {_OPEN}(?:far |second |top |bottom )?(?:left|right|cent(?:re|er)){_CLOSE}"
    r"|\(file (?:photo|picture|image)|(?:^| )\| .* \|(?: |$)|\t.*\t|\{[{%]"
)
_OF_THE_PAGE = re.compile(
    r"^\W*(?:by \.|(?:posted|published|(?:last )?updated|written|edited|reported|photo(?:graph)?s?|filed)"
    r"(?: ?:| (?:by|on|at|under)\b(?:[^,]|, ?\d){0,80}$)"
    r"|(?:please )?(?:subscribe|sign up|(?:follow|like) us on|share this|read more|scroll down|leave a comment)\b"
    r"|(?:retrieved|archived from|accessed) (?:on |the original|\w* ?\d)|copyright \W*\d"
    r")|©|\ball rights reserved|\bmin(?:ute)? read\b|\bcontributed to this (?:report|story|article)"
    r"|\b(?:our|my) newsletter|\bclick here\b|\bwe use cookies",
    re.IGNORECASE,
)
_HEAD, _FOOT, _SHORT = 3, 4, 2  # In sentences: where a page speaks of itself, and a paragraph in which it does.
_ENOUGH = 40  # Words. With less running text, as in a glossary, what stands beside it is read too.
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


def with_breaks(text: str, asides: Mapping[str, int]) -> tuple[str, list[Span]]:
    """The text with a line break for the blank after each run-in heading, and where a `Record`'s asides stand."""
    blocks, spans, start = text.split("\n\n"), [], 0
    for number, own in enumerate(blocks):
        if length := asides.get(own):
            spans.append((start, start + length))
            blocks[number] = own[:length] + own[length:].replace(" ", "\n", 1)
        start += len(own) + 2
    return "\n\n".join(blocks), spans


def paragraphs(text: str, sentences: Sequence[Span]) -> list[range]:
    breaks = (n for n, (before, own) in enumerate(pairwise(sentences), 1) if "\n" in text[before[1] : own[0]])
    return list(starmap(range, pairwise([0, *breaks, len(sentences)])))


def is_prose(text: str, spans: Sequence[Span], sentences: Sequence[str], asides: Sequence[Span]) -> list[bool]:
    """A heading, a caption or a row is known by its missing full stop, except in a text that seldom has one."""
    words, edges = list(map(count_words, sentences)), [edge for span in asides for edge in span]
    running = [bisect_right(edges, start) % 2 == 0 for start, _ in spans]
    if sum(compress(words, running)) < min(_ENOUGH, sum(words) / 4):
        running = [True] * len(spans)
    allowed = [ok and not is_apart for ok, is_apart in zip(running, _apart(text, spans, sentences), strict=True)]
    may_detach = is_treebank(text)  # Else a detached stop is one that a corpus has put after a caption.
    has_capitals = 2 * sum(own[:1].islower() for own in compress(sentences, running)) < sum(running)
    closed = [ok and _is_sentence(own, may_detach, has_capitals) for ok, own in zip(allowed, sentences, strict=True)]
    if 4 * sum(compress(words, closed)) > sum(compress(words, running)):
        return closed
    return allowed if any(allowed) else [True] * len(sentences)


def _apart(text: str, spans: Sequence[Span], sentences: Sequence[str]) -> Iterator[bool]:
    """Wording counts only where such a line can stand: a label opens a paragraph, and a notice is at a page's edge."""
    found = paragraphs(text, spans)
    for paragraph in found if found[1:] else (range(n, n + 1) for n in range(len(spans))):
        first, end, is_short = paragraph.start, paragraph.stop, len(paragraph) <= _SHORT
        is_a_caption = _LABELLED.match(sentences[first]) is not None
        is_at_an_edge = is_short and (first < _HEAD or end > len(spans) - _FOOT)
        for number, own in enumerate(sentences[first:end]):
            yield bool(
                (is_a_caption and (is_short or not number))
                or (is_at_an_edge and _OF_THE_PAGE.search(own))
                or _CAPTION_OR_ROW.search(own)
                or _BYLINE_OR_HEADING.fullmatch(own)
            )


def _is_sentence(text: str, may_detach: bool, has_capitals: bool) -> bool:
    stop, words = _STOP.search(text[-30:]), WORD.findall(text)
    if stop is None or (stop["detached"] and not may_detach) or len(words) < 2:
        return False
    is_cut = has_capitals and text.split()[0].islower() and text[0].isalpha()
    is_a_row = has_capitals and len(words) > 4 and not any(own[0].islower() for own in words) and not text.isupper()
    return not (is_cut or is_a_row or text.startswith(("…", "..."))) and 2 * sum(map(str.isalpha, words)) > len(words)
