"""Intervals and significance, by resampling the examples. Where a system has several runs, their spread counts too."""

import numpy as np

from fairseq_negsum.metrics.base import Table

RESAMPLES = 1000
_FEW = 30


def _resampled_means(values: Table, seed: int) -> Table:
    random = np.random.RandomState(seed)  # Unlike Generator's, its stream is the same in every numpy.
    size, columns = len(values), np.ascontiguousarray(values.T)
    return np.array([columns.take(random.randint(size, size=size), axis=-1).mean(axis=-1) for _ in range(RESAMPLES)])


def bootstrap_interval(values: Table, seed: int) -> Table:
    """The 2.5th and 97.5th percentiles of each column's mean."""
    return np.asarray(np.percentile(_resampled_means(values, seed), [2.5, 97.5], axis=0))


def paired_bootstrap(first: Table, second: Table, seed: int) -> Table:
    """For each column, the two-sided p-value of the hypothesis that the two means are equal.

    Where the two differ on only a few examples, the bootstrap is too sure of itself: on one, it is always certain.
    There, the p-value is at least that of a test that flips the differences' signs.
    """
    differences = second - first
    observed = differences.mean(axis=0)
    as_large = np.abs(_resampled_means(differences, seed) - observed) >= np.abs(observed) - 1e-12
    p_values = (as_large.sum(axis=0) + 1) / (RESAMPLES + 1)
    differing = (column[np.abs(column) > 1e-12] for column in differences.reshape(len(first), -1).T)
    least = [_sign_flip_test(own, seed) if len(own) < _FEW else 0.0 for own in differing]
    return np.asarray(np.maximum(p_values, np.reshape(least, p_values.shape)))


def widened(mean: Table, interval: Table, runs: Table) -> Table:
    """Each side and the half-width of Student's interval over the (runs, measures) add as squares."""
    if len(runs) == 1:
        return interval
    from scipy.special import stdtrit

    across_runs = stdtrit(len(runs) - 1, 0.975) ** 2 * runs.var(axis=0, ddof=1) / len(runs)
    return np.asarray(mean + np.array([[-1], [1]]) * np.sqrt((interval - mean) ** 2 + across_runs))


def paired_test(first: Table, second: Table, first_runs: Table, second_runs: Table, seed: int) -> Table:
    """`paired_bootstrap`, or where it is larger Welch's test, over the variance of the examples and of the runs.

    A bootstrap over three runs would be far too sure of itself.
    """
    p_values = paired_bootstrap(first, second, seed)
    if len(first_runs) == len(second_runs) == 1:
        return p_values
    from scipy.special import stdtr

    samples = [own for own in (second - first, first_runs, second_runs) if len(own) > 1]
    variances = [own.var(axis=0, ddof=1) / len(own) + 1e-24 for own in samples]
    freedom = sum(variances) ** 2 / sum(v**2 / (len(own) - 1) for v, own in zip(variances, samples, strict=True))
    distance = np.abs((second - first).mean(axis=0)) / np.sqrt(sum(variances))
    return np.asarray(np.maximum(p_values, 2 * stdtr(freedom, -distance)))


def _sign_flip_test(differences: Table, seed: int) -> float:
    """Over all ways to flip them, or a sample of the ways where there are more than `RESAMPLES`."""
    ways = 2 ** len(differences)
    numbers = (
        np.arange(ways)
        if ways <= RESAMPLES
        else np.append(0, np.random.RandomState(seed).randint(ways, size=RESAMPLES))
    )
    signs = 1 - 2 * (numbers[:, None] >> np.arange(len(differences)) & 1)
    return float(np.mean(np.abs(signs @ differences) >= abs(differences.sum()) - 1e-12))


def fleiss_kappa(counts: Table) -> float | None:
    """From how many raters put each item in each category. None with one rater, or only one category in use."""
    raters = counts[0].sum()
    by_chance = ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
    if raters < 2 or by_chance == 1:
        return None
    agreement = (counts * (counts - 1)).sum(axis=1).mean() / (raters * (raters - 1))
    return float((agreement - by_chance) / (1 - by_chance))
