"""Words by which people mark a decision, a task or a problem. The corpora's meetings seldom use them, and others do."""

import re

from fairseq_negsum.text.words import content_stems

ACCEPTS = re.compile(
    r"(?:yes|yeah|yep|sure|ok|okay|fine|will do|on it|no problem|of course|me|I will|I can(?!['’]t)|I['’]ll)\b",
    re.IGNORECASE,
)
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MARKS = {
    "decisions": (
        r"(?<!to )decide|decided|(?:we|we're|are|all) agreed|settled|(?:go|going|stick|stay) with|carried|approve[sd]|"
        r"rejected|voted|final call|from now on|off the table",
        r"we(?:'ll| won't)|we(?:'re| are) not|(?:then|so) we|we (?:drop|keep|accept|cancel|postpone)",
    ),
    "actions": (
        r"i(?:'ll| will| can)|i(?:'m| am) going to|(?:can|could|would) you|please|you need to|(?:has|is) to|"
        r"is going to|(?<!we )(?<!it )(?<!that )will",
        rf"(?:by|on|before|until) (?:next )?{_DAY}|tomorrow|tonight|today|this (?:week|afternoon|sprint)|next week|"
        r"(?:by|before) the (?:end|\d+\w*|next)",
    ),
    "problems": (
        r"problem|trouble|concern(?:ed)?|worr(?:y|ies|ied)|risk|broken?|blocked|blocking|delayed|fail(?:s|ed|ing)|"
        r"can't afford|complain\w*|crash\w*",
    ),
}
_PATTERNS = {name: [re.compile(rf"\b(?:{mark})\b") for mark in marks] for name, marks in _MARKS.items()}
_OUTRIGHT = re.compile(
    r"\bwe(?:'ve|'re| have| are)?(?: all)? (?:decided?|agreed) (?:to|on|that|not|against)\b|\bvoted (?:on \w+ )?to\b"
)
_BONUS = {"decisions": 1.0, "actions": 1.5, "problems": 1.0}
_RESOLVE = re.compile(
    r"\blet's\b|\bwe(?:'ll|'re (?:not|gonna|going)|(?: \w+)? (?:will|won't|should|must|said|are not|are going|"
    r"(?:don't )?(?:want|wanna|need)|have to|gotta|use|make|offer|move|go))\b"
)
_PUT_OFF = re.compile(
    r"\b(?:to decide|(?:not|\w+n't)(?: yet)? (?:decided|agreed|settled)|"
    r"make (?:\w+ ){0,2}decisions?|come back|later on|we'll see|talking about)\b"
)
_NO_PROBLEM = re.compile(r"(?:\bno|\bnot|n't)(?: (?!and|but|so we)[\w']+){0,7} (?:problem|trouble|concern|worry|risk)")
_PROCEDURE = re.compile(
    r"They decided to (?:discuss|talk|move on|go (?:back|through|on|to M[rs]+)|wrap|adjourn|"
    r"(?:start|end|close|suspend) the (?:meeting|proceedings))\b"
)
_REFERS_BACK = re.compile(
    r"\b(?:it|him|them|those|these|both|one|(?:that|this)(?! (?:week|month|year|\w+(?:noon|ing))))\b"
)
_HEDGE = re.compile(r"\?$|\b(?:maybe|might|could(?! not)|perhaps|if|whether|wonder)\b")


def bonus(section: str, text: str) -> float:
    """What to add to the line's logit."""
    plain = _plain(text)
    marks = sum(pattern.search(plain) is not None for pattern in _PATTERNS[section])
    return _BONUS[section] * (marks - (section == "decisions" and _HEDGE.search(plain) is not None))


def is_outright(section: str, text: str) -> bool:
    """A line that says "we decided to" or "the problem is that", or gives a task and its date, needs no extractor."""
    if section == "problems":
        return re.match(r"(?:the|our|one)(?: \w+)? (?:problem|trouble|risk) is that", _plain(text)) is not None
    if section == "decisions":
        return _OUTRIGHT.search(_plain(text)) is not None and may_be(section, text)
    return all(pattern.search(_plain(text)) for pattern in _PATTERNS[section])


def may_be(section: str, text: str) -> bool:
    """A question is no item. A decision is no "if" or "maybe", and says that somebody resolves something."""
    plain = _plain(text)
    if section != "decisions":
        return not plain.endswith("?") and not _NO_PROBLEM.search(plain)
    is_open = _HEDGE.search(plain) or _PUT_OFF.search(plain)
    return not is_open and (bonus(section, text) > 0 or _RESOLVE.search(plain) is not None)


def is_procedure(item: str) -> bool:
    """Is this decision only about how the meeting goes on?"""
    return _PROCEDURE.match(item) is not None


def stands_alone(text: str) -> bool:
    return len(content_stems(text)) > 1 and not _REFERS_BACK.search(_plain(text))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
