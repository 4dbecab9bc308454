"""Words, as they are counted and compared."""

import re
from itertools import pairwise

from fairseq_negsum.text.porter import stem

EMOJI = re.compile("[\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u2b55\ufe0f]")
WORD = re.compile(r"[^\W_]+")
_NEGATION = re.compile(r"\b(?:no|not|never|none|nobody|nothing|neither|cannot|nope|nah)\b|n['’]t\b", re.IGNORECASE)

FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those some any each every all both such other another
        i me my mine myself you your yours yourself he him his himself she her hers herself it its itself
        we us our ours ourselves they them their theirs themselves who whom whose which what when where why how
        am is are was were be been being do does did have has had having will would shall should can could may might
        must s t d m ll re ve don doesn didn isn aren wasn weren hasn haven hadn won wouldn couldn shouldn
        of in on at to for from with without by about as into onto over under up down out off through between
        and or but so if because than then while though although nor not no there here also too very just""",
    )
)


def bigrams(text: str) -> set[tuple[str, str]]:
    """Lower-cased and not stemmed."""
    return set(pairwise(WORD.findall(text.lower())))


def count_words(text: str) -> int:
    """Runs between blanks that hold a letter or a digit."""
    return sum(WORD.search(word) is not None for word in text.split())


def content_stems(text: str) -> list[str]:
    words = (word for word in WORD.findall(text.lower()) if word not in FUNCTION_WORDS)
    return [stem(word if word.endswith("ss") else word.removesuffix("s")) for word in words]


def is_negated(text: str) -> bool:
    return _NEGATION.search(text) is not None
