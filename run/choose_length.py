"""Prints the --min-len-factor if it raises a model's ROUGE-1 on these records, and else 0."""

import argparse
import sys
from contextlib import redirect_stdout

from fairseq_negsum import Summarizer, score
from fairseq_negsum.readers.records import read_records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("records")
    parser.add_argument("factor", type=float)
    parser.add_argument("--fast", action="store_true")
    parser.add_argument("--lenpen", type=float)
    args = parser.parse_args()
    with redirect_stdout(sys.stderr):  # fairseq logs to standard output.
        summarizer, records = Summarizer.load(args.model, fast=args.fast), list(read_records(args.records))
    references, scores = [[record.summary, *record.other_summaries] for record in records], {}
    for factor in (0.0, args.factor):
        summaries = summarizer(records, min_len_factor=factor, lenpen=args.lenpen)
        scores[factor] = score([own.summary for own in summaries], references)["rouge1"].f
        print(f"Validation ROUGE-1 with --min-len-factor {factor:g}: {scores[factor]:.2f}", file=sys.stderr)
    print(max(scores, key=scores.__getitem__))


if __name__ == "__main__":
    main()
