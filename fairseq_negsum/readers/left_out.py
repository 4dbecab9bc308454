"""What stands in a file but not everyone saw, or its author took back. Each reader drops it, and counts it here."""

import logging
import re
from collections import Counter
from contextlib import AbstractContextManager

from fairseq_negsum.readers.findings import ONCE, counted

logger = logging.getLogger(__name__)

HIDDEN, STRUCK, COMMENT = "hidden word", "struck word", "comment"
PRIVATE, DELETED = "private message", "deleted message"
_TILDES = re.compile(r"```.*?```|`[^`\n]*`|(?<![\w~\\/])(~~?)(?=[^\s~])([^~\n]*[^\s~(\\/=-])\1(?![\w~/])", re.DOTALL)


class LeftOut(AbstractContextManager["LeftOut"]):
    """As a context, it ends with a warning that says how much."""

    def __init__(self, name: str = "") -> None:
        self._name, self.counts, self._doubts, self.unread = name, Counter[str](), dict[str, str](), dict[str, None]()

    def add(self, what: str, count: int = 1) -> None:
        if count:
            self.counts[what] += count

    def doubt(self, message: str, example: str) -> None:
        self._doubts.setdefault(message, example)

    def words(self, what: str, text: str) -> None:
        self.add(what, len(text.split()))

    def unstruck(self, text: str, least_tildes: int = 1) -> str:
        """Without ~this~ or ~~this~~, unless it is code."""

        def kept(found: re.Match[str]) -> str:
            if len(found[1] or "") < least_tildes:
                return found[0]
            self.words(STRUCK, found[2])
            return ""

        return _TILDES.sub(kept, text) if "~" in text else text

    def __exit__(self, stopped: object, *_: object) -> None:
        for message, example in self._doubts.items():
            logger.warning("%s: %s. Write them as 2024-12-31 23:59", self._name, message.format(example), extra=ONCE)
        if paths := list(self.unread)[:20]:
            message = "%s: the text in %s was not read. --text-field %r reads that instead"
            logger.warning(message, self._name, ", ".join(map(repr, paths)), paths[0], extra=ONCE)
        if self.counts:
            logger.warning("%s: left out %s", self._name, counted(self.counts.items(), stopped), extra=ONCE)
