"""What a page's tags say of its text: where a paragraph ends, and what stands beside the running text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from fairseq_negsum.text.turns import fold_spaces
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD

_INLINE = (
    "a", "abbr", "acronym", "b", "cite", "code", "dfn", "em", "font", "i", "kbd", "mark", "q", "samp", "small", "span",
    "strong", "time", "tt", "u", "var",
)  # fmt: skip
_BLOCKS = ("p", "div", "li", "dd", "dt", "td", "th", "caption", "blockquote", "address", "summary", "pre")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BESIDE = frozenset((*_HEADINGS, "dt", "dd", "th", "caption", "blockquote", "address", "summary", "figure", "pre"))
_BESIDE_BY_NAME = re.compile(
    r"(?:caption|footnote|licen[cs]e|copyright|byline|bio|contentinfo)s?(?![a-z])", re.IGNORECASE
)
_LONGEST_LABEL, _LONGEST_HEADING, _LONGEST_NOTE = 5, 8, 80  # Words.


class Page(NamedTuple):
    text: str
    asides: dict[str, int]
    """As in `Record`."""


def is_one_a_line(text: str) -> bool:
    """A chat's lines are turns, where an article's would be wrapped."""
    lines = [line for line in text.split("\n") if line.strip()]
    return 2 * sum(re.match(r"[^:]{1,40}:[*_]* ", line) is not None for line in lines) > len(lines)


class Structure:
    def __init__(self, page: Any) -> None:
        """It leaves each of the page's paragraphs as one line of plain text, as a browser shows it."""
        self._beside, self._running, self._run_in = set[str](), set[str](), dict[str, str]()
        _unwrap(page)
        beside = set[Any]()
        for element in page.iter():
            if element.getparent() in beside or element.tag in _BESIDE or _is_named_a_note(element):
                beside.add(element)
        blocks = [own for own in page.iter(*_BLOCKS, *_HEADINGS) if next(own.iterdescendants(*_BLOCKS), None) is None]
        beside.update(own for before, own in pairwise(blocks) if before.tag == "pre")  # It speaks of that code.
        for block in blocks:
            lines = map(_key, block.text_content().split("\n"))
            (self._beside if block in beside or _is_set_apart(block) else self._running).update(lines)
            if heading := _run_in_heading(block):
                self._run_in[_key(block.text_content())] = heading
        for block in page.iter(*_BLOCKS, *_HEADINGS):  # A row of bare links is how trafilatura knows a menu.
            if block.tag == "p" or any(WORD.search(own or "") for own in (block.text, *(own.tail for own in block))):
                for element in list(_inline(block)):
                    element.drop_tag()

    def of(self, text: str) -> Page:
        paragraphs, asides = list(filter(None, map(fold_spaces, text.split("\n")))), {}
        for own in paragraphs:
            if (key := _key(own)) in self._beside and key not in self._running:
                asides[own] = len(own)
            elif key in self._run_in and (start := own.find(f"{self._run_in[key]} ")) >= 0:
                asides[own] = start + len(self._run_in[key])
        return Page("\n\n".join(paragraphs), asides)


def _key(text: str) -> str:
    """Without the marks that a list or a table is written with."""
    return "".join(WORD.findall(text))


def _unwrap(page: Any) -> None:
    """The source's line breaks are blanks, but in code and in a chat. A page of little but `pre` is plain text."""
    is_plain = sum(len(own.text_content()) for own in page.iter("pre")) > 0.85 * len(page.text_content())
    for pre in list(page.iter("pre")) if is_plain else ():
        if pre.find(".//code") is None and not is_one_a_line(text := pre.text_content()):
            pre.clear(keep_tail=True)
            pre.tag = "div"
            for paragraph in re.split(r"\n\s*\n", text):
                pre.append(own := pre.makeelement("pre" if paragraph.lstrip("\n")[:2].isspace() else "p"))
                own.text = paragraph
    for own in list(page.iter("p", "div")):
        if not len(own) and (own.text or "").strip().count("\n") > 1 and is_one_a_line(own.text):
            own.tag = "pre"
    inside = {own for pre in page.iter("pre", "script", "style") for own in pre.iter()}
    for element in page.iter():
        if element.text and element not in inside:
            element.text = element.text.replace("\n", " ")
        if element.tail and element.getparent() not in inside:
            element.tail = element.tail.replace("\n", " ")
        if element.tag == "br":
            element.tail = f"\n{element.tail or ''}"


def _inline(block: Any) -> Iterator[Any]:
    waiting = [block]
    while waiting:
        found = list(waiting.pop().iterchildren(*_INLINE))
        waiting += found
        yield from found


def _is_named_a_note(element: Any) -> bool:
    """A whole article may stand in a `has-captions`."""
    names = f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
    return bool(_BESIDE_BY_NAME.search(names)) and len(element.text_content().split()) <= _LONGEST_NOTE


def _is_set_apart(block: Any) -> bool:
    """A cell, a short item, a licence, or all in another type, as a caption, a note or a line of code is."""
    text = block.text_content()
    if block.xpath(".//a[contains(@rel, 'license') or contains(@href, 'creativecommons.org/licenses')]"):
        return True
    types = ("em", "i", "small", "code", "tt", *("b", "strong") * (len(text.split()) <= _LONGEST_HEADING))
    is_a_cell = len(text.split()) <= {"td": _LONGEST_NOTE, "li": _LONGEST_LABEL}.get(block.tag, 0)
    return is_a_cell or _key("".join(own.text_content() for own in block.iterchildren(*types))) == _key(text)


def _run_in_heading(block: Any) -> str:
    """Bold words at its start, after which a sentence begins anew."""
    if (block.text or "").strip() or not len(block) or block[0].tag not in ("b", "strong"):
        return ""
    heading, whole = fold_spaces(block[0].text_content()), fold_spaces(block.text_content())
    after = re.match(r"( ?[.:?!—–-]+)? (\w+)", whole[len(heading) :])
    if after is None or not after[2][0].isupper() or len(heading.split()) > _LONGEST_HEADING:
        return ""
    is_closed = after[1] or heading.endswith((".", ":", "?", "!")) or after[2].lower() in FUNCTION_WORDS
    return heading + (after[1] or "") if is_closed else ""
