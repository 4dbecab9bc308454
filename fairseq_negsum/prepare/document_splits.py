"""Writes one split of a document folder: its records, tokens and graphs."""

import json
import logging
from collections import Counter
from collections.abc import Container, Iterable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data.indexed_dataset import MMapIndexedDatasetBuilder
from tqdm import tqdm

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.prepare.document_blocks import Built
from fairseq_negsum.prepare.overlap import IN_OTHER_SPLIT
from fairseq_negsum.readers.references import summary_fields

logger = logging.getLogger(__name__)


def write_split(
    folder: Path, split: str, blocks: Iterable[list[Built]], total: int, labelled: bool, left_out: Container[int]
) -> dict[str, Any]:
    """Returns the split's entry in the manifest."""
    columns = {name: folder / f"{split}.{name}" for name in ("tokens", "graphs")}
    builders = {name: MMapIndexedDatasetBuilder(f"{path}.bin", np.int32) for name, path in columns.items()}
    counts: Counter[str] = Counter()
    skipped: dict[str, list[str]] = {}
    offsets, reused, positions = [0], 0, count()
    with (
        (folder / f"{split}.jsonl").open("wb") as records,
        tqdm(total=total, desc=split, unit=" articles", delay=0.5, smoothing=0.05) as progress,
    ):
        for block in blocks:
            for built in block:
                record, graph = built.record, IN_OTHER_SPLIT if next(positions) in left_out else built.graph
                reused += built.from_store
                if isinstance(graph, str) or (labelled and not record.summary):
                    skipped.setdefault(graph if isinstance(graph, str) else "empty summary", []).append(record.id)
                    continue
                line = {
                    "id": record.id,
                    "article": record.text,
                    **summary_fields(record.summary or "", record.other_summaries),
                    **({} if built.sections is None else {"sections": built.sections}),
                }
                offsets.append(offsets[-1] + records.write(json.dumps(line, ensure_ascii=False).encode() + b"\n"))
                builders["tokens"].add_item(torch.from_numpy(graph.tokens))
                builders["graphs"].add_item(torch.from_numpy(graph.packed()))
                counts.update(examples=1, truncated=int(built.truncated), entities=graph.entities)
                counts.update(sentences=len(graph.sentence_spans), edus=len(graph.edu_spans))
            progress.update(len(block))
    if counts["examples"] + sum(map(len, skipped.values())) != total:
        raise NegsumError(f"the {split} split changed while it was being read. Run the command again")
    if not counts["examples"]:
        raise NegsumError(f"every article of the {split} split was skipped: {'; '.join(list(skipped)[:3])}")
    for name, builder in builders.items():
        builder.finalize(f"{columns[name]}.idx")
    np.save(folder / f"{split}.offsets.npy", np.array(offsets, np.int64))
    if reused:
        logger.info("%s: %d of %d articles were annotated already", split, reused, total)
    return {**counts, "labelled": labelled, "skipped": skipped}
