"""The sentence splitter. It is a few rules, so that it needs no model and every command splits alike."""

import re
from collections.abc import Iterator
from itertools import pairwise

SENTENCE_SPACE = "\u2003"
"""An em space. On an extract's one line, it ends a sentence whose full stop was left behind."""
NOTE_MARK = r"\[(?:\d{1,3}(?:[,;–-] ?\d{1,3}){0,20}|[a-z]|\^\w{1,20}|(?:note|nb) \d{1,3}|[a-z ]{4,20} needed|edit)\]"
"""As in an encyclopedia or a paper."""

_CLOSERS = r"[\"'”’)\]]"
_END = re.compile(rf"[.!?]{_CLOSERS}*$")
_STOP = re.compile(
    rf"(?P<marks>[.!?](?<![.!?].)[.!?]*+)(?P<closers>{_CLOSERS}*+)(?: ?{NOTE_MARK})*+"
    r"(?:(?P<space>\s++)(?=\S)|(?=[\"“‘]?(?:[A-Z][a-z]|[AI] )))"
)
_LAST_WORD = re.compile(r"[^\s(\[\"'“‘/-]*$")
_NEXT_WORD = re.compile(r"[\"'“‘]?(\S{1,40})")
_GLUED = re.compile(r"(?<![\w.@/\\`])\w*[a-z\d][.!?][\"'”’]?[\"“‘]?[A-Z][a-z]*(?:['’]s)?,? ")

_NEVER_LAST = re.compile(
    r"(?i:mrs?|dr|prof|vs|e\.g|i\.e|cf|approx|sgt|lt|capt|cmdr|supt|messrs|viz)|Ms|Sen|Rep|Gov|Gen|Col|Rev|Maj|Adm|Det|v"
)
_BEFORE_A_NAME = re.compile(r"[A-Z]|(?:[A-Z]\.)+[A-Z]|u\.[skn]|Ph\.D|[Ss]t|Mt|Ft|Bros|Dept")
_BEFORE_A_NUMBER = re.compile(r"nos?|nr|figs?|eqs?|vol|pp?|sec|ch|art|ca?|mar|apr|jun|jul|tel|ext", re.IGNORECASE)
_SHORTENED = re.compile(
    r"(?:[a-z]\.)+[a-z]|etc|al|inc|ltd|co|corp|jr|sr|min|max|jan|feb|aug|sept?|oct|nov|dec|ave|blvd", re.IGNORECASE
)
_GOES_ON = re.compile(r"[a-z\d$£€(]|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b|[A-Z]{2,4}\b")
_OPENER = re.compile(
    r"(?:The|Then|They|There|That|This|These|Those|He|She|It|We|I|You|His|Her|Its|Their|Our|But|And|However|In|On|At|"
    r"As|If|When|While|After|Some|Many|An?)\b(?![.-])"
)
_MANY = 3


def sentence_starts(paragraph: str) -> Iterator[int]:
    """Of all but its first sentence."""
    stops = list(_STOP.finditer(paragraph))
    spaced = [stop for stop in stops if stop["space"]]
    lower = sum(paragraph[stop.end()].islower() for stop in spaced)
    has_capitals = len(spaced) > _MANY and 3 * lower < len(spaced)
    # As text from a page whose tags were dropped. The dots of names in code stand closer together.
    glued = sum(not b["space"] and b.start() - a.end() > 30 for a, b in pairwise(stops))
    is_glued = glued >= max(_MANY - 1, len(spaced))
    start = 0
    for stop in stops:
        is_a_number = stop.start() - start < 8 and paragraph[start : stop.start()].replace(".", "").isdecimal()
        if not is_a_number and _ends_here(paragraph, stop, has_capitals, is_glued):
            yield (start := stop.end())


def _ends_here(text: str, stop: re.Match[str], has_capitals: bool, is_glued: bool) -> bool:
    before, after = _LAST_WORD.search(text, max(stop.start() - 30, 0), stop.start()), _NEXT_WORD.match(text, stop.end())
    assert before is not None and after is not None
    last, following = before[0], after[1]
    if not stop["space"] and not (_GLUED.match(text, before.start()) and (is_glued or _OPENER.match(following))):
        return False
    if following.islower() and following[0].isalpha():
        is_quoted_question = stop["closers"] and stop["marks"] != "."  # As in: "Why?" she asked.
        if has_capitals or is_quoted_question:
            return False
    if stop["marks"] == "..." and not last:
        return bool(_OPENER.match(following))
    if stop["marks"] != "." or (stop["closers"] and _OPENER.match(following)):
        return True
    if _BEFORE_A_NAME.fullmatch(last):
        return bool(_OPENER.match(following))
    if _SHORTENED.fullmatch(last):
        return not _GOES_ON.match(following)
    return not _NEVER_LAST.fullmatch(last) and not (_BEFORE_A_NUMBER.fullmatch(last) and following[0].isdecimal())


def sentences(text: str) -> list[str]:
    """A line break and an em space end one too."""
    lines = re.split(f"[\n{SENTENCE_SPACE}]", text)
    pieces = (line[start:end] for line in lines for start, end in pairwise([0, *sentence_starts(line), len(line)]))
    return list(filter(None, map(str.strip, pieces)))


def ends_a_sentence(text: str) -> bool:
    return _END.search(text[-8:]) is not None
