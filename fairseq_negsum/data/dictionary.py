"""A `Vocabulary` in the two shapes that fairseq's commands ask for."""

from fairseq.data import Dictionary

from fairseq_negsum.corpus.turns import fold_spaces
from fairseq_negsum.vocabulary import Vocabulary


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
        return fold_spaces(self._vocabulary.decode(map(self._dictionary.index, symbols.split(" "))))
