"""What scoring gives. All scores are in percent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Score:
    """A mean over examples. `low` and `high` bound the 95% interval of `f`, which may be a metric's only score."""

    f: float
    precision: float | None
    recall: float | None
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Scores:
    measures: Mapping[str, Score]
    examples: Mapping[str, Sequence[float]] = field(repr=False)
    """For each measure, each example's `f`."""
    signature: str
    by_run: Mapping[str, Sequence[float]] = field(default_factory=dict, repr=False)
    """For each measure, each run's mean."""
    words: float
    """A summary's mean length."""

    def __getitem__(self, measure: str) -> Score:
        return self.measures[measure]


@dataclass(frozen=True, kw_only=True)
class Compared:
    systems: Mapping[str, Scores]
    runs: Mapping[str, int]
    p_values: Mapping[str, Mapping[str, float]]
    """For each system but the first, and each measure: two-sided, against the first."""
    signature: str
