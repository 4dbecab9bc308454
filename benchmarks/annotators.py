"""The built-in annotators' time as a share of spaCy's own, alternating the two on each article, on one thread.

usage: python benchmarks/annotators.py ARTICLES [COUNT]
"""

import sys
import time
from itertools import islice

import numpy as np

from fairseq_negsum.base.requirements import spacy_pipeline
from fairseq_negsum.discourse.analysis import analyse
from fairseq_negsum.discourse.annotator import Annotator
from fairseq_negsum.discourse.pipeline import BUNDLED_WEIGHTS
from fairseq_negsum.readers.records import read_records


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def main(path: str, count: int) -> None:
    nlp, annotator, times = spacy_pipeline(), Annotator(BUNDLED_WEIGHTS), []
    for record in islice(read_records(path, prefer="article"), count + 1):
        _, spacy = timed(nlp, record.text)
        tokens, analysis = timed(analyse, record.text)
        times.append((spacy, analysis, timed(annotator.complete, record.text, tokens)[1]))
    spacy, analysis, own = np.array(times[1:]).T  # The first article warms up.
    low, high = np.percentile(own / spacy, [10, 90])
    print(f"{len(spacy)} articles, on which spaCy's whole pipeline takes {spacy.mean():.3f} s each")
    print(f"the three annotators: {own.sum() / spacy.sum():.0%} of that ({low:.0%} to {high:.0%} for 8 articles in 10)")
    print(f"with the parts of spaCy that they need: {(analysis + own).sum() / spacy.sum():.0%}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 100)
