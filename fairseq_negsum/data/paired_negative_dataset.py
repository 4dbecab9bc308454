"""Sources, targets, and for each cue a negative source of the same index."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
import numpy.typing as npt
import torch
from fairseq.data import FairseqDataset
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fairseq_negsum.data.truncation import kept_ends
from fairseq_negsum.vocabulary import EOS, PAD

Indices = npt.NDArray[np.int64]

USELESS = [EOS]
"""What is stored where a cue gives no negative. Every other sequence is longer."""


class Example(NamedTuple):
    id: int
    source: Tensor
    target: Tensor | None
    negatives: list[Tensor | None]


class NegativeBatch(TypedDict):
    """One cue's usable negatives, with the summaries of their dialogues."""

    rows: Tensor
    """Where each one's dialogue stands in the batch of sources."""
    net_input: dict[str, Tensor]
    target: Tensor


class Batch(TypedDict):
    id: Tensor
    nsentences: int
    ntokens: int
    net_input: dict[str, Tensor]
    target: Tensor | None
    negatives: list[NegativeBatch]
    """Empty where no example of the batch has a usable negative."""
    useless_negatives: int


class PairedNegativeDataset(FairseqDataset):
    """Every sequence runs from `<s>` to `</s>`. Batches are padded on the right, as in transformers."""

    def __init__(
        self,
        sources: Any,
        targets: Any = None,
        negatives: Sequence[Any] = (),
        *,
        name: str = "input",
        keep_both_ends: bool = False,
    ) -> None:
        """Each of the columns is a list or a fairseq indexed dataset of token tensors."""
        self.name, self._keep_both_ends = name, keep_both_ends
        self._sources, self._targets, self._negatives = sources, targets, list(negatives)
        self._source_sizes = _sizes(sources)
        self._target_sizes = np.zeros(len(sources), np.int64) if targets is None else _sizes(targets)
        self._longest_input = np.max([self._source_sizes, *map(_sizes, negatives)], axis=0)
        self._source_limit = self._target_limit = int(np.iinfo(np.int32).max)

    def truncate(self, source_limit: int, target_limit: int) -> int:
        """Cut longer sequences from now on. Returns how many examples this newly shortens."""
        shortened = (np.minimum(self._source_sizes, self._source_limit) > source_limit) | (
            np.minimum(self._target_sizes, self._target_limit) > target_limit
        )
        self._source_limit = min(self._source_limit, source_limit)
        self._target_limit = min(self._target_limit, target_limit)
        return int(shortened.sum())

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, index: int) -> Example:
        source = _cut(self._sources[index], self._source_limit, self._keep_both_ends)
        target = None if self._targets is None else _cut(self._targets[index], self._target_limit)
        cut = (_cut(column[index], self._source_limit, self._keep_both_ends) for column in self._negatives)
        # A negative that differs only beyond the cut has become its source.
        negatives = [None if len(n) == len(USELESS) or torch.equal(n, source) else n for n in cut]
        return Example(int(index), source, target, negatives)

    def num_tokens_vec(self, indices: Indices) -> Indices:
        inputs = np.minimum(self._longest_input[indices], self._source_limit)
        return np.asarray(np.maximum(inputs, np.minimum(self._target_sizes[indices], self._target_limit)))

    def num_tokens(self, index: int) -> int:
        return int(self.num_tokens_vec(np.array([index]))[0])

    def size(self, index: int) -> tuple[int, int]:
        return (
            min(int(self._longest_input[index]), self._source_limit),
            min(int(self._target_sizes[index]), self._target_limit),
        )

    def ordered_indices(self) -> Indices:
        """By source and then target length. fairseq seeds the shuffle that breaks ties."""
        indices = np.random.permutation(len(self))
        order = np.lexsort((self._target_sizes[indices], self._source_sizes[indices]))
        return np.asarray(indices[order], dtype=np.int64)

    def collater(self, samples: list[Example]) -> Batch | dict[str, Any]:
        if not samples:
            return {}  # A worker with no batch left. fairseq gives it a dummy one.
        # fairseq's LSTM encoder needs the longest source first.
        examples = sorted(samples, key=lambda example: -len(example.source))
        targets = [example.target for example in examples if example.target is not None]
        negatives: list[NegativeBatch] = []
        for column in zip(*(example.negatives for example in examples), strict=True):
            usable = [(row, tokens) for row, tokens in enumerate(column) if tokens is not None]
            if usable:
                rows, sources = zip(*sorted(usable, key=lambda pair: -len(pair[1])), strict=True)
                summaries = [targets[row] for row in rows]
                net_input = _net_input(sources, summaries)
                negatives.append({"rows": torch.tensor(rows), "net_input": net_input, "target": _pad(summaries)})
        return Batch(
            id=torch.tensor([example.id for example in examples]),
            nsentences=len(examples),
            ntokens=sum(map(len, targets or [example.source for example in examples])),
            net_input=_net_input([example.source for example in examples], targets),
            target=_pad(targets) if targets else None,
            negatives=negatives,
            useless_negatives=sum(tokens is None for example in examples for tokens in example.negatives),
        )


def _sizes(column: Any) -> Indices:
    sizes = column.sizes if hasattr(column, "sizes") else [len(tokens) for tokens in column]
    return np.array(sizes, dtype=np.int64)


def _cut(tokens: Tensor, limit: int, both_ends: bool = False) -> Tensor:
    head, tail = kept_ends(limit, both_ends)
    return tokens if len(tokens) <= limit else torch.cat([tokens[:head], tokens[-tail:]])


def _pad(sequences: Sequence[Tensor]) -> Tensor:
    return pad_sequence(list(sequences), batch_first=True, padding_value=PAD)


def _net_input(sources: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    net_input = {"src_tokens": _pad(sources), "src_lengths": torch.tensor([len(s) for s in sources])}
    if targets:
        net_input["prev_output_tokens"] = _pad([target.roll(1) for target in targets])  # </s> <s> y1 ...
    return net_input
