"""Extracts that need no model, from a prepared folder of documents."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from fairseq_negsum.extractor.units import Units
from fairseq_negsum.metrics.rouge import score_pair
from fairseq_negsum.plugin.data.document_folder import DocumentSplit

_TUNING_ARTICLES = 2000


def baseline(split: DocumentSplit, *, sentences: bool, count: int | None) -> Iterator[tuple[dict[str, str], str]]:
    """Each record with its first `count` units, or without `count` the oracle's."""
    for index in range(len(split)):
        record, graph = split.record(index), split.graph(index)
        units = Units.of(record["article"], graph, sentences)
        oracle = graph.oracle_sentences if sentences else graph.oracle_edus
        yield record, units.extract(oracle.tolist() if count is None else range(min(count, len(units.spans))))


def best_lead(split: DocumentSplit) -> int:
    """The number of leading EDUs, up to 12, with the best ROUGE-1."""

    def rouge1(count: int) -> float:
        leads = islice(baseline(split, sentences=False, count=count), _TUNING_ARTICLES)
        return float(np.mean([score_pair(lead, *split.references(n))["rouge1"].f for n, (_, lead) in enumerate(leads)]))

    return max(range(1, 13), key=rouge1)
