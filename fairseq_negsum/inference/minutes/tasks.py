"""Whose task a line gives out, by its words and by who answers. A model would guess."""

import re
from collections import Counter
from collections.abc import Sequence

from fairseq_negsum.cues.speakers import TITLES
from fairseq_negsum.inference.minutes.wording import ACCEPTS
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD

EVERYONE = "Everyone"
_NO_NAMES = set(WORD.findall("yes now next first also again sorry good great fine sure anyway someone somebody nobody"))
_NAME = re.compile(r"\w{3,}(?<!ner)(?<!ger)")  # Not the Designer or the Manager of a role.
_OWN = re.compile(
    r"\bI(?:['’]ll| will| can| own| need to| have to|(?:['’]m| am) (?:going to|gonna|happy to))(?![\w'’])"
    r"(?! (?:not|never|see|let you|leave (?:it|that) to))|\b[Ll]et me\b|\bwith me\b"
)
_ALL = re.compile(
    r"\b(?:every(?:one|body),? (?:has to|will|should|needs|please|is to)|(?:all|each) of (?:you|us)|"
    r"you(?:['’](?:ll|re))? (?:all|guys|each)|"
    r"we(?:['’]ll| will|(?: just| all)? (?:need|have) to|['’]re (?:gonna|going to))"
    r"(?! (?:all )?(?:be able|see|not)))\b",
    re.IGNORECASE,
)
_YOU = re.compile(
    r"\byou(?:['’]ll| will| need| have to| should| must|(?:['’]re| are) (?:gonna|going to|\w+ing))\b|\bif you can\b|"
    r"\byour (?:job|task)\b",
    re.IGNORECASE,
)
_ADDRESSED = re.compile(r"([A-Z][a-z]+)(?<!ly), (?=you|I['’]d like you|can you|could you|please)")
_REQUEST = re.compile(
    r"\b(?:(?:can|could|would|will) (?:you|some(?:one|body)|any(?:one|body))|"
    r"who (?:can|could|will)|please|like you to)\b",
    re.IGNORECASE,
)
_REFUSES = re.compile(r"no(?:pe)?(?:[,.!]|$)|(?:sorry, )?I (?:can['’]t|cannot|won['’]t)(?! wait)", re.IGNORECASE)
_DECLINES = re.compile(r"no need|(?:no,|please) don['’]t", re.IGNORECASE)
_ABSENT = re.compile(r"\b([A-Z][a-z]+(?: [A-Z][a-z]+)?) (?:will|is going to|is to|has to|needs to)\b(?! (?:be|not)\b)")
# Around a name that is a subject or is addressed, and not one that is told, sent something or thanked.
_BEFORE = r"(?:^|(?<![Tt]hanks)(?<![Tt]hank you)[,;:] |\b(?i:and|so|then|the|our|as|ask|asked|want) )"
_DOES = r"(?=['’]ll| (?:will|is going|is to|has to|needs|should|can|could)\b)"
_DOES_NOT = r"(?!['’]s| (?:\w+n['’]t|cannot|\w+ not)\b)"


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
            parts = [word for word in own if counts[word] == 1 and _NAME.fullmatch(word) and word.lower() not in TITLES]
            name = rf"(?:{'|'.join([whole, *parts])})(?!\w| you\b(?<=Will you))"
            self._names[speaker] = re.compile(
                rf"(?:{_BEFORE}{name}|(?<!\w){name}{_DOES}){_DOES_NOT}(?P<addressed>[,.?])?"
            )

    def owners(self, line: Line, following: Sequence[Line], is_task: bool = False) -> list[str | None]:
        """None stands for somebody who is not named. What is refused is no task. Nor, unless `is_task`, is nobody's."""
        answer = next((other for other in following if other.speaker != line.speaker), None)
        is_offer = _OWN.search(line.text) is not None
        if answer and (_DECLINES if is_offer else _REFUSES).match(answer.text):
            return []
        found = ((name, pattern.search(line.text)) for name, pattern in self._names.items() if name != line.speaker)
        named = [short_name(name) for name, match in found if match and not (is_offer and match["addressed"])]
        if is_offer or named:
            return [*[short_name(line.speaker) or None] * is_offer, *named]
        absent = _ADDRESSED.match(line.text) or _ABSENT.search(line.text)
        if absent and absent[1].split()[0].lower() not in FUNCTION_WORDS | _NO_NAMES:
            return [absent[1]]
        if _ALL.search(line.text):
            return [EVERYONE]
        if answer and _REQUEST.search(line.text) and ACCEPTS.match(answer.text):
            return [short_name(answer.speaker)]
        is_task = is_task or bool(_YOU.search(line.text) or _REQUEST.search(line.text))
        return [None] if is_task and not line.text.endswith("?") else []
