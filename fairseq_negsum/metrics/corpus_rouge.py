"""ROUGE of a whole system: means over pairs, their intervals, and the signature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from fairseq_negsum import __version__
from fairseq_negsum.metrics.rouge import MEASURES, score_pair

RESAMPLES = 1000


@dataclass(frozen=True)
class Score:
    """From 0 to 100. `low` and `high` bound the 95% interval of `f`."""

    f: float
    precision: float
    recall: float
    low: float
    high: float


def score_corpus(pairs: Sequence[tuple[str, str]], seed: int) -> dict[str, Score]:
    """`pairs` are (hypothesis, reference)."""
    scores = (score_pair(*pair) for pair in pairs)
    # (pairs, measures, precision / recall / F)
    table = 100 * np.array([[score[measure] for measure in MEASURES] for score in scores])
    precision, recall, f = table.mean(axis=0).T
    low, high = bootstrap_interval(table[:, :, 2], seed)
    columns = zip(f, precision, recall, low, high, strict=True)
    return {measure: Score(*map(float, column)) for measure, column in zip(MEASURES, columns, strict=True)}


def bootstrap_interval(values: npt.NDArray[np.float64], seed: int) -> npt.NDArray[np.float64]:
    """The 2.5th and 97.5th percentiles of each column's mean, over resamples of the rows."""
    random = np.random.RandomState(seed)  # Unlike Generator's, its stream is the same in every numpy.
    means = [values[random.randint(len(values), size=len(values))].mean(axis=0) for _ in range(RESAMPLES)]
    return np.asarray(np.percentile(means, [2.5, 97.5], axis=0))


def signature(pairs: int, seed: int) -> str:
    return (
        f"rouge:1.5.5|stem:porter|L:files2rouge|Lsum:sentences|refs:1|pairs:{pairs}"
        f"|resamples:{RESAMPLES}|seed:{seed}|negsum:{__version__}"
    )
