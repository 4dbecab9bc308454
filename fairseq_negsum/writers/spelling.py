"""Keeps names whole through a vocabulary that cannot spell them, and gives names to speakers who have none."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from anyascii import anyascii

from fairseq_negsum.text.turns import Turn, source_text

_STAND_INS = ("Alex", "Sam", "Chris", "Pat", "Robin", "Jamie", "Casey", "Taylor", "Morgan", "Jordan", "Drew", "Riley")
# Such as A, #Person1#, SPEAKER_00 or a phone number. "Agent 7" has a role, which the model needs.
_NO_NAME = re.compile(r"[a-z]|[\W_]*(?:person|speaker|spk|participant|unknown|[ps])?[\W_]*\d[\d\W_]*", re.IGNORECASE)
# Without these, what is left would say something else. <3 is a heart.
_SIGNS = {
    "−": "-", "‐": "-", "‑": "-", "≥": " at least ", "≤": " at most ", "≠": " is not ", "≈": " about ", "~": " about ",
    "<": " under ",
}  # fmt: skip
_SIGN = re.compile(r"[−‐‑≥≤≠≈]|~(?= ?[$£€]?\d)|<(?!3+(?![\w.,%]))(?= ?[$£€]?\d)")
_WORD = re.compile(r"[\w\u0300-\u036f]+|[¢-¥₠-⃀]")  # Or the sign of a currency.


class Spelling:
    """Between a source's own words and those that the model reads and writes."""

    def __init__(self, turns: Sequence[Turn], can_spell: Callable[[str], bool], name_speakers: bool) -> None:
        text = source_text(turns)
        words = dict.fromkeys(_WORD.findall(text))
        used, taken = set(words), {word.lower() for word in words}
        self._can_spell, self._words = can_spell, dict[str, str]()
        for word in words:
            if not word.isascii() and not all(map(can_spell, word)):
                plain = "".join(letter if can_spell(letter) else anyascii(letter) for letter in word)
                while plain in used:  # Łukasz is not Lukasz.
                    plain += plain[-1]
                used.add(plain or word)
                self._words[word] = plain or word
        unnamed = dict.fromkeys(turn.speaker for turn in turns if name_speakers and _NO_NAME.fullmatch(turn.speaker))
        self._labels = dict(zip(unnamed, (name for name in _STAND_INS if name.lower() not in taken), strict=False))
        # In what is said, "A" and "1" are seldom the speaker.
        self._words |= {label: name for label, name in self._labels.items() if len(label) > 1 and not label.isdecimal()}

    def turn(self, turn: Turn) -> Turn:
        text = _SIGN.sub(lambda sign: sign[0] if self._can_spell(sign[0]) else _SIGNS[sign[0]], turn.text)
        return Turn(self._labels.get(turn.speaker) or self._forward(turn.speaker), self._forward(text))

    def summary(self, text: str) -> str:
        """As the model would write it."""
        return _replacer(self._words | self._labels)(text)

    @cached_property
    def restore(self) -> Callable[[str], str]:
        return _replacer({plain: word for word, plain in (self._words | self._labels).items()})

    @cached_property
    def _forward(self) -> Callable[[str], str]:
        return _replacer(self._words)


def _replacer(new: Mapping[str, str]) -> Callable[[str], str]:
    """Of whole words, and of labels of several. Words are looked up, since a foreign text has thousands."""
    labels = sorted((old for old in new if not _WORD.fullmatch(old)), key=len, reverse=True)
    pattern = re.compile("".join(rf"(?<!\w){re.escape(label)}(?!\w)|" for label in labels) + _WORD.pattern)

    def replaced(match: re.Match[str]) -> str:
        word = new.get(match[0], match[0])
        if match[0][0].isalnum() or not word.isalpha():
            return word
        before, after = (
            match.string[max(match.start() - 1, 0) : match.start()],
            match.string[match.end() : match.end() + 1],
        )
        return " " * before.isdigit() + word + " " * after.isdigit()  # A currency's sign has become a word.

    return lambda text: pattern.sub(replaced, text) if new else text
