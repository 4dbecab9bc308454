"""How likely each line of a meeting is to belong in its minutes, and in each section."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.extractor.graph_batch import batch_graphs
from fairseq_negsum.inference.extractor_folder import read_extractor
from fairseq_negsum.inference.lines import Line
from fairseq_negsum.inference.minutes.line_graph import line_graph
from fairseq_negsum.inference.minutes.wording import bonus
from fairseq_negsum.text.records import SECTIONS

Scores = npt.NDArray[np.float32]
"""One for each line."""
OVERVIEW = "overview"


class Chooser:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        device, self._model = hardware.for_torch(), read_extractor(folder)
        self._model.network.to(device)
        self.max_words: int | None = self._model.decoding.get("max_words")

    def __call__(self, lines: Sequence[Line]) -> dict[str, Scores]:
        _, graph = line_graph(lines, self._model.spec)
        logits = self._model.logits(graph, batch_graphs([graph])).cpu().clone()
        logits[:, 1:] += logits.new_tensor([[bonus(name, line.text) for name in SECTIONS] for line in lines])
        return dict(zip((OVERVIEW, *SECTIONS), logits.sigmoid().numpy().T, strict=True))
