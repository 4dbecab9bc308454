"""The vocabulary of a pretrained BART."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from tokenizers import Tokenizer

from fairseq_negsum.text.vocabulary.base import DICTIONARY_FILE, SPECIALS, Vocabulary, dictionary_symbols


class PretrainedVocabulary(Vocabulary):
    """As in fairseq's BART, a symbol is the subword's number in the tokenizer. Other symbols are fillers."""

    FILE = "subwords.json"

    def __init__(self, tokenizer_json: str, symbols: Sequence[str]) -> None:
        super().__init__(symbols)
        self.tokenizer_json = tokenizer_json
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        self._number_of = {id_: int(symbol) for id_, symbol in enumerate(symbols, len(SPECIALS)) if symbol.isdecimal()}
        self._id_of = {number: id_ for id_, number in self._number_of.items()}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> PretrainedVocabulary:
        return cls(files[cls.FILE].decode(), dictionary_symbols(files[DICTIONARY_FILE]))

    def files(self) -> dict[str, bytes]:
        return {DICTIONARY_FILE: self.dictionary_file(), self.FILE: self.tokenizer_json.encode()}

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch(list(texts), add_special_tokens=False)
        return [[self._id_of.get(number, self.unk) for number in encoding.ids] for encoding in encodings]

    def decode(self, ids: Iterable[int]) -> str:
        return str(self._tokenizer.decode([self._number_of[id_] for id_ in ids if id_ in self._number_of]))

    def pieces(self) -> list[str]:
        return [self._tokenizer.id_to_token(int(symbol)) or "" if symbol.isdecimal() else "" for symbol in self.symbols]
