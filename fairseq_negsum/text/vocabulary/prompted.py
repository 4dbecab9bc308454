"""The vocabulary of any Hugging Face encoder-decoder, with the prompt that its sources stand in."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from tokenizers import Tokenizer

from fairseq_negsum.text.model_tokens import ModelTokens
from fairseq_negsum.text.vocabulary.base import DICTIONARY_FILE, SPECIALS, Vocabulary


@dataclass(frozen=True)
class Frame:
    """In the model's own ids."""

    prompt: str
    size: int
    specials: list[int | None]
    """For each of fairseq's four, the model's token if it has one."""
    forced: list[int]


class PromptedVocabulary(Vocabulary):
    """A symbol is the model's own id. Only the specials move, to where fairseq expects them."""

    FILE, _TOKENIZER = "frame.json", "subwords.json"

    def __init__(self, tokenizer_json: str, frame: Frame) -> None:
        others = [row for row in range(frame.size) if row not in frame.specials]
        super().__init__(list(map(str, others)))
        self._json, self._frame, self._tokenizer = tokenizer_json, frame, Tokenizer.from_str(tokenizer_json)
        self.rows = [*frame.specials, *others]
        """For each id, the model's."""
        self._id_of = {row: id_ for id_, row in enumerate(self.rows)}
        bos, _, eos, _ = frame.specials
        assert eos is not None
        self._tokens = ModelTokens(self._tokenizer, bos, eos, sys.maxsize)
        self.prompt, self.forced = frame.prompt, tuple(self._ids(frame.forced))
        self.closing = self._tokens.closing(frame.prompt)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> PromptedVocabulary:
        return cls(files[cls._TOKENIZER].decode(), Frame(**json.loads(files[cls.FILE])))

    def files(self) -> dict[str, bytes]:
        frame = json.dumps(asdict(self._frame), indent=1).encode()
        return {DICTIONARY_FILE: self.dictionary_file(), self._TOKENIZER: self._json.encode(), self.FILE: frame}

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._ids(self._tokens.encode(text)) for text in texts]

    def sources(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._ids(self._tokens.source(self.prompt, text)) for text in texts]

    def decode(self, ids: Iterable[int]) -> str:
        return self._tokens.decode([int(self.symbols[id_ - len(SPECIALS)]) for id_ in ids if id_ >= len(SPECIALS)])

    def can_spell(self, character: str) -> bool:
        return self._tokens.can_spell(character)

    def pieces(self) -> list[str]:
        return [self._tokenizer.id_to_token(int(symbol)) or "" for symbol in self.symbols]

    def _ids(self, rows: Iterable[int]) -> list[int]:
        return [self._id_of.get(row, self.unk) for row in rows]
