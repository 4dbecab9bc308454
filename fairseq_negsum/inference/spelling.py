"""Keeps names whole through a vocabulary that cannot spell them, and gives names to speakers who have none."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from anyascii import anyascii

from fairseq_negsum.text.turns import Turn, source_text

_STAND_INS = ("Alex", "Sam", "Chris", "Pat", "Robin", "Jamie", "Casey", "Taylor", "Morgan", "Jordan", "Drew", "Riley")
_NO_NAME = re.compile(r"[^\W\d_]|.*\d.*")  # Such as A, #Person1#, SPEAKER_00 or a phone number.
_WORD = re.compile(r"[\w\u0300-\u036f]+|[¢-¥₠-⃀]")  # Or the sign of a currency.


class Spelling:
    """Between a source's own words and those that the model reads and writes."""

    def __init__(self, turns: Sequence[Turn], can_spell: Callable[[str], bool], name_speakers: bool) -> None:
        text = source_text(turns)
        words = dict.fromkeys(_WORD.findall(text))
        used, taken = set(words), {word.lower() for word in words}
        self._words: dict[str, str] = {}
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
        return Turn(self._labels.get(turn.speaker) or self._forward(turn.speaker), self._forward(turn.text))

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
        is_sign = not match[0][0].isalnum() and word.isalpha() and match.string[match.end() : match.end() + 1].isdigit()
        return word + " " * is_sign

    return lambda text: pattern.sub(replaced, text) if new else text
