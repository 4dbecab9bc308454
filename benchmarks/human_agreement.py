"""How entailment and ROUGE correlate with the human consistency ratings of DialSummEval (Gao and Wan, 2022).

usage: python benchmarks/human_agreement.py dialsummeval.jsonl CACHE.json [DIALOGUES]

It goes on from CACHE.json after an interruption.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr, spearmanr

from fairseq_negsum import score
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.metrics.base import Examples
from fairseq_negsum.metrics.entailment import Entailment
from fairseq_negsum.text.chat_lines import chat_turns
from fairseq_negsum.text.turns import source_text

REFERENCE = "A"  # It is left out, since its ROUGE is 100.


def main(ratings: Path, cache: Path, count: int) -> None:
    dialogues: dict[str, dict[str, dict]] = {}
    for row in map(json.loads, ratings.read_text(encoding="utf-8").splitlines()):
        dialogues.setdefault(row["id"], {})[row["model_id"]] = row
    known = json.loads(cache.read_text()) if cache.exists() else {}
    metric, table = Entailment(None, Hardware().for_torch()), []
    for id_ in random.Random(0).sample(sorted(dialogues), count):
        rows = [row for _, row in sorted(dialogues[id_].items())]
        summaries, references = [row["summary"] for row in rows], [[dialogues[id_][REFERENCE]["summary"]]] * len(rows)
        if id_ not in known:
            sources = [source_text(chat_turns(rows[0]["dialogue"]))] * len(rows)
            known[id_] = metric.measure(summaries, Examples(references, sources))["entailment"].tolist()
            cache.write_text(json.dumps(known))
        columns = {"human": [np.mean([rating["consistency"] for rating in row["annotations"]]) for row in rows]}
        columns |= {"entailment": known[id_], **score(summaries, references).examples}
        table.append(list(columns.values()))

    values = np.array(table)  # (dialogues, measures, systems), with the reference first.
    print(f"{count} dialogues, {values.shape[2]} systems. Pearson (95% interval), Spearman, Pearson over systems")
    resamples = np.random.RandomState(0).randint(count, size=(1000, count))
    lines = [(name, number, 1) for number, name in enumerate(columns) if number] + [("entailment, reference too", 1, 0)]
    for name, number, first in lines:
        human, ours = values[:, 0, first:], values[:, number, first:]
        low, high = np.percentile([pearsonr(human[r].ravel(), ours[r].ravel())[0] for r in resamples], [2.5, 97.5])
        pooled = pearsonr(human.ravel(), ours.ravel())[0], spearmanr(human.ravel(), ours.ravel())[0]
        systems = pearsonr(human.mean(axis=0), ours.mean(axis=0))[0]
        print(f"{name:26} {pooled[0]:5.2f} ({low:.2f} to {high:.2f})  {pooled[1]:5.2f}  {systems:5.2f}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 25)
