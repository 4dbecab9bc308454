"""What a summary claims, as people and language models write one: a list's marks, headings and lead-ins do not."""

import re
from collections.abc import Collection, Iterator, Sequence

from fairseq_negsum.text.lines import Line, short_sentences
from fairseq_negsum.text.sentences import ends_a_sentence, sentences
from fairseq_negsum.text.words import WORD

_ITEM = re.compile(r"(?:(?:[-*+•◦–>]|\(?(?:\d{1,2}|[a-z])[.)]|\[[ xX]\])\s+)+")
_INLINE_ITEM = re.compile(r"(?<=[.:!?;]) (?=(?:[-*•]|\(?\d{1,2}[.)]) [A-Z*])")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__)(?=\S)([^*\n]{1,400}?)(?<=\S)\1(?![\w*])")
_LABEL = re.compile(
    r"(?:\*\*|__)(?P<bold>[^*:]{1,40})(?::(?:\*\*|__)|(?:\*\*|__):)\s+|(?i:[^:]{0,60}\b(?:summary|tl;?dr)\b[^:]{0,40}):\s+"
)
_HEADING_WORDS = 5
_QUOTATION = re.compile(r'(?:^|(?<=[.!?"] ))(?P<speaker>[^.:"]{1,60}): "(?P<words>[^"]{1,600})"\.?(?= |$)')


def claims(summary: str, speakers: Collection[str] = ()) -> Iterator[str]:
    """Under a heading that is a speaker's name, each item is that speaker's."""
    lines = [own.strip() for line in summary.splitlines() for own in _INLINE_ITEM.split(line) if WORD.search(own)]
    owner = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        item = _ITEM.match(line)
        text = line[item.end() :] if item else line
        plain = _EMPHASIS.sub(r"\2", text).lstrip("# ")
        is_a_title = not item and not ends_a_sentence(plain) and len(plain.split()) <= _HEADING_WORDS
        is_marked = text.startswith("#") or (is_a_title and (_EMPHASIS.fullmatch(text) or _ITEM.match(following)))
        if following and (is_marked or plain.endswith(":")):
            owner = plain.rstrip(":") if plain.rstrip(":") in speakers else ""
            continue
        if (label := _LABEL.match(text)) and label["bold"] not in speakers:
            plain = _EMPHASIS.sub(r"\2", text[label.end() :])
        is_owned = owner and item and not plain.startswith(owner)
        yield from filter(WORD.search, _split(f"{owner}: {plain}" if is_owned else plain, speakers))


def _split(text: str, speakers: Collection[str]) -> Iterator[str]:
    """A quotation stays with its speaker, however many sentences it has."""
    done = 0
    for quotation in (own for own in _QUOTATION.finditer(text) if own["speaker"] in speakers):
        yield from (*short_sentences(text[done : quotation.start()]), quotation[0])
        done = quotation.end()
    yield from short_sentences(text[done:])


def is_verbatim(claim: str, lines: Sequence[Line]) -> bool:
    """Does it quote whole sentences of its speaker? A part of one may have lost a "not"."""
    if not (quotation := _QUOTATION.fullmatch(claim)):
        return False
    said = {own for line in lines if line.speaker == quotation["speaker"] for own in sentences(line.text)}
    return said.issuperset(own for part in quotation["words"].split(" … ") for own in sentences(part))
