"""ROUGE of `negsum summarize` on a corpus. It goes on from SUMMARIES.jsonl after an interruption.

usage: python benchmarks/ready_models.py CORPUS SUMMARIES.jsonl [--model NAME] [--records FIRST:END] [--by FIELD]

Of several references, the mean over them is given beside `negsum score`'s pooled figure.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from fairseq_negsum import Summarizer, compare, score
from fairseq_negsum.readers.records import read_records
from fairseq_negsum.readers.rows import read_rows
from fairseq_negsum.text.records import lead


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("summaries", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--records", default=":")
    parser.add_argument("--by", help="a field, whose values are also scored apart")
    args = parser.parse_args()
    chosen = slice(*(int(n) if n else None for n in args.records.split(":")))
    records = list(read_records(args.corpus))[chosen]

    lines = args.summaries.read_text(encoding="utf-8").splitlines() if args.summaries.exists() else []
    known = {line["id"]: line["summary"] for line in map(json.loads, lines)}
    waiting = sorted((record for record in records if record.id not in known), key=lambda record: len(record.text))
    with args.summaries.open("a", encoding="utf-8", buffering=1) as file:
        for record, result in zip(waiting, Summarizer.load(args.model).stream(waiting), strict=True):
            known[record.id] = result.summary
            file.write(json.dumps({"id": record.id} | asdict(result)) + "\n")

    summaries = [known[record.id] for record in records]
    references = [[record.summary, *record.other_summaries] for record in records]
    print(compare({args.model or "no flags": summaries, "Lead-3": list(map(lead, records))}, references))
    if args.by:
        groups = [str(row.fields[args.by]) for row in read_rows(args.corpus, ())][chosen]
        for group in dict.fromkeys(groups):
            own = [pair for *pair, its in zip(summaries, references, groups, strict=True) if its == group]
            print(f"{group}, {len(own)} records", compare({"ours": [a for a, _ in own]}, [b for _, b in own]), sep="\n")
    pairs = [(summary, text) for summary, own in zip(summaries, references, strict=True) for text in own]
    weights = [1 / len(own) for own in references for _ in own]
    each = score(*zip(*pairs, strict=True)).examples
    print("mean over references:", *(f"{name} {np.average(own, weights=weights):.2f}" for name, own in each.items()))
    print(
        "words, ours and the references':",
        *(f"{np.mean([len(t.split()) for t in own]):.1f}" for own in zip(*pairs, strict=True)),
    )


if __name__ == "__main__":
    main()
