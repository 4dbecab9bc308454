"""Fits sequences into batches that need little padding, and into a limit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import TypeVar

T = TypeVar("T")


def by_length(
    lengths: Sequence[int], tokens: int, *, most: int | None = None, padding: float = 1
) -> Iterator[list[int]]:
    """The sequences' numbers, longest first, with up to `tokens` in a padded batch and never more than `most` rows.

    `padding` is the largest share of a row that may be padding.
    """
    batch: list[int] = []
    for number in sorted(range(len(lengths)), key=lambda n: -lengths[n]):
        longest = lengths[batch[0]] if batch else 0
        if longest * (len(batch) + 1) > tokens or len(batch) == most or lengths[number] < (1 - padding) * longest:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch


def kept_ends(limit: int, both_ends: bool, closing: int = 1) -> tuple[int, int]:
    """How many tokens a cut keeps at the start and at the end. The last `closing` tokens always stay."""
    tail = min(max(limit // 2 * both_ends, closing), limit - 1)
    return limit - tail, tail


def runs(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    """The first and the last of each stretch of numbers that follow one another."""
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        yield run[0], run[-1]


def even_runs(items: Sequence[T], size: Callable[[T], int], most: int) -> list[list[T]]:
    """The fewest runs of about one size, each of which passes `most` by less than its last item."""
    starts = list(accumulate(map(size, items), initial=0))
    count = -(-starts[-1] // most)
    places = groupby(zip(items, starts, strict=False), lambda pair: pair[1] * count // max(starts[-1], 1))
    return [[item for item, _ in run] for _, run in places]
