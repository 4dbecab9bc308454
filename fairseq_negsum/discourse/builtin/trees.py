"""The best dependency tree, from each EDU's probabilities of its candidate heads."""

import numpy as np

from fairseq_negsum.discourse.annotation import Heads
from fairseq_negsum.discourse.builtin.chooser import Floats
from fairseq_negsum.text.plain_text import Ints

_BLOCK = 256  # The search is cubic, so a longer document is parsed in blocks.


def best_tree(candidates: Ints, probabilities: Floats) -> Heads:
    """One root, and no crossing arcs, as in RST. The root of each later block depends on the one before."""
    heads: Heads = []
    root = None
    for edus in np.array_split(np.arange(len(candidates)), -(-len(candidates) // _BLOCK)):
        first, inside = len(heads), candidates[edus] - edus[0]
        scores = np.zeros((len(edus), len(edus)), np.float32)
        edu, place = np.nonzero((inside >= 0) & (inside < len(edus)))
        scores[edu, inside[edu, place]] = probabilities[edus][edu, place]
        block = _eisner(scores)
        heads += [root if head is None else first + head for head in block]
        root = first + block.index(None)
    return heads


def _eisner(scores: Floats) -> Heads:
    """Eisner's algorithm (1996). `scores[edu, head]` are added up, and the diagonal scores being the root.

    Over the span i to j, `left` is the best subtree whose head is j, and `right` that whose head is i.
    `left_arc` and `right_arc` are the same with an arc between i and j.
    """
    count = len(scores)
    left, right, left_arc, right_arc = np.zeros((4, count, count), np.float32)
    arc_split, left_split, right_split = np.zeros((3, count, count), np.int64)
    for width in range(1, count):
        i = np.arange(count - width)
        j = i + width
        start, end, split = i[:, None], j[:, None], i[:, None] + np.arange(width)
        totals = right[start, split] + left[split + 1, end]
        arc_split[i, j], best = i + totals.argmax(axis=1), totals.max(axis=1)
        left_arc[i, j], right_arc[i, j] = best + scores[i, j], best + scores[j, i]
        totals = left[start, split] + left_arc[split, end]
        left_split[i, j], left[i, j] = i + totals.argmax(axis=1), totals.max(axis=1)
        totals = right_arc[start, split + 1] + right[split + 1, end]
        right_split[i, j], right[i, j] = i + 1 + totals.argmax(axis=1), totals.max(axis=1)

    root = int((left[0] + right[:, -1] + scores.diagonal()).argmax())
    heads: Heads = [None] * count
    spans = [(root, 0), (root, count - 1)]  # A head, and the far end of its subtree on one side.
    while spans:
        head, far = spans.pop()
        if far != head:
            child = int(left_split[far, head] if far < head else right_split[head, far])
            heads[child] = head
            low, high = sorted((head, child))
            middle = int(arc_split[low, high])
            spans += [(child, far), (low, middle), (high, middle + 1)]
    return heads
