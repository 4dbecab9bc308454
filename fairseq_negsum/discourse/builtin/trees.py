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
    `left_arc` and `right_arc` are the same with an arc between i and j. Each is kept by the span's width and
    its start or its end, so that all spans of one width are a slice.
    """
    count = len(scores)
    left_from, left_to, right_from, right_to, left_arc_to, right_arc_from = np.zeros((6, count, count), np.float32)

    # Each gives the totals of all ways to split these spans, from the leftmost.
    def arcs(width: int, i: int | slice, j: int | slice) -> Floats:
        return right_from[:width, i] + left_to[width - 1 :: -1, j]

    def lefts(width: int, i: int | slice, j: int | slice) -> Floats:
        return left_from[:width, i] + left_arc_to[width:0:-1, j]

    def rights(width: int, i: int | slice, j: int | slice) -> Floats:
        return right_arc_from[1 : width + 1, i] + right_to[width - 1 :: -1, j]

    for width in range(1, count):
        i, j = slice(count - width), slice(width, count)
        best = arcs(width, i, j).max(axis=0)
        left_arc_to[width, j], right_arc_from[width, i] = best + scores.diagonal(width), best + scores.diagonal(-width)
        left_from[width, i] = left_to[width, j] = lefts(width, i, j).max(axis=0)
        right_from[width, i] = right_to[width, j] = rights(width, i, j).max(axis=0)

    root = int((left_from[:, 0] + right_to[::-1, -1] + scores.diagonal()).argmax())
    heads: Heads = [None] * count
    spans = [(root, 0), (root, count - 1)]  # A head, and the far end of its subtree on one side.
    while spans:
        head, far = spans.pop()
        if far != head:
            if far < head:
                child = far + int(lefts(head - far, far, head).argmax())
            else:
                child = head + 1 + int(rights(far - head, head, far).argmax())
            heads[child] = head
            low, high = sorted((head, child))
            middle = low + int(arcs(high - low, low, high).argmax())
            spans += [(child, far), (low, middle), (high, middle + 1)]
    return heads
