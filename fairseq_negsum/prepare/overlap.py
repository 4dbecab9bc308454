"""Keeps a source from standing in more than one split, which flatters the scores."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.turns import Dialogue, source_text

logger = logging.getLogger(__name__)


def source_key(text: str) -> int:
    """Equal for texts that differ only in case and white space."""
    return int.from_bytes(hashlib.blake2b("".join(text.lower().split()).encode(), digest_size=8).digest(), "big")


class Overlap:
    def __init__(self) -> None:
        self._first_split: dict[int, str] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], str] = {}

    def add(self, split: str, id_: str, text: str) -> None:
        if text.strip() and (other := self._first_split.setdefault(source_key(text), split)) != split:
            self._counts[split, other] += 1
            self._examples.setdefault((split, other), id_)

    def warn(self) -> None:
        for (split, other), count in self._counts.items():
            logger.warning(
                "%d sources of %s also stand in %s (first: id %s)", count, split, other, self._examples[split, other]
            )


def hold_out(dialogues: Sequence[Dialogue], names: Sequence[str], share: float, seed: int) -> dict[str, list[Dialogue]]:
    """Each of `names` gets `share` of the distinct dialogues, and `train` the rest. Duplicates stay together."""
    keys = [source_key(source_text(dialogue.turns)) for dialogue in dialogues]
    shuffled = sorted(set(keys), key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest())
    size = max(1, round(share * len(shuffled)))
    if size * len(names) >= len(shuffled):
        raise NegsumError(f"--hold-out {share}: {len(shuffled)} distinct dialogues would leave none to train on")
    split_of = {key: name for n, name in enumerate(names) for key in shuffled[n * size : (n + 1) * size]}
    splits: dict[str, list[Dialogue]] = {name: [] for name in ("train", *names)}
    for key, dialogue in zip(keys, dialogues, strict=True):
        splits[split_of.get(key, "train")].append(dialogue)
    return splits
