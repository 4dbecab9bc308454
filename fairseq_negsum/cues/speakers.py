"""A dialogue's speakers, and those that its summary names."""

from collections import Counter

from fairseq_negsum.text.turns import Dialogue
from fairseq_negsum.text.words import WORD

TITLES = frozenset(("mr", "mrs", "ms", "miss", "dr", "prof", "sir", "the", "de", "van", "of"))


def speakers(dialogue: Dialogue) -> list[str]:
    return list(dict.fromkeys(turn.speaker for turn in dialogue.turns if turn.speaker))


def named_speakers(dialogue: Dialogue) -> list[str]:
    """By the whole label, or by a word of it that is theirs alone. "will" does not name Will, but "the agent" Agent."""
    labels = {speaker: WORD.findall(speaker.lower()) for speaker in speakers(dialogue)}
    owners = Counter(word for words in labels.values() for word in set(words))
    summary = WORD.findall(dialogue.summary)
    anywhere, capitalized = {word.lower() for word in summary}, {word.lower() for word in summary if not word.islower()}
    phrase = f" {' '.join(summary).lower()} "

    def is_named(speaker: str, words: list[str]) -> bool:
        if (len(words) > 1 and f" {' '.join(words)} " in phrase) or any(f" the {own} " in phrase for own in words[-1:]):
            return True
        own = [word for word in words if owners[word] == 1 and len(word) > 1 and word.isalpha() and word not in TITLES]
        found = anywhere if speaker.islower() or dialogue.summary.islower() else capitalized
        return not found.isdisjoint(words if len(words) == 1 else own)

    return [speaker for speaker, words in labels.items() if is_named(speaker, words)]
