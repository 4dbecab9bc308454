"""Writes texts as fairseq's memory-mapped token sequences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import torch
from fairseq.data.indexed_dataset import MMapIndexedDatasetBuilder, best_fitting_int_dtype

from fairseq_negsum.base.workers import chunked


class Encoder:
    """Texts to tokens, counting those that it cuts."""

    def __init__(self, frame: Callable[[Sequence[str]], list[list[int]]], ends: tuple[int, int]) -> None:
        """`ends` are the numbers of tokens that a cut keeps at the start and at the end."""
        self._frame, (self._head, self._tail), self.truncated = frame, ends, 0
        self.sizes: list[int] = []

    def __call__(self, texts: Iterable[str]) -> Iterator[list[int]]:
        for chunk in chunked(texts, 1024):
            for ids in self._frame(chunk):
                too_long = len(ids) > self._head + self._tail
                self.truncated += too_long
                self.sizes.append(min(len(ids), self._head + self._tail))
                yield ids[: self._head] + ids[-self._tail :] if too_long else ids


def write_binary(prefix: Path, sequences: Iterable[list[int]], vocabulary_size: int) -> None:
    builder = MMapIndexedDatasetBuilder(f"{prefix}.bin", dtype=best_fitting_int_dtype(vocabulary_size))
    for sequence in sequences:
        builder.add_item(torch.tensor(sequence))
    builder.finalize(f"{prefix}.idx")
