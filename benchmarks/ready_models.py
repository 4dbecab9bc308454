"""ROUGE of `negsum summarize` on a corpus. It goes on from SUMMARIES.jsonl after an interruption.

usage: python benchmarks/ready_models.py CORPUS SUMMARIES.jsonl [--model NAME] [--records FIRST:END] [--by FIELD]
       [--writer NAME] [--equal-length]

Of several references, the mean over them is given beside `negsum score`'s pooled figure.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from fairseq_negsum import Summarizer, compare, score
from fairseq_negsum.readers.records import read_records
from fairseq_negsum.readers.rows import read_rows
from fairseq_negsum.text.plain_text import sentence_spans
from fairseq_negsum.text.records import lead
from fairseq_negsum.text.words import WORD


def as_long(text: str, summary: str, by_lexrank: bool) -> str:
    """The first or the best sentences, as many as come nearest to the summary's length."""
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    order = lexrank(sentences) if by_lexrank else range(len(sentences))
    totals = np.cumsum([len(sentences[number].split()) for number in order])
    return "\n".join(
        sentences[number] for number in sorted(order[: np.abs(totals - len(summary.split())).argmin() + 1])
    )


def lexrank(sentences: list[str]) -> list[int]:
    """sumy's, with its stemmer and stop words, over our sentences."""
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.nlp.stemmers import Stemmer
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    ranker, ratings = LexRankSummarizer(Stemmer("english")), {}
    ranker.stop_words = get_stop_words("english")
    words = SimpleNamespace(to_words=WORD.findall)
    document = ObjectDocumentModel([Paragraph([Sentence(own, words) for own in sentences])])
    ranker(document, lambda infos: [ratings.setdefault(info.order, info) for info in infos])
    return list(ratings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("summaries", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--writer")
    parser.add_argument("--records", default=":")
    parser.add_argument("--by", help="a field, whose values are also scored apart")
    parser.add_argument(
        "--equal-length", action="store_true", help="add the lead and LexRank at our length; needs sumy"
    )
    args = parser.parse_args()
    chosen = slice(*(int(n) if n else None for n in args.records.split(":")))
    records = list(read_records(args.corpus))[chosen]

    lines = args.summaries.read_text(encoding="utf-8").splitlines() if args.summaries.exists() else []
    known = {line["id"]: line["summary"] for line in map(json.loads, lines)}
    waiting = sorted((record for record in records if record.id not in known), key=lambda record: len(record.text))
    with args.summaries.open("a", encoding="utf-8", buffering=1) as file:
        for record, result in zip(
            waiting, Summarizer.load(args.model, writer=args.writer).stream(waiting), strict=True
        ):
            known[record.id] = result.summary
            file.write(json.dumps({"id": record.id} | asdict(result)) + "\n")

    summaries = [known[record.id] for record in records]
    references = [[record.summary, *record.other_summaries] for record in records]
    systems = {args.model or "no flags": summaries, "Lead-3": list(map(lead, records))}
    for name, ranked in (("the lead, as long", False), ("LexRank, as long", True))[: 2 * args.equal_length]:
        systems[name] = [as_long(record.text, own, ranked) for record, own in zip(records, summaries, strict=True)]
    print(compare(systems, references))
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
