"""Between text and tokens, in the shapes that fairseq's commands ask for."""

from typing import Any

import torch
from fairseq.data import Dictionary
from torch import Tensor

from fairseq_negsum.base.terminal import visible
from fairseq_negsum.text.turns import fold_spaces
from fairseq_negsum.text.vocabulary import Vocabulary


def fairseq_dictionary(vocabulary: Vocabulary) -> Dictionary:
    dictionary = Dictionary()
    for symbol in vocabulary.symbols:
        dictionary.add_symbol(symbol, overwrite=True)
    return dictionary


class FairseqBPE:
    """Between text and the dictionary's symbols, separated by spaces."""

    def __init__(self, vocabulary: Vocabulary, dictionary: Dictionary) -> None:
        self._vocabulary, self._dictionary = vocabulary, dictionary

    def encode(self, text: str) -> str:
        return " ".join(self._dictionary[id_] for id_ in self._vocabulary.encode([text])[0])

    def decode(self, symbols: str) -> str:
        """On one line and without tabs, since fairseq's output is tab-separated lines."""
        return visible(fold_spaces(self._vocabulary.decode(map(self._dictionary.index, symbols.split(" ")))))


class ByteDictionary(Dictionary):
    """`fairseq-generate` prints what it makes of tokens, so an extract in bytes keeps its text."""

    def __init__(self) -> None:
        super().__init__()
        for byte in range(256):
            self.add_symbol(f"<0x{byte:02X}>")

    def tokens(self, text: str) -> Tensor:
        return torch.tensor([*(byte + self.nspecial for byte in text.encode()), self.eos()])

    def string(self, tensor: Tensor, *args: Any, **kwargs: Any) -> str:
        if tensor.dim() == 2:
            return "\n".join(map(self.string, tensor))
        content = bytes(id_ - self.nspecial for id_ in tensor.tolist() if id_ >= self.nspecial)
        return visible(content.decode(errors="replace"))
