"""Chooses what the writer reads of a meeting."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.extractor_folder import read_extractor
from fairseq_negsum.inference.minutes.line_graph import line_graph
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.records import SECTIONS

Scores = npt.NDArray[np.floating]
"""One for each line."""
OVERVIEW = "overview"
_NEIGHBOURS = np.array([0.1, 0.2, 0.4, 0.2, 0.1])  # A line is understood only with what it answers, and its answer.


class Chooser:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        device, self._model = hardware.for_torch(), read_extractor(folder)
        self._model.network.to(device)
        self.max_words: int | None = self._model.decoding.get("max_words")

    def __call__(self, lines: Sequence[Line]) -> dict[str, Scores]:
        """How likely each line is to belong in the minutes, and in each section."""
        _, graph = line_graph(lines, self._model.spec)
        chances = self._model.logits(graph).sigmoid().cpu().numpy().T
        return dict(zip((OVERVIEW, *SECTIONS), chances, strict=True))


def best_lines(lines: Sequence[Line], worth: Scores, words: int) -> list[Line]:
    """In their order."""
    order = np.argsort(-np.convolve(worth, _NEIGHBOURS)[2:-2], kind="stable")
    taken = order[np.cumsum([lines[number].words for number in order]) <= words]
    return [lines[number] for number in sorted(taken)]
