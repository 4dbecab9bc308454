"""Prints the --min-len-factor if it raises a model's ROUGE-1 on these records, and else 0.

usage: python run/choose_length.py MODEL RECORDS FACTOR [--fast]
"""

import sys
from contextlib import redirect_stdout

from fairseq_negsum import Summarizer, score
from fairseq_negsum.readers.records import read_records


def main(model: str, path: str, factor: str, *flags: str) -> None:
    with redirect_stdout(sys.stderr):  # fairseq logs to standard output.
        summarizer, records = Summarizer.load(model, fast="--fast" in flags), list(read_records(path))
    references = [[record.summary, *record.other_summaries] for record in records]
    scores = {
        own: score([summary.summary for summary in summarizer(records, min_len_factor=own)], references)["rouge1"].f
        for own in (0.0, float(factor))
    }
    for own, value in scores.items():
        print(f"Validation ROUGE-1 with --min-len-factor {own:g}: {value:.2f}", file=sys.stderr)
    print(max(scores, key=scores.__getitem__))


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
