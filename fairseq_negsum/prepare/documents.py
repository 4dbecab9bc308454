"""`negsum prepare documents`."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.manifest import write_manifest
from fairseq_negsum.base.staging import staged_folder
from fairseq_negsum.base.workers import chunked, parallel_map
from fairseq_negsum.discourse.formats.index import AnnotationIndex
from fairseq_negsum.discourse.pipeline import Article, read_articles
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.plugin.data.document_folder import FORMAT_VERSION, KIND
from fairseq_negsum.prepare.annotation_store import BLOCK, AnnotationStore
from fairseq_negsum.prepare.document_blocks import build_block
from fairseq_negsum.prepare.document_splits import write_split
from fairseq_negsum.prepare.overlap import Overlap
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.records import require_summaries
from fairseq_negsum.text.records import Failure

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    """Read anew at each pass, so that memory does not grow with it."""

    paths: Mapping[str, list[str]]
    """The files of each split."""
    limits: Mapping[str, int | None]
    fields: Fields
    index: AnnotationIndex

    def articles(self, split: str) -> Iterator[Article]:
        items = (item for path in self.paths[split] for item in read_articles(path, self.fields, self.index, split))
        for item in islice(items, self.limits[split]):
            if isinstance(item, Failure):
                raise item.error
            yield item

    def blocks(self) -> Iterator[list[Article]]:
        return (block for split in self.paths for block in chunked(self.articles(split), BLOCK))


@dataclass(frozen=True)
class Survey:
    articles: Counter[str]
    summaries: Counter[str]
    left_out: set[int]
    """The positions in train of articles that stand in another split."""


def survey(corpus: Corpus, keep_overlap: bool) -> Survey:
    """A quick pass, so that a fault in the last file shows before hours of annotation."""
    found, overlap, matched, last_id = Survey(Counter(), Counter(), set()), Overlap(), 0, ""
    for split, paths in corpus.paths.items():
        for path in paths:
            if path == "-" or (Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir()):
                raise NegsumError(f"--{split} {path}: the corpus is read more than once, so it cannot be a pipe")
        for article in corpus.articles(split):
            found.articles[split] += 1
            found.summaries[split] += bool(article.record.summary)
            matched, last_id = matched + bool(article.entries), article.record.id
            overlap.add(split, article.record.id, article.record.text)
        if not found.articles[split]:
            raise NegsumError(f"{paths[0]}: there is no article in it")
        if not found.summaries[split] and (split != "test" or corpus.fields.summary):
            require_summaries(paths[0], corpus.fields, split)
            raise NegsumError(f"{paths[0]}: every summary in it is empty")
    found.left_out.update(overlap.settle(keep_overlap))
    corpus.index.require_any(matched, last_id)
    if corpus.index.paths and (missing := found.articles.total() - matched):
        logger.warning("%d articles have no annotation among --annotations, and get the built-in one", missing)
    return found


def annotate_shard(
    corpus: Corpus, found: Survey, store: AnnotationStore, shard: int, shards: int, workers: int
) -> None:
    mine = islice(corpus.blocks(), shard % shards, None, shards)
    sizes = [min(BLOCK, count - start) for count in found.articles.values() for start in range(0, count, BLOCK)]
    total = sum(sizes[shard % shards :: shards])
    with tqdm(total=total, desc=f"shard {shard}/{shards}", unit=" articles", delay=0.5) as progress:
        for count in parallel_map(store.fill, mine, workers):
            progress.update(count)


def unfinished_shards(corpus: Corpus, store: AnnotationStore, shards: int) -> list[int]:
    return sorted({number % shards for number, block in enumerate(corpus.blocks()) if not store.path(block).exists()})


def prepare_documents(
    corpus: Corpus, found: Survey, store: AnnotationStore, encoder: EncoderSpec, limit: int, out: Path, workers: int
) -> dict[str, Any]:
    """Returns the manifest's content."""
    with staged_folder(out, KIND) as folder:
        encoder.save(folder)
        manifest: dict[str, Any] = {
            "encoder": encoder.name,
            "annotators": store.fingerprint,
            "max_positions": limit,
            "splits": {},
        }
        work = partial(build_block, store, folder, encoder.fingerprint, limit)
        blocks = parallel_map(work, corpus.blocks(), workers)  # One pool of workers for all splits.
        for split in corpus.paths:
            count = found.articles[split]
            own = islice(blocks, -(-count // BLOCK))
            left_out = found.left_out if split == "train" else ()
            manifest["splits"][split] = write_split(folder, split, own, count, found.summaries[split] > 0, left_out)
        write_manifest(folder, KIND, FORMAT_VERSION, manifest)
    return manifest
