"""Whether a line of minutes tells anything to someone who was not there. The writer is a poor judge of that."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from fairseq_negsum.checking.searching import Vectors, meanings

_EXAMPLES = Path(__file__).with_suffix(".txt")
_RIDGE, ENOUGH = 0.2, 0.35
_DAY, _FOR_A_DAY = re.compile(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"), 0.7  # Meanings make little of it.


def substances(texts: Sequence[str]) -> list[float]:
    """Near 1 for an English line that names a definite thing. Near -1 if it is vague, or about the meeting itself."""
    by_meaning = (meanings(texts) @ _direction()).tolist() if texts else []
    return [own + _FOR_A_DAY * bool(_DAY.search(text)) for own, text in zip(by_meaning, texts, strict=True)]


@cache
def _direction() -> Vectors:
    """A ridge regression from the examples' meanings to 1 and -1."""
    lines = [own for own in _EXAMPLES.read_text(encoding="utf-8").splitlines() if own[0] in "+-"]
    vectors, labels = meanings([own[2:] for own in lines]), [1 if own[0] == "+" else -1 for own in lines]
    return np.asarray(
        vectors.T @ np.linalg.solve(vectors @ vectors.T + _RIDGE * np.eye(len(lines)), labels), np.float32
    )
