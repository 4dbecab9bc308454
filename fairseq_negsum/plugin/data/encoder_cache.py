"""A frozen encoder's outputs on disk, in half precision, filled as articles are first met.

Each article has a fixed place in its split's file, and starts with a checksum of the encoder, its tokens and
its outputs. So a stale, damaged or half-written entry is noticed, and several processes can fill one file.
"""

import logging
import os
import shutil
import weakref
import zlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from fairseq_negsum.extractor.graph import Graph
from fairseq_negsum.extractor.text_encoder import TextEncoder
from fairseq_negsum.plugin.data.document_folder import DocumentSplit

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_CHECK = 8
_SPARE_BYTES = 2**31  # Left free for checkpoints.


class EncoderCache:
    def __init__(self, folder: Path, split: DocumentSplit, encoder: TextEncoder) -> None:
        self._split, self._encoder, self._path = split, encoder, folder / f"{split.name}.states"
        self._offsets = np.append(0, np.cumsum(_CHECK + 2 * encoder.width * split.sizes)).tolist()
        parameter = next(encoder.parameters())
        self._device = parameter.device
        self._salt = zlib.crc32(f"{FORMAT_VERSION} {encoder.fingerprint()} {encoder.window} {parameter.dtype}".encode())
        self._warned, self._writable, self._file = False, True, None
        try:
            folder.mkdir(split.folder.stat().st_mode | 0o700, parents=True, exist_ok=True)  # As private as the data.
            self._file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
            weakref.finalize(self, os.close, self._file)
            needed = self._offsets[-1] - 512 * os.fstat(self._file).st_blocks
            if needed > 0 and needed + min(needed, _SPARE_BYTES) > shutil.disk_usage(folder).free:
                raise OSError(f"it needs {needed / 1e9:.1f} GB more, and the disk has too little room")
            logger.info(
                "%s: caching the encoder's outputs in %s (%.2f GB)", split.name, self._path, self._offsets[-1] / 1e9
            )
        except OSError as error:
            self._stop_writing(error)

    def states(self, indices: list[int]) -> Tensor:
        """(tokens, width), for these articles one after another."""
        return torch.cat(list(map(self._article, indices))).to(self._device)

    def _article(self, index: int) -> Tensor:
        graph, (start, end) = self._split.graph(index), self._offsets[index : index + 2]
        entry = bytearray(end - start)
        if self._file is not None:
            os.preadv(self._file, [entry], start)
        states = torch.frombuffer(entry, dtype=torch.float16, offset=_CHECK).view(-1, self._encoder.width)
        if entry[:_CHECK] == self._check(graph, entry):
            return states
        if any(entry[:_CHECK]) and not self._warned:
            self._warned = True
            logger.warning("%s is stale (another encoder, window or data) or damaged, and is being renewed", self._path)
        with torch.no_grad():
            tokens, starts = (torch.from_numpy(x).to(self._device) for x in (graph.tokens, graph.sentence_starts))
            states.copy_(self._encoder(tokens, [len(tokens)], starts).clamp(-65504, 65504))
        entry[:_CHECK] = self._check(graph, entry)
        if self._file is not None and self._writable:
            try:
                os.pwrite(self._file, entry, start)
            except OSError as error:
                self._stop_writing(error)
        return states

    def _check(self, graph: Graph, entry: bytearray) -> bytes:
        inputs = zlib.crc32(graph.tokens.tobytes() + graph.sentence_starts.tobytes(), self._salt)
        return (inputs << 32 | zlib.crc32(memoryview(entry)[_CHECK:])).to_bytes(_CHECK, "little")

    def _stop_writing(self, error: OSError) -> None:
        self._writable = False
        logger.warning(
            "%s cannot be written (%s), so the encoder runs in every epoch. Choose another --encoder-cache",
            *(self._path, error.strerror or error),
        )
