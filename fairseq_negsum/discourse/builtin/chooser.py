"""The one small network behind every built-in annotator: each of some units chooses one of its candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor, nn
from torch.nn import functional

from fairseq_negsum.text.plain_text import Ints

Floats = npt.NDArray[np.float32]

_PAIR_VALUES = 64
_CHOICES_AT_ONCE = 1024
_MIX = 0x2545F4914F6CDD1D
_BUCKETS = np.searchsorted([1, 2, 3, 4, 5, 7, 9, 12, 16, 22, 30, 42, 60, 90, 140], np.arange(141), side="right")


def joined(first: npt.NDArray[Any], *others: npt.NDArray[Any]) -> Ints:
    """One feature that stands for several together."""
    key = first.astype(np.int64)
    for other in others:
        key = key * _MIX + other
    return key


def bucket(values: npt.NDArray[Any]) -> Ints:
    """Counts of 0 to 4 as they are, larger ones ever more coarsely, up to 15."""
    return np.asarray(_BUCKETS[np.clip(values, 0, len(_BUCKETS) - 1)])


@dataclass(frozen=True)
class Problem:
    """Units are tokens, EDUs or mentions, in the order of the text."""

    features: Sequence[npt.NDArray[Any]]
    """Each of shape (units,), with any whole numbers."""
    vectors: Floats
    """(units, width)"""
    choosers: Ints
    """(choices,): the unit that makes each choice."""
    candidates: Ints
    """(choices, candidates): units, or -1 for none."""
    pair_features: Sequence[npt.NDArray[Any]]
    """Each broadcasts to (choices, candidates), with values from 0 to 63."""

    def keys(self) -> Ints:
        """(units, features), distinct across the features."""
        return joined(np.stack(self.features, axis=1, dtype=np.int64), np.arange(len(self.features)))


class Inputs(NamedTuple):
    rows: Tensor
    vectors: Tensor
    choosers: Tensor
    candidates: Tensor
    pair_values: Tensor


class Chooser(nn.Module):
    """Scores a candidate from the two units, each in the context of its neighbours, and from their relation."""

    known_keys: Tensor

    def __init__(self, keys: int, vector_width: int, pair_features: int, width: int) -> None:
        super().__init__()
        self.register_buffer("known_keys", torch.zeros(keys, dtype=torch.int64))  # Sorted.
        self.features = nn.EmbeddingBag(keys + 1, width, mode="sum")  # The last row is for unknown keys.
        self.vectors = nn.Linear(vector_width, width)
        self.context = nn.Linear(3 * width, width)
        self.roles = nn.Linear(width, 2 * width)
        self.pairs = nn.EmbeddingBag(pair_features * _PAIR_VALUES, width, mode="sum")
        self.hidden = nn.Linear(width, width)
        self.score = nn.Linear(width, 1)
        self.dropout = 0.0
        nn.init.normal_(self.features.weight, std=0.01)
        nn.init.normal_(self.pairs.weight, std=0.1)

    @classmethod
    def from_weights(cls, weights: dict[str, Tensor]) -> "Chooser":
        width, vector_width = weights["vectors.weight"].shape
        with torch.random.fork_rng(devices=[]):  # Loading must not move the caller's random numbers.
            chooser = cls(len(weights["known_keys"]), vector_width, len(weights["pairs.weight"]) // _PAIR_VALUES, width)
        chooser.load_state_dict(weights)
        return chooser.eval()

    def inputs(self, problem: Problem) -> Inputs:
        keys, known = problem.keys(), self.known_keys.numpy()
        rows = np.searchsorted(known, keys).clip(max=len(known) - 1)
        rows[known[rows] != keys] = len(known)
        values = np.empty((*problem.candidates.shape, len(problem.pair_features)), np.uint8)
        for number, feature in enumerate(problem.pair_features):
            values[..., number] = feature
        return Inputs(*map(torch.from_numpy, (rows, problem.vectors, problem.choosers, problem.candidates, values)))

    def forward(self, inputs: Inputs) -> Tensor:
        """Log-probabilities, of shape (choices, candidates)."""
        rows = inputs.rows
        if self.training:
            rows = rows.masked_fill(torch.rand(rows.shape) < self.dropout, len(self.known_keys))
        units = functional.relu(self.features(rows) + self.vectors(self._drop(inputs.vectors)))
        padded = functional.pad(self._drop(units), (0, 0, 1, 1))
        units = units + functional.relu(self.context(torch.cat([padded[:-2], padded[1:-1], padded[2:]], dim=1)))
        as_chooser, as_candidate = self.roles(self._drop(units)).chunk(2, dim=1)

        scores = []
        offsets = _PAIR_VALUES * torch.arange(inputs.pair_values.size(2), dtype=torch.int32)
        for choosers, candidates, values in zip(*(x.split(_CHOICES_AT_ONCE) for x in inputs[2:]), strict=True):
            choice, place = torch.nonzero(candidates >= 0, as_tuple=True)
            pairs = self.pairs(values[choice, place] + offsets)
            pairs += as_chooser.index_select(0, choosers[choice])
            pairs += as_candidate.index_select(0, candidates[choice, place])
            pairs = functional.relu(pairs)
            score = self.score(pairs + functional.relu(self.hidden(pairs))).squeeze(1)
            scores.append(score.new_full(candidates.shape, -torch.inf).index_put((choice, place), score))
        return torch.cat(scores).log_softmax(dim=1)

    def _drop(self, values: Tensor) -> Tensor:
        return functional.dropout(values, self.dropout, self.training)


class Ensemble:
    """Choosers that differ only in their seed."""

    def __init__(self, members: Sequence[Chooser]) -> None:
        self.members = members

    @torch.inference_mode()
    def probabilities(self, problem: Problem) -> Floats:
        """(choices, candidates)"""
        inputs = self.members[0].inputs(problem)
        return np.asarray(torch.stack([member(inputs) for member in self.members]).exp().mean(dim=0).numpy())
