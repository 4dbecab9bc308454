"""What every metric has in common."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt

from fairseq_negsum.base.batching import by_length

Table = npt.NDArray[np.float64]
"""For each example its precision, recall and F, or else its one score. From 0 to 1."""


@dataclass(frozen=True)
class Examples:
    references: Sequence[Sequence[str]]
    """One or more for each example."""
    sources: Sequence[str] | None = None


class Metric(Protocol):
    """It keeps what it has worked out, so that several systems share the work on references and sources."""

    signature: str

    def measure(self, hypotheses: Sequence[str], examples: Examples) -> dict[str, Table]: ...


def padded_batches(
    tokenizer: Any, inputs: Sequence[Mapping[str, list[int]]], tokens: int, title: str
) -> Iterator[tuple[list[int], Any]]:
    """Inputs of similar length with their numbers, about `tokens` in a batch, under a progress bar."""
    from tqdm import tqdm

    lengths = [len(item["input_ids"]) for item in inputs]
    with tqdm(total=sum(lengths), desc=title, unit=" tokens", unit_scale=True, delay=2, leave=False) as progress:
        for batch in by_length(lengths, tokens):
            yield batch, tokenizer.pad([inputs[number] for number in batch], return_tensors="pt")
            progress.update(sum(lengths[number] for number in batch))


def harmonic_mean(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall > 0 else 0.0
