"""How often an answer's evidence lies in the turns that people marked, and how often another meeting gives none.

usage: python benchmarks/questions.py qmsum/test.jsonl COUNT > ANSWERS.jsonl
"""

import json
import random
import sys
from pathlib import Path

from fairseq_negsum import read
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.answering import Answering
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.options import Options

path, count = Path(sys.argv[1]), int(sys.argv[2])
rows, records, draws = list(map(json.loads, path.read_bytes().splitlines())), read(path), random.Random(0)
queries = draws.sample([(n, query) for n, row in enumerate(rows) for query in row["queries"]], count)
others = [draws.choice([m for m in range(len(rows)) if m != n]) for n, _ in queries]
engine, found = Answering(Writers(None, None, Hardware()).large), []
for start in range(0, count, 4):
    own = list(zip(queries[start : start + 4], others[start : start + 4], strict=True))
    answers = engine.answers([(records[m], query["query"]) for (n, query), other in own for m in (n, other)], Options())
    for (n, query), other in own:
        here, elsewhere = next(answers), next(answers)
        turns = {turn for statement in here.statements for turn in statement.turns}
        within = sum(any(a <= turn <= b for a, b in query["spans"]) for turn in turns)
        found.append(
            {
                "query": query["query"],
                "answer": here.summary,
                "elsewhere": elsewhere.summary,
                "answered": bool(turns),
                "some within": within > 0,
                "most within": 2 * within > len(turns),
                "none elsewhere": not elsewhere.evidence,
                "same domain": rows[n]["domain"] == rows[other]["domain"],
            }
        )
        print(json.dumps(found[-1]), flush=True)
for name in ("answered", "some within", "most within", "none elsewhere"):
    print(f"{name}: {sum(row[name] for row in found)} of {count}", file=sys.stderr)
