"""Notices text that is not English."""

import logging
from functools import cache
from typing import Any

from fairseq_negsum.text.records import Record
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD

logger = logging.getLogger(__name__)

_SAMPLE = 4000
_PLAINLY_ENGLISH = 0.33  # Of its words are English function words. Then the identifier need not be loaded.


def warn_if_foreign(record: Record) -> None:
    if is_foreign(record):
        logger.warning("%s: this does not look like English, which is all that the models know", record.place)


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
