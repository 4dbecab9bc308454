"""Writes texts as fairseq's memory-mapped token sequences."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import torch
from fairseq.data.indexed_dataset import MMapIndexedDatasetBuilder, best_fitting_int_dtype

from fairseq_negsum.base.batching import kept_ends
from fairseq_negsum.base.workers import chunked
from fairseq_negsum.text.vocabulary import Vocabulary


class Encoder:
    """Texts to `<s> ... </s>` of at most `limit` tokens, counting those that it cuts."""

    def __init__(self, vocabulary: Vocabulary, limit: int, keep_both_ends: bool = False) -> None:
        self._vocabulary, (self._head, self._tail) = vocabulary, kept_ends(limit, keep_both_ends)
        self.truncated = 0

    def __call__(self, texts: Iterable[str]) -> Iterator[list[int]]:
        for chunk in chunked(texts, 1024):
            for ids in self._vocabulary.framed(chunk):
                too_long = len(ids) > self._head + self._tail
                self.truncated += too_long
                yield ids[: self._head] + ids[-self._tail :] if too_long else ids


def write_binary(prefix: Path, sequences: Iterable[list[int]], vocabulary_size: int) -> None:
    builder = MMapIndexedDatasetBuilder(f"{prefix}.bin", dtype=best_fitting_int_dtype(vocabulary_size))
    for sequence in sequences:
        builder.add_item(torch.tensor(sequence))
    builder.finalize(f"{prefix}.idx")
