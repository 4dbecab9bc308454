"""Prints the --min-len-factor if it raises a model's ROUGE-1 on these records beyond chance, and else 0."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from fairseq_negsum import Summarizer, compare
from fairseq_negsum.metrics.tables import SIGNIFICANCE
from fairseq_negsum.readers.records import read_records


def helps(free: Sequence[str], forced: Sequence[str], references: Sequence[Sequence[str]]) -> bool:
    comparison = compare({"free": free, "forced": forced}, references)
    gain = comparison.systems["forced"]["rouge1"].f - comparison.systems["free"]["rouge1"].f
    p_value = comparison.p_values["forced"]["rouge1"]
    print(f"A least length changes the validation ROUGE-1 by {gain:+.2f} (p = {p_value:.3f})", file=sys.stderr)
    return gain > 0 and p_value < SIGNIFICANCE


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
    free, forced = (
        [own.summary for own in summarizer(records, min_len_factor=factor, lenpen=args.lenpen)]
        for factor in (0.0, args.factor)
    )
    print(args.factor if helps(free, forced, [[own.summary, *own.other_summaries] for own in records]) else 0.0)


if __name__ == "__main__":
    main()
