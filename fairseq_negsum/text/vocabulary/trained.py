"""A SentencePiece vocabulary, trained on the user's corpus."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Mapping, Sequence

import sentencepiece

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.text.vocabulary.base import DICTIONARY_FILE, SPECIALS, Vocabulary

TURN = "<turn>"  # A control symbol, which no text produces. It stands for the line break between turns.
_LEAST_SIZE_WITH_BYTES = 1000  # Below it, 256 byte pieces would crowd out the words.


class SentencePieceVocabulary(Vocabulary):
    """SentencePiece's ids are the dictionary's, and its pieces are the symbols."""

    FILE = "sentencepiece.model"

    def __init__(self, model: bytes) -> None:
        self._model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._turn = self._processor.piece_to_id(TURN)
        super().__init__([self._processor.id_to_piece(i) for i in range(len(SPECIALS), len(self._processor))])

    @classmethod
    def train(cls, lines: Iterable[str], size: int) -> SentencePieceVocabulary:
        """At most `size` entries: a small corpus may not hold that many."""
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(lines),
                model_writer=model,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                byte_fallback=size >= _LEAST_SIZE_WITH_BYTES,
                character_coverage=0.9995 if size >= _LEAST_SIZE_WITH_BYTES else 1.0,
                normalization_rule_name="identity",
                control_symbols=[TURN],
                bos_id=cls.bos,
                pad_id=cls.pad,
                eos_id=cls.eos,
                unk_id=cls.unk,
                max_sentence_length=2**16,
                minloglevel=2,
            )
        except RuntimeError as error:
            needed = re.search(r"required_chars\. \d+ vs (\d+)", str(error))
            cause = f"the training text's characters alone need {needed[1]}" if needed else first_line(error)
            raise NegsumError(f"--sentencepiece {size}: {cause}") from error
        return cls(model.getvalue())

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> SentencePieceVocabulary:
        return cls(files[cls.FILE])

    def files(self) -> dict[str, bytes]:
        return {DICTIONARY_FILE: self.dictionary_file(), self.FILE: self._model}

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [
            [id_ for line in text.split("\n") for id_ in (self._turn, *self._processor.encode(line))][1:]
            for text in texts
        ]

    def decode(self, ids: Iterable[int]) -> str:
        lines: list[list[int]] = [[]]
        for id_ in ids:
            if id_ == self._turn:
                lines.append([])
            elif id_ >= len(SPECIALS):
                lines[-1].append(id_)
        return "\n".join(self._processor.decode(line) if line else "" for line in lines)

    def pieces(self) -> list[str]:
        return self.symbols
