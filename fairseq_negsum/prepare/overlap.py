"""Notices sources that stand in more than one split, which flatters the scores."""

import hashlib
import logging
from collections import Counter

logger = logging.getLogger(__name__)


def source_key(text: str) -> int:
    """Equal for texts that differ only in case and white space."""
    return int.from_bytes(hashlib.blake2b("".join(text.lower().split()).encode(), digest_size=8).digest(), "big")


class Overlap:
    def __init__(self) -> None:
        self._first_split: dict[int, str] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], str] = {}

    def add(self, split: str, id_: str, text: str) -> None:
        if text.strip() and (other := self._first_split.setdefault(source_key(text), split)) != split:
            self._counts[split, other] += 1
            self._examples.setdefault((split, other), id_)

    def warn(self) -> None:
        for (split, other), count in self._counts.items():
            logger.warning(
                "%d sources of %s also stand in %s (first: id %s)", count, split, other, self._examples[split, other]
            )
