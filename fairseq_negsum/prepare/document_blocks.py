"""From a block of articles to their graphs. This runs in the worker processes, which need no fairseq."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from fairseq_negsum.discourse.pipeline import Article
from fairseq_negsum.extractor.encoder_spec import SPEC_FILE, TOKENIZER_FILE, EncoderSpec
from fairseq_negsum.extractor.graph import Graph, build_graph
from fairseq_negsum.prepare.annotation_store import AnnotationStore
from fairseq_negsum.text.records import Record


@dataclass(frozen=True)
class Built:
    record: Record
    graph: Graph | str
    """Or why there is none."""
    truncated: bool
    from_store: bool
    sections: dict[str, list[int]] | None = None
    """For a meeting, the EDUs of each section that its corpus marks."""


def build_block(
    store: AnnotationStore, folder: Path, fingerprint: str, limit: int, block: Sequence[Article]
) -> list[Built]:
    annotations, from_store = store.annotations(block)
    built = []
    for article, annotation in zip(block, annotations, strict=True):
        record, truncated = article.record, False
        if isinstance(annotation, str) or not annotation.edus:
            graph: Graph | str = annotation if isinstance(annotation, str) else "empty article"
        else:
            graph = build_graph(record.text, annotation, _encoder(folder, fingerprint), limit)
            truncated = len(graph.edu_spans) < len(annotation.edus)
            fits = len(graph.edu_spans) > 0
            graph = graph.labelled(record.text, record.summary or "") if fits else "its first EDU is over the limit"
        built.append(Built(record, graph, truncated, from_store))
    return built


@lru_cache(maxsize=1)
def _encoder(folder: Path, fingerprint: str) -> EncoderSpec:
    """From the folder, since a tokenizer is too large to send to a worker with every block."""
    return EncoderSpec.from_files({name: (folder / name).read_bytes() for name in (SPEC_FILE, TOKENIZER_FILE)})
