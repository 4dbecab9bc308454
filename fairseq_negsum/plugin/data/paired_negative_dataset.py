"""Sources, targets, and for each cue a negative source of the same index."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypedDict

import numpy as np
import numpy.typing as npt
import torch
from fairseq.data import FairseqDataset
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fairseq_negsum.base.batching import kept_ends

Indices = npt.NDArray[np.int64]


@dataclass(frozen=True)
class Negatives:
    columns: Mapping[str, Any] = field(default_factory=dict)
    """By cue."""
    only_measured: Sequence[str] = ()
    """The cues among them that add no loss."""
    by_cue: bool = False
    """Whether the log is to have figures for each cue."""
    sampling_seed: int | None = None
    """With a seed, an example has one of its usable negatives in each epoch, instead of all."""
    penalized: Callable[[Tensor, Tensor, Tensor], Tensor] | None = None
    """From a source, its negative and its target to a mask over the target. The default is every token."""


class Example(NamedTuple):
    id: int
    source: Tensor
    target: Tensor | None
    negatives: list[Tensor | None]


class NegativeBatch(TypedDict):
    """One cue's usable negatives, with the summaries of their dialogues."""

    cue: str
    trains: bool
    rows: Tensor
    """Where each one's dialogue stands in the batch of sources."""
    net_input: dict[str, Tensor]
    target: Tensor
    penalized: Tensor


class Batch(TypedDict):
    id: Tensor
    split: str
    nsentences: int
    ntokens: int
    net_input: dict[str, Tensor]
    target: Tensor | None
    negatives: list[NegativeBatch]
    """Empty where no example of the batch has a usable negative."""
    useless_negatives: int
    cues: list[str]
    """Those to be logged one by one."""


class PairedNegativeDataset(FairseqDataset):
    """Every sequence ends in `</s>`. Batches are padded on the right, as in transformers."""

    def __init__(
        self,
        sources: Any,
        targets: Any = None,
        negatives: Negatives | None = None,
        *,
        pad: int,
        name: str = "input",
        keep_both_ends: bool = False,
        closing: int = 1,
    ) -> None:
        """Each of the columns is a list or a fairseq indexed dataset of token tensors."""
        self.name, self._pad_id = name, pad
        self._cut_source = partial(_cut, both_ends=keep_both_ends, closing=closing)
        self._sources, self._targets, self._negatives = sources, targets, negatives or Negatives()
        self._sampled, self._epoch = self._negatives.sampling_seed is not None, 1
        # Sampled negatives share one pass, whatever their cue.
        self._cues = ["sampled"] if self._sampled else list(self._negatives.columns)
        self._source_sizes = _sizes(sources)
        self._target_sizes = np.zeros(len(sources), np.int64) if targets is None else _sizes(targets)
        self._longest_input = np.max([self._source_sizes, *map(_sizes, self._negatives.columns.values())], axis=0)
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
        source = self._cut_source(self._sources[index], self._source_limit)
        target = None if self._targets is None else _cut(self._targets[index], self._target_limit)
        columns = self._negatives.columns.values()
        cut = (self._cut_source(column[index], self._source_limit) for column in columns)
        # A lone </s> stands for no negative. One that differs only beyond the cut has become its source.
        negatives = [None if len(n) == 1 or torch.equal(n, source) else n for n in cut]
        if self._negatives.sampling_seed is not None:
            usable = [negative for negative in negatives if negative is not None]
            chance = np.random.default_rng([self._negatives.sampling_seed, self._epoch, int(index)])
            negatives = [usable[chance.integers(len(usable))] if usable else None]
        return Example(int(index), source, target, negatives)

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    @property
    def can_reuse_epoch_itr_across_epochs(self) -> bool:
        """A reused iterator may keep its worker processes, which would stay in the first epoch."""
        return not self._sampled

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
        columns = dict(zip(self._cues, zip(*(example.negatives for example in examples), strict=True), strict=True))
        negatives = [self._negative_batch(cue, column, examples) for cue, column in columns.items()]
        trained = [column for cue, column in columns.items() if cue not in self._negatives.only_measured]
        return Batch(
            id=torch.tensor([example.id for example in examples]),
            split=self.name,
            nsentences=len(examples),
            ntokens=sum(map(len, targets or [example.source for example in examples])),
            net_input=self._net_input([example.source for example in examples], targets),
            target=self._pad(targets) if targets else None,
            negatives=[batch for batch in negatives if batch is not None],
            useless_negatives=sum(tokens is None for column in trained for tokens in column),
            cues=self._cues if self._negatives.by_cue else [],
        )

    def _negative_batch(
        self, cue: str, column: Sequence[Tensor | None], examples: Sequence[Example]
    ) -> NegativeBatch | None:
        usable = [
            (row, tokens, example.target)
            for row, (tokens, example) in enumerate(zip(column, examples, strict=True))
            if tokens is not None and example.target is not None
        ]
        if not usable:
            return None
        usable.sort(key=lambda entry: -len(entry[1]))
        rows, sources, summaries = zip(*usable, strict=True)
        target, trains, scope = (
            self._pad(summaries),
            cue not in self._negatives.only_measured,
            self._negatives.penalized,
        )
        penalized = target.ne(self._pad_id)
        if scope is not None and trains:
            masks = [scope(examples[row].source, negative, summary) for row, negative, summary in usable]
            penalized = pad_sequence(masks, batch_first=True)
        return NegativeBatch(
            cue=cue,
            trains=trains,
            rows=torch.tensor(rows),
            net_input=self._net_input(sources, summaries),
            target=target,
            penalized=penalized,
        )

    def _pad(self, sequences: Sequence[Tensor]) -> Tensor:
        return pad_sequence(list(sequences), batch_first=True, padding_value=self._pad_id)

    def _net_input(self, sources: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        net_input = {"src_tokens": self._pad(sources), "src_lengths": torch.tensor([len(s) for s in sources])}
        if targets:
            net_input["prev_output_tokens"] = self._pad([target.roll(1) for target in targets])  # </s> <s> y1 ...
        return net_input


def _sizes(column: Any) -> Indices:
    sizes = column.sizes if hasattr(column, "sizes") else [len(tokens) for tokens in column]
    return np.array(sizes, dtype=np.int64)


def _cut(tokens: Tensor, limit: int, both_ends: bool = False, closing: int = 1) -> Tensor:
    head, tail = kept_ends(limit, both_ends, closing)
    return tokens if len(tokens) <= limit else torch.cat([tokens[:head], tokens[-tail:]])
