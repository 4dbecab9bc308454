"""Shows how a cue changed a turn: [-removed-] and {+added+}."""

import os
import re
import sys
from collections import Counter
from itertools import chain, pairwise

from rapidfuzz.distance import Levenshtein

from fairseq_negsum.base.terminal import visible
from fairseq_negsum.text.turns import Turn

_TOKEN = re.compile(r"\w+|\S")


def marked(turn: Turn, edited: Turn | None) -> str:
    """Safe to print: its only escapes are our own colours."""
    turn, edited = _visible(turn), edited and _visible(edited)
    if edited is None:
        return _removed(str(turn))
    characters = iter("".join(turn.text.split()))
    only_removes = all(character in characters for character in "".join(edited.text.split()))
    text = (_mark_removed if only_removes else _mark_replaced)(turn.text, edited.text)
    if turn.speaker and not edited.speaker:
        return f"{_removed(f'{turn.speaker}:')} {text}"
    return str(Turn(_mark_replaced(turn.speaker, edited.speaker), text))


def _visible(turn: Turn) -> Turn:
    return Turn(visible(turn.speaker), visible(turn.text))


def _mark_replaced(before: str, after: str) -> str:
    old, new = (re.findall(r"[\w\u0300-\u036f]+|\s+|\S", text) for text in (before, after))
    parts = []
    for step in Levenshtein.opcodes(old, new):
        gone, come = "".join(old[step.src_start : step.src_end]), "".join(new[step.dest_start : step.dest_end])
        parts.append(gone if step.tag == "equal" else (gone and _removed(gone)) + (come and _added(come)))
    return "".join(parts)


def _mark_removed(before: str, after: str) -> str:
    """`after` is `before` with tokens left out, so one pass finds them."""
    kept, ahead = _TOKEN.findall(after)[::-1], Counter(_TOKEN.findall(before))
    removed: list[list[int]] = []
    for token in _TOKEN.finditer(before):
        start, end = token.span()
        ahead[token[0]] -= 1
        wanted = kept[-1] if kept else None
        # spaCy splits some runs of letters, such as 5pm, so that a part of one may stay.
        if wanted is not None and (wanted == token[0] or not ahead[wanted]):
            if token[0].startswith(wanted):
                start += len(kept.pop())
            elif token[0].endswith(wanted):
                end -= len(kept.pop())
        if start < end:
            if removed and not before[removed[-1][1] : start].strip():
                removed[-1][1] = end
            else:
                removed.append([start, end])
    cuts = [0, *chain.from_iterable(removed), len(before)]
    return "".join(_removed(before[a:b]) if n % 2 else before[a:b] for n, (a, b) in enumerate(pairwise(cuts)))


def _removed(text: str) -> str:
    return _coloured(f"[-{text}-]", 31)


def _added(text: str) -> str:
    return _coloured(f"{{+{text}+}}", 32)


def _coloured(text: str, colour: int) -> str:
    return f"\033[{colour}m{text}\033[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text
