"""usage: oracle ours|rouge-score ARTICLES, a list of [EDUs, summary]"""

import json
import sys
from pathlib import Path

from benchmarks.speed.sides.stopwatch import report
from fairseq_negsum.extractor.oracle import MOST_EDUS, oracle

if sys.argv[1] == "ours":
    search = oracle
else:
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rouge1", "rouge2"], use_stemmer=True)

    def search(units: list[str], reference: str, most: int) -> list[int]:
        def value(numbers: list[int]) -> float:
            return sum(s.fmeasure for s in scorer.score(reference, " ".join(units[n] for n in numbers)).values())

        chosen, best = [], 0.0
        while len(chosen) < min(most, len(units)):
            tried = [sorted([*chosen, number]) for number in range(len(units)) if number not in chosen]
            score, numbers = max(((value(numbers), numbers) for numbers in tried), key=lambda pair: pair[0])
            if score <= best:
                break
            chosen, best = numbers, score
        return chosen


articles = json.loads(Path(sys.argv[2]).read_bytes())
report(lambda: [search(edus, summary, MOST_EDUS) for edus, summary in articles])
