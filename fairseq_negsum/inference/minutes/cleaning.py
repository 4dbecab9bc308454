"""From a transcript's lines to whole sentences, without markers, fillers, stutters and a recognizer's loops."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from fairseq_negsum.cues.detail_kinds import NUMBER_WORDS
from fairseq_negsum.text.lines import LONGEST, Line
from fairseq_negsum.text.sentences import ends_a_sentence
from fairseq_negsum.text.turns import Turn
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD, is_negated

_NOISES = (
    r"(?:non)?vocalsound|disfmarker|gap|pause|comment|unk|inaudible|unintelligible|indistinct|cross-?talk|silence|"
    r"noise|music|applause|laugh(?:s|ter|ing)?|chuckles|cough(?:s|ing)?|sighs?|blank_audio|clears throat"
)
_MARKER = re.compile(rf"[{{\[(<] ?(?:{_NOISES})[ \d:.]*[}}\])>]|[♪♫]", re.IGNORECASE)
# Not the mm of "five mm wide", nor ER.
_FILLER = re.compile(
    r"(?:, )?(?<![\w-])(?:[Uu]h-huh|[Mm]m-hmm|[Uu]+h+m*|[Uu]m+|[Ee]rm?|Mm+|[Hh]m+|[AaEe]h)(?![\w-]),?"
    r"|(?:^|, )(?:(?:[Yy]ou know|I mean|like),|mm+\b(?!-),?)"
)
_SPELLED = re.compile(r"\b(?:[A-Z]_)+(?=s?\b)")  # As in T_V_.
_OPENERS = re.compile(
    r"(?:(?:(?:'kay|yeah|yep|oh|alright|and|so(?! (?:far|m(?:any|uch)|long))|ok(?:ay)?(?= (?:so|and|we|I)\b))\b,?|"
    r"(?:ok(?:ay)?|well|right|all right),) )+",
    re.IGNORECASE,
)
_NODS = frozenset(
    WORD.findall(
        """okay ok kay yeah yep yes yup oh ah alright right well sure good great fine cool nice true exactly huh wow ooh
        oops thanks thank sorry like know mean think see guess anyway actually really maybe"""
    )
)
_ASKS = re.compile(r"\?$|\b(?:please|(?:can|could|would) you)\b", re.IGNORECASE)
_LONGEST_REPEAT, _LONGEST_LOOP, _LOOP = 8, 3, 3


def cleaned(lines: Sequence[Line]) -> list[Line]:
    """A nod stays only where it answers a question or a request."""
    kept: list[Line] = []
    for line in _without_loops(list(_joined(replace(line, text=_without_noise(line.text)) for line in lines))):
        words = _words(line.text)
        if any(word not in FUNCTION_WORDS and word not in _NODS for word in words) or is_negated(line.text):
            text = _without_stutters(line.text)
            text = text[opener.end() :] if (opener := _OPENERS.match(text)) else text
        elif kept and _ASKS.search(kept[-1].text) and kept[-1].speaker != line.speaker and words:
            text = line.text
        else:
            continue
        kept.append(replace(line, text=text[0].upper() + text[1:]))
    return kept


def is_raw(turns: Sequence[Turn]) -> bool:
    """Is it what a transcriber or a recognizer left, with markers or a loop? A chat may have "(laughs)" or "♪"."""
    markers = sum(marker[0] in "{[<" for turn in turns for marker in _MARKER.findall(turn.text))
    return markers >= _LOOP or any(
        not turn.speaker and len(turn.text.split()) > 2 and list(turns[n : n + _LOOP]) == [turn] * _LOOP
        for n, turn in enumerate(turns)
    )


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
    """What one voice says again at once, as a recognizer's loop does, counts once."""
    keys, at = [(line.speaker, _words(line.text)) for line in lines], 0
    while at < len(lines):
        for size in range(1, _LONGEST_LOOP + 1):
            if at >= size and keys[at : at + size] == keys[at - size : at]:
                at += size
                break
        else:
            yield lines[at]
            at += 1


def _without_stutters(text: str) -> str:
    """Words that are said again at once, and the stumps of words."""
    words: list[str] = []
    keys: list[str] = []
    for word in text.split():
        key = word.lower().rstrip(",.?!")
        if words and _is_stump(keys[-2] if len(keys) > 1 else None, words[-1], key):
            del words[-1], keys[-1]
        words.append(word)
        keys.append(key)
        for size in range(1, min(_LONGEST_REPEAT, len(keys) // 2) + 1):
            if keys[-size:] == keys[-2 * size : -size] and not _may_repeat(key):
                del words[-2 * size : -size], keys[-2 * size : -size]
                break
    return " ".join(words)


def _may_repeat(word: str) -> bool:
    """Figures, and letters that are spelled out."""
    return word[:1].isdecimal() or word in ("one", "zero", *NUMBER_WORDS.values()) or (len(word) == 1 and word != "i")


def _is_stump(before: str | None, word: str, after: str) -> bool:
    """As in "of th the" and "I d I do", but not in "option b because" or "the PR process"."""
    if not re.fullmatch("[b-df-hj-np-tv-xz]{1,2}", word) or (before and before not in FUNCTION_WORDS):
        return False
    return after.startswith(word) or after == before
