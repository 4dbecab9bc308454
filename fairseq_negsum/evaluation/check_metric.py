"""The mean, over a summary's sentences, of `negsum check`'s score."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from tqdm import tqdm

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.checking.checker import Checker
from fairseq_negsum.metrics.base import Examples, Table
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.writers.loading import Writers


class CheckMetric:
    def __init__(self, name: str | None, hardware: Hardware) -> None:
        checker = Checker(name, Writers(None, None, hardware))
        self._check = cache(lambda source, summary: checker(text_record(source, 0), summary))
        self.signature = f"check:{checker.name}|unit:sentence"

    def measure(self, hypotheses: Sequence[str], examples: Examples) -> dict[str, Table]:
        """An empty summary scores 0."""
        assert examples.sources is not None
        checks = tqdm(map(self._check, examples.sources, hypotheses), "check", len(hypotheses), leave=False, delay=2)
        return {"check": np.array([np.mean([own.score for own in check.sentences] or [0.0]) for check in checks])}
