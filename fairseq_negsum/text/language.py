"""Notices text that is not English."""

from functools import cache
from typing import Any

from fairseq_negsum.text.records import Record
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD

_SAMPLE = 4000
_PLAINLY_ENGLISH = 0.33  # Of its words are English function words. Then the identifier need not be loaded.


def is_foreign(record: Record) -> bool:
    """Only where that is clear, since a few words such as "pizza? ok" could be of any language."""
    text = record.text[:_SAMPLE]
    words = [word for word in WORD.findall(text.lower()) if word.isalpha()]
    if sum(word in FUNCTION_WORDS for word in words) >= _PLAINLY_ENGLISH * len(words):
        return False
    if record.kind == "dialogue":
        text = " ".join(turn.text for turn in record.turns)[:_SAMPLE]
    ranked = _identifier().rank(text)
    # It takes a chatty English for Nigerian Pidgin at times, and zxx is its word for no language.
    return bool(ranked[0][1] > 0.5 and dict(ranked)["en"] < 0.01 and ranked[0][0] not in ("pcm", "zxx"))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
