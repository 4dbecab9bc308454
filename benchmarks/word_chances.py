"""Fits fairseq_negsum/extractor/word_chances.safetensors to the bundled extractor's scores of these articles.

usage: python benchmarks/word_chances.py CORPUS...
"""

import sys
from collections import Counter

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import nn

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.extractor.groups import running_text
from fairseq_negsum.extractor.selection import discounted
from fairseq_negsum.extractor.word_chances import WEIGHTS, features
from fairseq_negsum.inference import extractive
from fairseq_negsum.inference.bundles import BUNDLED
from fairseq_negsum.metrics.rouge import tokenize
from fairseq_negsum.readers.records import read_records
from fairseq_negsum.text.records import Record

COMMON_STEMS, HIDDEN, STEPS, BATCH = 1000, 32, 4000, 4096


def fit(articles: list[tuple[Record, extractive.Scored]]) -> dict[str, np.ndarray]:
    mentions, tables, labels = [], [], []
    for record, scored in articles:
        units, wanted = scored.units, Counter(tokenize(record.summary))
        words, prose = list(map(tokenize, units.texts(True))), frozenset().union(*running_text(units))
        own, table = features(units, words, discounted(units, scored.scores), prose)
        mentions += own
        tables.append(table)
        labels += [wanted[stem] >= use for stem, use in own]
    common = Counter(stem for stem, use in mentions if use == 1).most_common(COMMON_STEMS)
    numbers = {stem: number for number, (stem, _) in enumerate(common, 1)}
    stems = torch.tensor([numbers.get(stem, 0) for stem, _ in mentions])
    x, y = torch.tensor(np.concatenate(tables)).float(), torch.tensor(labels).float()
    mean, spread = x.mean(0), x.std(0) + 1e-3

    torch.manual_seed(1)
    hidden, output = nn.Linear(x.size(1), HIDDEN), nn.Linear(HIDDEN, 1)
    offsets = nn.Parameter(torch.zeros(len(common) + 1))
    optimizer = torch.optim.Adam([*hidden.parameters(), *output.parameters(), offsets], 0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for _ in range(STEPS):
        rows = torch.randint(len(x), (BATCH,))
        logits = output(hidden((x[rows] - mean) / spread).tanh())[:, 0] + offsets[stems[rows]]
        penalty = (4 * offsets.square().sum() + 5 * hidden.weight.square().sum()) / len(x)
        optimizer.zero_grad()
        (nn.functional.binary_cross_entropy_with_logits(logits, y[rows]) + penalty).backward()
        optimizer.step()
        schedule.step()

    weights = {
        "least": x.amin(0),
        "most": x.amax(0),
        "hidden": (hidden.weight / spread).T,
        "hidden_bias": hidden.bias - hidden.weight @ (mean / spread),
        "output": output.weight[0],
        "output_bias": output.bias + offsets[0],
        "offsets": offsets[1:] - offsets[0],
        "stems": torch.tensor(list(" ".join(numbers).encode()), dtype=torch.uint8),
    }
    return {name: own.detach().contiguous().numpy() for name, own in weights.items()}


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    extractor = extractive.load(str(BUNDLED), Hardware())
    records = [record for path in sys.argv[1:] for record in read_records(path)]
    save_file(fit([(record, extractor.score(record, "article")) for record in records]), WEIGHTS)
