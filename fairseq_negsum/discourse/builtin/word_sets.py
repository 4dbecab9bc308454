"""Sets of words as 256 bits each, so that thousands of pairs are compared at once. Now and then two words collide."""

import numpy as np
import numpy.typing as npt

from fairseq_negsum.discourse.analysis import Bools
from fairseq_negsum.text.plain_text import Ints

WordSets = npt.NDArray[np.uint64]


def word_sets(words: Ints, wanted: Bools, owners: Ints, count: int) -> WordSets:
    """For each of `count` owners, the set of its wanted words."""
    bits = np.zeros((count, 256), bool)
    bits[owners[wanted], words[wanted] % 251] = True
    return np.packbits(bits, axis=1).view(np.uint64)


def sizes(sets: WordSets) -> Ints:
    return np.asarray(np.bitwise_count(sets).sum(axis=1, dtype=np.int64))


def shared(sets: WordSets, first: Ints, second: Ints) -> Ints:
    """How many words each pair of owners has in common."""
    return np.asarray(sum(np.bitwise_count(part[first] & part[second]) for part in sets.T), np.int64)
