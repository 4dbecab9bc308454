"""Mends one kind of error in who does what: two people's tasks, joined under the first one's name."""

import re
from collections.abc import Sequence

from fairseq_negsum.text.porter import stem
from fairseq_negsum.text.turns import Turn
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD

_VERB = r"(?:(?:will|to|should|can|must) )?(?P<verb>[a-z][a-z-]+)(?P<rest>(?= )[^.,;!?]{0,60})"
_SECOND_TASK = re.compile(rf" and (?={_VERB})")


def with_owners(sentence: str, turns: Sequence[Turn]) -> str:
    """ "Al will pay and book the room" gets "and Bo books the room" where the dialogue says so, and only so."""
    names = {turn.speaker for turn in turns if turn.speaker}
    for task in _SECOND_TASK.finditer(sentence):
        wanted, before = _gist(task), set(WORD.findall(sentence[: task.start()]))
        if len(wanted) < 2 or names.isdisjoint(before):
            continue
        mentions = [turn.text for turn in turns if set(wanted) <= set(_stems(turn.text))]
        if len(mentions) != 1:
            continue
        for name in sorted(name for name in names if name not in sentence):
            for said in re.finditer(rf"(?<!\w){re.escape(name)} (?={_VERB})", mentions[0]):
                if _gist(said) == wanted:
                    owner = mentions[0][said.start() : said.end("verb")]
                    return f"{sentence[: task.end()]}{owner}{sentence[task.end('verb') :]}"
    return sentence


def _gist(task: re.Match[str]) -> list[str]:
    """Its verb, and the next word that means something."""
    verb = _stems(task["verb"])
    return verb and [*verb, *_stems(task["rest"])[:1]]


def _stems(text: str) -> list[str]:
    return [stem(word.removesuffix("s")) for word in WORD.findall(text.lower()) if word not in FUNCTION_WORDS]
