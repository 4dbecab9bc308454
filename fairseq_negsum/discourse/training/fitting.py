"""Trains one chooser."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel

from fairseq_negsum.discourse.builtin.chooser import Chooser
from fairseq_negsum.discourse.training.examples import Example


@dataclass(frozen=True)
class Settings:
    epochs: int
    dropout: float
    least_documents: int
    """A feature's value must occur in this many documents."""
    rate: float
    weight_decay: float
    members: int
    width: int = 64


def fit(examples: Sequence[Example], settings: Settings, seed: int) -> Chooser:
    """One document an update, on the summed probability of each choice's right candidates.

    The result is the mean of the weights over the second half of training.
    """
    torch.manual_seed(seed)
    examples = [example for example in examples if example[1].any()]
    keys, documents = np.unique(np.concatenate([np.unique(p.keys()) for p, _ in examples]), return_counts=True)
    known, first = keys[documents >= min(settings.least_documents, len(examples))], examples[0][0]
    chooser = Chooser(len(known), first.vectors.shape[1], len(first.pair_features), settings.width)
    chooser.known_keys.copy_(torch.from_numpy(known))
    chooser.dropout = settings.dropout
    batches = [(chooser.inputs(problem), torch.from_numpy(right)) for problem, right in examples]
    optimizer = torch.optim.AdamW(chooser.parameters(), settings.rate, weight_decay=settings.weight_decay, fused=True)
    average, order = AveragedModel(chooser), random.Random(seed)
    for epoch in range(settings.epochs):
        order.shuffle(batches)
        for step, (inputs, right) in enumerate(batches):
            answerable = right.any(dim=1)
            log_probs = chooser(inputs).masked_fill(~right, -torch.inf)[answerable]
            optimizer.zero_grad()
            (-log_probs.logsumexp(dim=1).mean()).backward()
            optimizer.step()
            if epoch >= settings.epochs // 2 and step % 8 == 0:
                average.update_parameters(chooser)
    return Chooser.from_weights(average.module.state_dict())
