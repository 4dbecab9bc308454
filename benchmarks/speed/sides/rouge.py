"""usage: rouge ours|rouge-score PAIRS. Both give ROUGE-1, -2, -L and -Lsum, and ours its intervals too."""

import json
import sys
from pathlib import Path

from benchmarks.speed.sides.stopwatch import report

hypotheses, references = json.loads(Path(sys.argv[2]).read_bytes())
if sys.argv[1] == "ours":
    from fairseq_negsum import score

    report(lambda: dict(score(hypotheses, references).examples))
else:
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], use_stemmer=True)
    report(lambda: len(list(map(scorer.score, references, hypotheses))))
