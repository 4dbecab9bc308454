"""What every metric has in common."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt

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
    order, done = sorted(range(len(lengths)), key=lambda number: -lengths[number]), 0
    with tqdm(total=sum(lengths), desc=title, unit=" tokens", unit_scale=True, delay=2, leave=False) as progress:
        while done < len(order):
            batch = order[done : done + max(1, tokens // max(lengths[order[done]], 1))]
            yield batch, tokenizer.pad([inputs[number] for number in batch], return_tensors="pt")
            done += len(batch)
            progress.update(sum(lengths[number] for number in batch))


def harmonic_mean(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall > 0 else 0.0
