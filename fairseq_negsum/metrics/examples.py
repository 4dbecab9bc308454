"""Lines up what a caller gives to be scored: lists by position, and dictionaries by their keys."""

import re
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

from fairseq_negsum.base.errors import NegsumError

Texts = Iterable[str] | Mapping[Any, str]
References = Iterable[str | Iterable[str]] | Mapping[Any, str | Iterable[str]]


class Order:
    """That of the references."""

    def __init__(self, references: References) -> None:
        self._keys: list[Hashable] | None = list(references) if isinstance(references, Mapping) else None
        given = references.values() if isinstance(references, Mapping) else _listed("references", references)
        lists = [[own] if isinstance(own, str) else _listed("references", own) for own in given]
        if not lists or not all(own and all(isinstance(text, str) for text in own) for own in lists):
            raise NegsumError("references must be a list with one or more texts for each example")
        self.references = [[text for text in map(plain_summary, own) if text.strip()] or [""] for own in lists]

    def texts(self, what: str, given: Texts) -> list[str]:
        if isinstance(given, Mapping) != (self._keys is not None):
            raise NegsumError(f"give both the {what} and the references as lists, or both as dictionaries by id")
        if isinstance(given, Mapping) and self._keys is not None:
            if odd := given.keys() ^ set(self._keys):
                first = next(key for key in (*self._keys, *given) if key in odd)
                raise NegsumError(f"the {what} and the references differ in {len(odd):,} ids, first {first!r}")
            given = [given[key] for key in self._keys]
        texts = _listed(what, given)
        if not all(isinstance(text, str) for text in texts):
            raise NegsumError(f"{what} must be a list of texts")
        if len(texts) != len(self.references):
            raise NegsumError(f"there are {len(texts):,} {what}, but {len(self.references):,} references")
        return texts


def plain_summary(summary: str) -> str:
    """Between sentences, Pegasus writes <n> and BertSum <q>. Some references have <t> and </t> around each."""
    return re.sub(r"<n>|<q>|</?t>", "\n", summary)


def _listed(what: str, given: object) -> list[Any]:
    if isinstance(given, str | Set | Mapping) or not isinstance(given, Iterable):
        raise NegsumError(f"{what} must be a list of texts, not a {type(given).__name__}")
    return list(given)
