"""Intervals and significance, by resampling the examples."""

import numpy as np

from fairseq_negsum.metrics.base import Table

RESAMPLES = 1000


def _resampled_means(values: Table, seed: int) -> Table:
    random = np.random.RandomState(seed)  # Unlike Generator's, its stream is the same in every numpy.
    size, columns = len(values), np.ascontiguousarray(values.T)
    return np.array([columns.take(random.randint(size, size=size), axis=-1).mean(axis=-1) for _ in range(RESAMPLES)])


def bootstrap_interval(values: Table, seed: int) -> Table:
    """The 2.5th and 97.5th percentiles of each column's mean."""
    return np.asarray(np.percentile(_resampled_means(values, seed), [2.5, 97.5], axis=0))


def paired_bootstrap(first: Table, second: Table, seed: int) -> Table:
    """For each column, the two-sided p-value of the hypothesis that the two means are equal."""
    differences = second - first
    observed = differences.mean(axis=0)
    as_large = np.abs(_resampled_means(differences, seed) - observed) >= np.abs(observed) - 1e-12
    return np.asarray((as_large.sum(axis=0) + 1) / (RESAMPLES + 1))


def fleiss_kappa(counts: Table) -> float | None:
    """From how many raters put each item in each category. None with one rater, or only one category in use."""
    raters = counts[0].sum()
    by_chance = ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
    if raters < 2 or by_chance == 1:
        return None
    agreement = (counts * (counts - 1)).sum(axis=1).mean() / (raters * (raters - 1))
    return float((agreement - by_chance) / (1 - by_chance))
