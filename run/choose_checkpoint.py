"""Prints the checkpoint whose summaries of these records have the highest sum of ROUGE-1 and `check`.

Longer training raises ROUGE, but can make more summaries wrong.
"""

import argparse
import sys
import tempfile
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path

from fairseq_negsum import Comparison, Summarizer, compare, register
from fairseq_negsum.readers.records import read_records
from fairseq_negsum.writers.options import Options

RECORDS, MEASURES = 30, ("rouge1", "check")


def best(comparison: Comparison) -> str:
    def total(name: str) -> float:
        return sum(own.f for measure, own in comparison.systems[name].measures.items() if measure in MEASURES)

    return max(comparison.systems, key=total)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records")
    parser.add_argument("metrics")
    parser.add_argument("checkpoints", nargs="+", type=Path)
    parser.add_argument("--fast", action="store_true")
    parser.add_argument("--revise", action="store_true")
    parser.add_argument("--lenpen", type=float)
    args = parser.parse_args()
    if len(args.checkpoints) == 1:
        return print(*args.checkpoints)
    records, systems = list(islice(read_records(args.records), RECORDS)), {}
    with redirect_stdout(sys.stderr), tempfile.TemporaryDirectory() as folder:  # fairseq logs to standard output.
        register()
        from fairseq_negsum.prepare.export import Request, export

        for path in args.checkpoints:
            print(f"Trying {path.name} on {len(records)} validation chats")
            model = Path(folder, "model")
            export(Request([path], Options(lenpen=args.lenpen), fast=args.fast, revise=args.revise), model)
            systems[path.name] = [own.summary for own in Summarizer.load(model, fast=args.fast)(records)]
        checking = {"check": "chat"} if "check" in args.metrics.split(",") else {}
        references, sources = [[own.summary, *own.other_summaries] for own in records], [own.text for own in records]
        print(
            comparison := compare(systems, references, sources=sources, metrics=["rouge", *checking], models=checking)
        )
    return print(next(path for path in args.checkpoints if path.name == best(comparison)))


if __name__ == "__main__":
    main()
