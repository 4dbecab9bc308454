"""Fits the weights of fairseq_negsum/extractor/word_chances.py on a prepared folder's validation split.

usage: python benchmarks/word_chances.py DATA CHECKPOINT
"""

import sys
from collections import Counter

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit

import fairseq_negsum
from fairseq_negsum.extractor.units import Units
from fairseq_negsum.extractor.word_chances import features
from fairseq_negsum.metrics.rouge import tokenize


@torch.no_grad()
def scored(data: str, checkpoint: str) -> list[tuple[dict, Units, list[float]]]:
    fairseq_negsum.register()
    from fairseq.checkpoint_utils import load_model_ensemble_and_task

    (model,), _, task = load_model_ensemble_and_task([checkpoint], {"data": data})
    task.load_dataset("valid")
    dataset, found = task.dataset("valid"), []
    for number in range(len(dataset)):
        scores = model.eval()(**task._cached(model, dataset.collater([dataset[number]]))["net_input"]).sigmoid()
        record = dataset.split.record(number)
        found.append((record, Units.of(record["article"], dataset.split.graph(number)), scores.tolist()))
    return found


def fit(articles: list[tuple[dict, Units, list[float]]]) -> np.ndarray:
    tables, labels = [], []
    for record, units, scores in articles:
        words, wanted = list(map(tokenize, units.texts(True))), Counter(tokenize(record["summary"]))
        mentions, table = features(words, scores, units.places(), frozenset().union(*units.groups()))
        tables.append(table)
        labels += [wanted[word] >= use for word, use in mentions]
    x, y = np.concatenate(tables), np.array(labels)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = x @ weights
        return (np.logaddexp(0, logits) - y * logits).sum(), x.T @ (expit(logits) - y)

    return minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x.reshape(2, -1).round(2)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(*fit(scored(*sys.argv[1:])).tolist(), sep=",\n")
