"""A long sentence as the claims that it makes, since most errors are one wrong clause among right ones."""

import re
from collections.abc import Sequence

_PAST = r"(?:\w{2,}ed|said|told|sent|gave|found|got|made|took|had|was|were|did|could|would|will|has|is)(?:n['’]t)?\b"
_SUBJECT = r"(?:[Tt]he (?:customer|agent|user|team|issue|problem)|they|he|she|it|we|this)\b"
_QUOTED = re.compile(r'"[^"]*"|`[^`]*`|“[^”]*”|\([^)]*\)')
_LEAST_WORDS = 3


def clauses(sentence: str, speakers: Sequence[str]) -> list[str]:
    """A clause that starts with its verb gets the last subject before it."""
    subject = "|".join([_SUBJECT, *(rf"(?i:{re.escape(name)})(?!\w)" for name in sorted(speakers, key=len)[::-1])])
    joint = re.compile(rf"; |,? (?:but|and|so|while)(?: then| also)? (?=(?:{subject})|{_PAST})|, (?={_PAST})")
    plain = _QUOTED.sub(lambda own: "_" * len(own[0]), sentence)
    found, start, last = [], 0, ""
    for end, after in [*(own.span() for own in joint.finditer(plain)), (len(plain), len(plain))]:
        text = sentence[start:end].rstrip(".")
        if end < len(plain) and min(len(text.split()), len(plain[after:].split()) + 1) < _LEAST_WORDS:
            continue
        if named := re.search(subject, text[:40]):
            last = named[0] if not named.start() or not last else last
        text = f"{last} {text}" if start and re.match(_PAST, text) else text
        found.append(f"{text.strip()[:1].upper()}{text.strip()[1:]}.")
        start = after
    return found if found[1:] else [sentence]
