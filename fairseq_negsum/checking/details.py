"""The names, numbers, dates and references of a sentence that its source lacks. By spelling, so it needs no model."""

import re
from collections import defaultdict
from functools import cached_property

from rapidfuzz import fuzz, process

from fairseq_negsum.checking.figures import Figures, items
from fairseq_negsum.cues.speakers import TITLES
from fairseq_negsum.text.turns import Span
from fairseq_negsum.text.words import FUNCTION_WORDS

_NAME = re.compile(r"[^\W\d_]+")
_TOKEN = re.compile(r"""[^\s"'`“”‘’()<>\[\],;]*[^\s"'`“”‘’()<>\[\],;.:!?]""")
_REFERENCE = re.compile(
    r".*(?:[^\W\d_]-?\d.*\d|\d[^\W\d_]+\d|\d{3}-\d{3}|\\|\w_\w|\w@\w|://).*|~?/\w.*|--?[a-z][\w-]{2,}"
)
_CODE = re.compile(r"`([^`]+)`")
_MAY = re.compile(
    r"\d(?:st|nd|rd|th)?(?: of)? may\b|\bmay \d|\b(?:in|of|until|by|early|late|mid)[ -]may\b|(?-i:\w May\b)", re.I
)
_AFTER_A_NAME = re.compile(r"['’]s\b| (?:is|was|has|had|will|won't|can|should|and [A-Z]|\w+(?:s|ed)\b)")
_NO_NAME = re.compile(
    r"(?:ing|ly|one|body|ed|ies|[eo]rs|als|nts)$|^(?:no|now|next|later|last|yes|nothing|people|today|tomorrow|tonight)$"
)
_ALIKE = 84  # Of 100, for a misspelling.


class Details:
    def __init__(self, source: str, language: str = "en") -> None:
        """In German, a capital marks no name."""
        self._source, self._has_names = source, language in ("en", "fr", "es", "it", "pt")
        self.figures, self._lowered = Figures(source), source.lower()
        self._squeezed, self._words = _squeezed(source), defaultdict[str, list[str]](list)
        for word in self.figures.known - FUNCTION_WORDS:
            self._words[word[:3]].append(word)

    def missing(self, sentence: str) -> list[Span]:
        references = [own.span() for own in _TOKEN.finditer(sentence) if self._is_a_wrong_reference(own[0])]
        references += [own.span(1) for own in _CODE.finditer(sentence) if _squeezed(own[1]) not in self._squeezed]
        names = (own for own in _NAME.finditer(sentence) if self._has_names and _is_a_name(own) and not self._has(own))
        found: list[Span] = []
        for start, end in sorted(
            [*references, *(own.span() for own in (*names, *self.figures.missing(sentence)))], key=_outer_first
        ):
            found += [(start, end)] * (not found or start >= found[-1][1])
        return found

    def respelled(self, sentence: str) -> str:
        """A name or a reference that is one slip away from a single one of the source's becomes that."""

        def spelled(token: re.Match[str]) -> str:
            word, name = token[0], _NAME.fullmatch(sentence, *token.span())
            is_a_name = name and self._has_names and _is_a_name(name) and items(word)[0] not in self.figures.known
            if not (is_a_name or self._is_a_wrong_reference(word)):
                return word
            kin = (own for own in self._tokens if not is_a_name or (own[0].isupper() and not word.startswith(own)))
            alike = process.extract(word, list(kin), scorer=fuzz.ratio, score_cutoff=_ALIKE)
            return str(alike[0][0]) if len(alike) == 1 else word

        return _TOKEN.sub(spelled, sentence)

    @cached_property
    def _tokens(self) -> list[str]:
        return list(dict.fromkeys(_TOKEN.findall(self._source)))

    def _is_a_wrong_reference(self, token: str) -> bool:
        """One that is cut short within a word or a number is wrong too."""
        if not _REFERENCE.fullmatch(token):
            return False
        if (squeezed := _squeezed(token)) not in self._squeezed:
            return True
        whole = r"[\s`]*+".join(map(re.escape, squeezed)) + r"(?![^\W_])" * token[-1].isalnum()
        return not re.search(whole, self._lowered)

    def _has(self, name: re.Match[str]) -> bool:
        if name[0] == "May":
            return _MAY.search(self._source) is not None or "may" in self.figures.known - {*items(self._source)}
        return all(
            word in self.figures.known or any(_are_kin(word, own) for own in self._words[word[:3]])
            for word in items(name[0])
        )


def _outer_first(span: Span) -> Span:
    return span[0], -span[1]


def _squeezed(text: str) -> str:
    return re.sub(r"[\s`]", "", text.lower())


def _are_kin(word: str, other: str) -> bool:
    """As Friday and Fri, or Italian and Italy, but not Martha and Martin."""
    short, long = sorted((word, other), key=len)
    return long.startswith(short[: max(len(short) - 1, 4)])


def _is_a_name(match: re.Match[str]) -> bool:
    word, lower = match[0], match[0].lower()
    if not word[0].isupper() or len(word) < 3 or (lower in FUNCTION_WORDS and word != "May") or lower in TITLES:
        return False
    if match.string[: match.start()].rstrip(" \"'“(-*•")[-1:] not in ".!?:":
        return True
    return bool(_AFTER_A_NAME.match(match.string, match.end())) and not _NO_NAME.search(lower)
