"""Writes texts as fairseq's memory-mapped token sequences."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import torch
from fairseq.data.indexed_dataset import MMapIndexedDatasetBuilder, best_fitting_int_dtype

from fairseq_negsum.parallel import chunked
from fairseq_negsum.vocabulary import BOS, EOS, Vocabulary


class Encoder:
    """Texts to `<s> ... </s>` of at most `limit` tokens, counting those that it cuts."""

    def __init__(self, vocabulary: Vocabulary, limit: int) -> None:
        self._vocabulary, self._room = vocabulary, limit - 2
        self.truncated = 0

    def __call__(self, texts: Iterable[str]) -> Iterator[list[int]]:
        for chunk in chunked(texts, 1024):
            for ids in self._vocabulary.encode(chunk):
                self.truncated += len(ids) > self._room
                yield [BOS, *ids[: self._room], EOS]


def write_binary(prefix: Path, sequences: Iterable[list[int]], vocabulary_size: int) -> None:
    builder = MMapIndexedDatasetBuilder(f"{prefix}.bin", dtype=best_fitting_int_dtype(vocabulary_size))
    for sequence in sequences:
        builder.add_item(torch.tensor(sequence))
    builder.finalize(f"{prefix}.idx")
