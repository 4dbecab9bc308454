"""From a transcript's lines to whole sentences, without markers, fillers, stutters and a recognizer's loops."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from fairseq_negsum.cues.detail_kinds import NUMBER_WORDS
from fairseq_negsum.inference.lines import LONGEST, Line
from fairseq_negsum.text.sentences import ends_a_sentence
from fairseq_negsum.text.turns import Turn
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD

_NOISES = (
    r"(?:non)?vocalsound|disfmarker|gap|pause|comment|unk|inaudible|unintelligible|indistinct|cross-?talk|silence|"
    r"noise|music|applause|laugh(?:s|ter|ing)?|chuckles|cough(?:s|ing)?|sighs?|blank_audio|clears throat"
)
_MARKER = re.compile(rf"[{{\[(<] ?(?:{_NOISES})[ \d:.]*[}}\])>]|[♪♫]", re.IGNORECASE)
# Not the mm of "5 mm", nor ER.
_FILLER = re.compile(
    r"(?:, )?(?<![\w-])(?<!\d )(?:[Uu]h-huh|[Mm]m-hmm|[Uu]+h+m*|[Uu]m+|[Ee]rm?|[Mm]m+|[Hh]m+|[AaEe]h)(?![\w-]),?"
    r"|(?:^|, )(?:[Yy]ou know|I mean|like),|(?<=\d) u[hm]\b,?"
)
_SPELLED = re.compile(r"\b(?:[A-Z]_)+(?=s?\b)")  # As in T_V_.
_OPENERS = re.compile(r"(?:(?:(?:okay|ok|'kay|yeah|yep|oh|alright|so|and|but)\b,?|(?:well|right|all right),) )+", re.I)
_NODS = frozenset(
    WORD.findall(
        """okay ok kay yeah yep yes yup oh ah alright right well sure good great fine cool nice true exactly huh wow ooh
        oops thanks thank sorry like know mean think see guess anyway actually really maybe"""
    )
)
_ANSWERS = frozenset(("yes", "yeah", "yep", "sure", "okay", "ok", "fine"))
_LONGEST_REPEAT, _LONGEST_LOOP, _LOOP = 8, 3, 3


def cleaned(lines: Sequence[Line]) -> list[Line]:
    """A nod stays only where it answers a question."""
    kept: list[Line] = []
    for line in _without_loops(list(_joined(replace(line, text=_without_noise(line.text)) for line in lines))):
        words = _words(line.text)
        if any(word not in FUNCTION_WORDS and word not in _NODS for word in words) or {"no", "not", "t"} & set(words):
            text = _without_stutters(line.text)
            text = text[opener.end() :] if (opener := _OPENERS.match(text)) else text
        elif kept and kept[-1].text.endswith("?") and kept[-1].speaker != line.speaker and _is_answer(words):
            text = line.text
        else:
            continue
        kept.append(replace(line, text=text[0].upper() + text[1:]))
    return kept


def is_raw(turns: Sequence[Turn]) -> bool:
    """Is it what a transcriber or a recognizer left, with markers or a loop? A chat may have one "(laughs)"."""
    markers = sum(len(_MARKER.findall(turn.text)) for turn in turns)
    return markers >= _LOOP or any(
        not turn.speaker and len(turn.text.split()) > 2 and list(turns[n : n + _LOOP]) == [turn] * _LOOP
        for n, turn in enumerate(turns)
    )


def _is_answer(words: list[str]) -> bool:
    return bool(words) and (words[0] in _ANSWERS or words[:2] in (["i", "will"], ["i", "can"]))


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def _without_noise(text: str) -> str:
    text = _SPELLED.sub(lambda letters: letters[0].replace("_", ""), _FILLER.sub(" ", _MARKER.sub(" ", text)))
    text = re.sub(r" (?=[,.?!](?: |$))", "", " ".join(text.split()))
    return re.sub(r",+(?=[,.?!])", "", text).lstrip(",.?! ")


def _joined(lines: Iterable[Line]) -> Iterator[Line]:
    """Captions and annotated corpora cut a sentence into several turns."""
    last = None
    for line in (line for line in lines if line.text):
        goes_on = last and last.speaker == line.speaker and not ends_a_sentence(last.text)
        if last and goes_on and line.text[0].islower() and len(last.text) + len(line.text) < LONGEST:
            last = replace(last, text=f"{last.text} {line.text}", span=(last.span[0], line.span[1]))
        else:
            yield from [last] if last else []
            last = line
    yield from [last] if last else []


def _without_loops(lines: Sequence[Line]) -> Iterator[Line]:
    """What one voice says three times in a row is a recognizer's invention, and goes. What it says twice stays once."""
    keys, at = [(line.speaker, _words(line.text)) for line in lines], 0
    while at < len(lines):
        for size in range(1, _LONGEST_LOOP + 1):
            end = at + size
            while end < len(keys) and keys[end] == keys[end - size]:
                end += 1
            if end - at >= _LOOP * size:
                at = end
                break
        else:
            yield from [lines[at]] if not at or keys[at] != keys[at - 1] else []
            at += 1


def _without_stutters(text: str) -> str:
    """Words that are said again at once, and the stumps of words. Figures may repeat."""
    words: list[str] = []
    keys: list[str] = []
    for word in text.split():
        key = word.lower().rstrip(",.?!")
        if words and _is_stump(keys[-2] if len(keys) > 1 else None, words[-1], key):
            del words[-1], keys[-1]
        words.append(word)
        keys.append(key)
        for size in range(1, min(_LONGEST_REPEAT, len(keys) // 2) + 1):
            if keys[-size:] == keys[-2 * size : -size] and not (key[:1].isdecimal() or key in NUMBER_WORDS.values()):
                del words[-2 * size : -size], keys[-2 * size : -size]
                break
    return " ".join(words)


def _is_stump(before: str | None, word: str, after: str) -> bool:
    """As in "of th the" and "I d I do", but not in "option b because"."""
    if len(word) > 2 or not word.isalpha() or word in ("a", "I") or (before and before not in FUNCTION_WORDS):
        return False
    if len(word) == 1:
        return word.islower() and (after.startswith(word) or after == before)
    return word.lower() not in FUNCTION_WORDS and after.startswith(word.lower())
