"""How likely each line of a meeting is to belong in its minutes, and in each section."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.extractor.graph_batch import batch_graphs
from fairseq_negsum.inference.extractor_folder import read_extractor
from fairseq_negsum.inference.minutes.line_graph import line_graph
from fairseq_negsum.inference.minutes.wording import bonus, is_outright
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.records import SECTIONS

Scores = npt.NDArray[np.floating]
"""One for each line."""
OVERVIEW = "overview"
SURE = 0.4


class Chooser:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        device, self._model = hardware.for_torch(), read_extractor(folder)
        self._model.network.to(device)
        self.max_words: int | None = self._model.decoding.get("max_words")

    def __call__(self, lines: Sequence[Line]) -> dict[str, Scores]:
        _, graph = line_graph(lines, self._model.spec)
        overview, *others = self._model.logits(graph, batch_graphs([graph])).cpu().T
        scores = {OVERVIEW: overview.sigmoid().numpy()}
        for name, logits in zip(SECTIONS, others, strict=True):
            raised = logits + logits.new_tensor([bonus(name, line.text) for line in lines])
            scores[name] = np.maximum(raised.sigmoid().numpy(), [SURE * is_outright(name, line.text) for line in lines])
        return scores
