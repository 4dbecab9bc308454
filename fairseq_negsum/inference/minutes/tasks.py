"""Whose task a line gives out, by its words and by who answers. A model would guess."""

import re
from collections import Counter
from collections.abc import Sequence

from fairseq_negsum.cues.speakers import TITLES
from fairseq_negsum.inference.lines import Line
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD

_EVERYONE = "Everyone"
_NO_NAMES = set(WORD.findall("yes now next first also again sorry good great fine sure anyway someone somebody nobody"))
_OWN = re.compile(
    r"\bI(?:['’]ll| will| can| own| need to| have to|(?:['’]m| am) (?:going to|gonna|happy to))(?![\w'’])"
    r"(?! (?:not|never|see|let you|leave (?:it|that) to))|\b[Ll]et me\b|\bwith me\b"
)
_ALL = re.compile(
    r"\b(?:every(?:one|body),? (?:has to|will|should|needs|please|is to)|(?:all|each) of (?:you|us)|"
    r"you(?:['’](?:ll|re))? (?:all|guys|each)|"
    r"we(?:['’]ll| will|(?: just| all)? (?:need|have) to|['’]re (?:gonna|going to))(?! (?:all )?(?:be able|see)))\b",
    re.IGNORECASE,
)
_YOU = re.compile(
    r"\byou(?:['’]ll| will| need| have to| should| must|(?:['’]re| are) (?:gonna|going to|\w+ing))\b|\bif you can\b|"
    r"\byour (?:job|task)\b",
    re.IGNORECASE,
)
_ADDRESSED = re.compile(r"([A-Z][a-z]+)(?<!ly), (?=you|I['’]d like you|can you|could you|please)")
_REQUEST = re.compile(r"\b(?:(?:can|could|would|will) you|please|like you to)\b", re.IGNORECASE)
_ACCEPTS = re.compile(
    r"(?:yes|yeah|yep|sure|ok|okay|fine|will do|on it|no problem|of course|I will|I can|I['’]ll)\b", re.I
)
_REFUSES = re.compile(
    r"no\b(?! (?:problem|worries))|nope|(?:sorry, )?I (?:can['’]t|cannot|won['’]t)|(?:please )?don['’]t\b(?! worry)",
    re.I,
)
_ABSENT = re.compile(r"\b([A-Z][a-z]+(?: [A-Z][a-z]+)?) (?:will|is going to|is to|has to|needs to)\b")
# Around a name that is a subject or is addressed, and not one that is told or sent something.
_BEFORE = r"(?:^|[,;:] |\b(?i:and|so|then|the|our|as|ask|asked|want) )"
_AFTER = r"(?=[,?]|['’]ll| (?:will|is going|is to|has to|needs|should|can|could)\b)"


def short_name(speaker: str) -> str:
    """Without a note in brackets, and without the full stop of a title, which would seem to end a sentence."""
    return re.sub(r"(?<=[A-Za-z])\.(?= |$)", "", speaker.partition(" (")[0])


class Tasks:
    def __init__(self, speakers: Sequence[str]) -> None:
        words = {speaker: WORD.findall(speaker) for speaker in speakers if speaker}
        counts = Counter(word for own in words.values() for word in set(own))
        self._names = {}
        for speaker, own in words.items():
            # "will" is not Will, but "the marketing expert" is Marketing.
            whole = re.escape(speaker) if speaker.lower() in FUNCTION_WORDS else f"(?i:{re.escape(speaker)})"
            parts = [word for word in own if counts[word] == 1 and len(word) > 2 and word.lower() not in TITLES]
            name = rf"(?:{'|'.join([whole, *parts])})(?!\w| you\b(?<=Will you))"
            self._names[speaker] = re.compile(rf"{_BEFORE}{name}(?!['’]s)|(?<!\w){name}{_AFTER}")

    def owners(self, line: Line, following: Sequence[Line]) -> list[str | None]:
        """None stands for somebody who is addressed, but not by name. What is refused, or for nobody, is no task."""
        answer = next((other for other in following if other.speaker != line.speaker), None)
        if answer and _REFUSES.match(answer.text):
            return []
        named = [name for name, pattern in self._names.items() if name != line.speaker and pattern.search(line.text)]
        if _OWN.search(line.text) and line.speaker:
            named.insert(0, line.speaker)
        if named:
            return list(map(short_name, named))
        absent = _ADDRESSED.match(line.text) or _ABSENT.search(line.text)
        if absent and absent[1].split()[0].lower() not in FUNCTION_WORDS | _NO_NAMES:
            return [absent[1]]
        if _ALL.search(line.text):
            return [_EVERYONE]
        if answer and _REQUEST.search(line.text) and _ACCEPTS.match(answer.text):
            return [short_name(answer.speaker)]
        return [None] if not line.text.endswith("?") and (_YOU.search(line.text) or _REQUEST.search(line.text)) else []
