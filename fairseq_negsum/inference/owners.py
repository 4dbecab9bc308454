"""Mends one kind of error in who does what: two people's tasks, joined under the first one's name."""

import re
from collections.abc import Sequence

from fairseq_negsum.text.sentences import sentences
from fairseq_negsum.text.turns import Turn
from fairseq_negsum.text.words import WORD, content_stems

_REST = r"(?P<rest> [^.,;!?]{0,60})"
_SECOND_TASK = re.compile(rf" and (?=(?:will |to )?(?P<verb>[a-z][a-z-]+){_REST})")
_DOUBT = re.compile(r"\?|\b(?:if|unless|when|whether|maybe|perhaps|or|usually|always|never|not)\b", re.IGNORECASE)


def with_owners(sentence: str, turns: Sequence[Turn]) -> str:
    """In "Al will pay and book the room", the second task becomes "Bo books the room" if the dialogue says just that.

    It must use the verb only once, in a plain statement of the present or the future whose clause starts with Bo.
    """
    names = {turn.speaker for turn in turns if turn.speaker}
    for task in _SECOND_TASK.finditer(sentence):
        wanted = _gist(task)
        if len(wanted) < 2 or names.isdisjoint(WORD.findall(sentence[: task.start()])):
            continue
        said = [
            own for turn in turns for own in sentences(turn.text) for word in content_stems(own) if word == wanted[0]
        ]
        if len(said) != 1 or _DOUBT.search(said[0]):
            continue
        for name in sorted(name for name in names if name not in sentence):
            clause = rf"(?:^\s*|[,;] |\band )(?P<owner>{re.escape(name)} (?P<verb>will [a-z-]+|[a-z-]+s)){_REST}"
            if (given := re.search(clause, said[0])) and _gist(given) == wanted:
                return f"{sentence[: task.end()]}{given['owner']}{sentence[task.end('verb') :]}"
    return sentence


def _gist(task: re.Match[str]) -> list[str]:
    """Its verb, and the next word that means something."""
    verb = content_stems(task["verb"])
    return verb and [verb[-1], *content_stems(task["rest"])[:1]]
