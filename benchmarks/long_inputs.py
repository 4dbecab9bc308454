"""The ways to summarize a transcript beyond BART's limit, on QMSum's meetings.

usage: python benchmarks/long_inputs.py meetings.jsonl BART_MODEL
"""

import sys

from fairseq_negsum import Summarizer, compare
from fairseq_negsum.inference.options import LONG_INPUTS
from fairseq_negsum.readers.records import read_records


def main(path: str, model: str) -> None:
    records, bart = list(read_records(path)), Summarizer.load(model)
    texts = [record.text for record in records]
    results = {how: bart(texts, kind="dialogue", long_inputs=how) for how in reversed(LONG_INPUTS)}
    results["the extractor alone"] = Summarizer.load("extract")(texts, kind="dialogue")
    systems = {name: list(map(str, summaries)) for name, summaries in results.items()}
    references = [record.summary or "" for record in records]
    print(compare(systems, references))
    for name, summaries in (systems | {"reference": references}).items():
        print(f"\n{name}, {sum(len(text.split()) for text in summaries) // len(summaries)} words: {summaries[0][:500]}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
