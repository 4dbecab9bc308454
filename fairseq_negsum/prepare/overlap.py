"""Keeps a source from standing in more than one split, which flatters the scores."""

import hashlib
import logging
from collections.abc import Container, Sequence

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.turns import Dialogue, source_text

logger = logging.getLogger(__name__)

IN_OTHER_SPLIT = "also in the validation or test split"


def source_key(text: str) -> int:
    """Equal for texts that differ only in case and white space."""
    return int.from_bytes(hashlib.blake2b("".join(text.lower().split()).encode(), digest_size=8).digest(), "big")


class Overlap:
    def __init__(self) -> None:
        self._train: list[int | None] = []
        self._others: dict[str, dict[int, str]] = {}

    def add(self, split: str, id_: str, text: str) -> None:
        key = source_key(text) if text.strip() else None
        if split == "train":
            self._train.append(key)
        elif key is not None:
            self._others.setdefault(split, {}).setdefault(key, id_)

    def settle(self, keep: bool) -> set[int]:
        """The positions that train is to lose. What stays in two splits gets a warning."""
        earlier: dict[str, Container[int | None]] = {"train": set(self._train)} if keep else {}
        for split, own in self._others.items():
            for other, keys in earlier.items():
                if ids := [id_ for key, id_ in own.items() if key in keys]:
                    logger.warning("%d sources of %s also stand in %s (first: id %s)", len(ids), split, other, ids[0])
            earlier[split] = own
        held_out = set().union(*self._others.values())
        left_out = set() if keep else {number for number, key in enumerate(self._train) if key in held_out}
        if len(left_out) == len(self._train):
            raise NegsumError(f"every source of train is {IN_OTHER_SPLIT}. Give other files, or add --keep-overlap")
        return left_out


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
