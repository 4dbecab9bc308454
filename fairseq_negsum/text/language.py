"""Tells a text's language, and notices one that the model does not know."""

import logging
from collections.abc import Collection
from functools import cache
from typing import Any

from fairseq_negsum.text.records import Record
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD

logger = logging.getLogger(__name__)

LANGUAGES = {"en": "English", "fr": "French", "es": "Spanish", "de": "German", "it": "Italian", "pt": "Portuguese"}
"""Those of the default writer."""
_KIN = {"gl": "pt", "an": "es", "ext": "es", "lb": "de", "wa": "fr"}  # A short text is often taken for these.
_SAMPLE = 4000
_PLAINLY_ENGLISH = 0.33  # Of its words are English function words. Then the identifier need not be loaded.


def warn_if_foreign(record: Record, known: Collection[str] = ("en",)) -> None:
    if language(record) not in known:
        names = " or ".join(", ".join(LANGUAGES[own] for own in known).rsplit(", ", 1))
        logger.warning("%s: this does not look like %s, which is all that its model knows", record.place, names)


def language(record: Record) -> str:
    """English, unless it is clearly not, since a few words such as "pizza? ok" could be of any language."""
    text = record.text[:_SAMPLE]
    words = [word for word in WORD.findall(text.lower()) if word.isalpha()]
    if sum(word in FUNCTION_WORDS for word in words) >= _PLAINLY_ENGLISH * len(words):
        return "en"
    if record.kind == "dialogue":
        text = " ".join(turn.text for turn in record.turns)[:_SAMPLE]
    (best, chance), *_ = ranked = _identifier().rank(text)
    # It takes a chatty English for Nigerian Pidgin at times, and zxx is its word for no language.
    return (
        str(_KIN.get(best, best)) if chance > 0.5 and dict(ranked)["en"] < 0.01 and best not in ("pcm", "zxx") else "en"
    )


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
