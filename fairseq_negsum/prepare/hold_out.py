"""A seeded split of one corpus into three."""

import hashlib
from collections.abc import Sequence

from fairseq_negsum.corpus.dialogues import Dialogue
from fairseq_negsum.corpus.turns import source_text
from fairseq_negsum.errors import NegsumError
from fairseq_negsum.prepare.overlap import source_key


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
