"""Reads the folder that `negsum prepare documents` writes."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fairseq_negsum.extractor.encoder_spec import SPEC_FILE, TOKENIZER_FILE, EncoderSpec
from fairseq_negsum.extractor.graph import Graph
from fairseq_negsum.plugin.data.prepared_folder import PreparedFolder
from fairseq_negsum.text.plain_text import Ints

KIND = "documents"
FORMAT_VERSION = 1


class DocumentFolder(PreparedFolder):
    def __init__(self, path: str | Path | None) -> None:
        super().__init__(path, KIND, FORMAT_VERSION)

    @cached_property
    def encoder(self) -> EncoderSpec:
        return EncoderSpec.from_files({name: self.file(name).read_bytes() for name in (SPEC_FILE, TOKENIZER_FILE)})

    @cached_property
    def training_checksum(self) -> int:
        return self.checksum("train.tokens.bin", "train.graphs.bin")

    def split_checksum(self, split: str) -> int:
        return self.checksum(f"{split}.tokens.bin", f"{split}.graphs.bin", f"{split}.jsonl")


class DocumentSplit:
    """Memory-mapped, so that opening it costs next to nothing."""

    def __init__(self, folder: DocumentFolder, name: str) -> None:
        self.folder, self.name, self.labelled = folder.path, name, bool(folder.split(name)["labelled"])
        self._tokens, self._graphs = folder.binary(f"{name}.tokens"), folder.binary(f"{name}.graphs")
        self._records, self._offsets = folder.file(f"{name}.jsonl"), np.load(folder.file(f"{name}.offsets.npy"))
        self.sizes: Ints = np.array(self._tokens.sizes, np.int64)

    def __len__(self) -> int:
        return len(self.sizes)

    def graph(self, index: int) -> Graph:
        return Graph.unpack(self._tokens[index].numpy(), self._graphs[index].numpy())

    def record(self, index: int) -> dict[str, Any]:
        """Its `id`, `article` and `summary`, and a meeting's `sections`."""
        with self._records.open("rb") as file:
            file.seek(self._offsets[index])
            return dict(json.loads(file.readline()))

    def references(self, index: int) -> list[str]:
        record = self.record(index)
        return list(record.get("summaries") or [record["summary"]])
