"""What every vocabulary has in common."""

from __future__ import annotations

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from fairseq_negsum.text.model_tokens import TEXT

SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
DICTIONARY_FILE = "dict.txt"


class Vocabulary(ABC):
    """Ids are those of a fairseq dictionary: the four specials, then `symbols`."""

    bos, pad, eos, unk = range(len(SPECIALS))
    forced: tuple[int, ...] = (bos,)
    """What every summary starts with."""
    prompt = TEXT
    closing = 1
    """How many of a source's last tokens no cut may take."""

    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = list(symbols)

    def __len__(self) -> int:
        return len(SPECIALS) + len(self.symbols)

    @classmethod
    @abstractmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Vocabulary: ...

    @abstractmethod
    def files(self) -> dict[str, bytes]: ...

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Ids without `<s>` and `</s>`. Text that looks like a special token stays text."""

    @abstractmethod
    def decode(self, ids: Iterable[int]) -> str:
        """Ids that stand for no text, such as specials and fillers, are left out."""

    @abstractmethod
    def pieces(self) -> list[str]:
        """The subword that each of `symbols` stands for."""

    def sources(self, texts: Sequence[str]) -> list[list[int]]:
        """As a model reads them."""
        return self.targets(texts)

    def targets(self, texts: Sequence[str]) -> list[list[int]]:
        """As a model writes them."""
        return [[*self.forced, *ids, self.eos] for ids in self.encode(texts)]

    def can_spell(self, character: str) -> bool:
        return True

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two vocabularies whose ids and prompts mean the same, however their files are spelled."""
        prompt = [self.prompt] * (self.prompt != TEXT)
        return hashlib.sha256(json.dumps(self.pieces() + prompt).encode()).hexdigest()[:16]

    def dictionary_file(self) -> bytes:
        return "".join(f"{symbol} 1\n" for symbol in self.symbols).encode()


def dictionary_symbols(content: bytes) -> list[str]:
    """The symbols of a fairseq `dict.txt`."""
    return [line.split(" ")[0] for line in content.decode().split("\n") if line]
