"""Measures of annotators, from 0 to 100, with counts summed over documents."""

from collections.abc import Collection, Hashable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

Entities = Sequence[Collection[Hashable]]


def f1(precision_hits: float, found: float, recall_hits: float, wanted: float) -> float:
    precision, recall = precision_hits / max(found, 1), recall_hits / max(wanted, 1)
    return 200 * precision * recall / (precision + recall) if precision + recall else 0.0


def coreference_scores(documents: Sequence[tuple[Entities, Entities]]) -> dict[str, float]:
    """MUC, B-cubed, CEAF-e and their mean, as Pradhan et al. (2014) define them, over (found, gold) pairs."""
    counts = np.zeros((3, 4))
    for found, gold in documents:
        common = np.array([[len(set(a) & set(b)) for b in gold] for a in found]).reshape(len(found), len(gold))
        sizes = [np.array([len(entity) for entity in side]) for side in (found, gold)]
        links = (common - 1).clip(0).sum()
        counts[0] += links, (sizes[0] - 1).sum(), links, (sizes[1] - 1).sum()
        squares = common**2
        counts[1] += (
            (squares.sum(1) / sizes[0]).sum(),
            sizes[0].sum(),
            (squares.sum(0) / sizes[1]).sum(),
            sizes[1].sum(),
        )
        similarity = 2 * common / (sizes[0][:, None] + sizes[1])
        best = similarity[linear_sum_assignment(similarity, maximize=True)].sum()
        counts[2] += best, len(found), best, len(gold)
    scores = dict(zip(("MUC", "B3", "CEAFe"), (f1(*row) for row in counts), strict=True))
    return scores | {"CoNLL": sum(scores.values()) / 3}
