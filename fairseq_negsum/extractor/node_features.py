"""What a frozen or windowed encoder cannot tell the graph: where a node stands, how long it is, and how central.

This is not in the paper, whose encoder sees the whole article and learns these itself.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

_STEPS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 24, 28, 34, 40, 50, 60)
_SIMILARITIES = 4


class NodeFeatures(nn.Module):
    def __init__(self, width: int, is_meeting: bool) -> None:
        super().__init__()
        self._is_meeting = is_meeting
        self.linear = nn.Linear(4 * len(_STEPS) + _SIMILARITIES, width, bias=False)

    def forward(self, states: Tensor, tokens: Tensor, members: Tensor, places: Tensor, articles: int) -> Tensor:
        """(nodes, width). `members` and `places` are as in `GraphBatch`."""
        with torch.no_grad():
            article, node = places[:, 0], members[1]
            lengths = torch.bincount(node, minlength=len(places))
            if self._is_meeting:
                places = _from_both_ends(places, articles)
            counts = torch.cat([places[:, 1:], lengths[:, None]], dim=1)
            # One input for each step that a count has reached, so that neighbouring counts are alike.
            reached = (counts[:, :, None] >= counts.new_tensor(_STEPS)).flatten(1)

            meaning = _sum(states.index_select(0, members[0]).float(), node, len(places))
            words = _weighted_words(tokens[members[0]], node, article, articles)
            is_lead = (places[:, 1:2] < 2).float()
            similarities = [
                functional.cosine_similarity(vectors, _sum(vectors * weight, article, articles)[article])
                for vectors in (meaning, words)
                for weight in (1.0, is_lead)
            ]
            inputs = torch.cat([reached * 0.5, _standardized(torch.stack(similarities, 1), article, articles)], dim=1)
        features: Tensor = self.linear(inputs.to(self.linear.weight.dtype))
        return features


def _from_both_ends(places: Tensor, articles: int) -> Tensor:
    """In a meeting, the share that has passed counts, and how near the end is, where tasks are given out."""
    article, passed, within = places[:, 0], places[:, 2], places[:, 3]
    nodes = torch.bincount(article, minlength=articles)[article]
    return torch.stack([article, passed * _STEPS[-1] // nodes, (nodes - passed) // 2, within], dim=1)


def _sum(values: Tensor, groups: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, values.size(1)).index_add(0, groups, values)


def _weighted_words(tokens: Tensor, node: Tensor, article: Tensor, articles: int) -> Tensor:
    """Each node's subwords, hashed to 1,021 places. Those that many of the article's nodes have count less."""
    present = torch.zeros(len(article), 1021, device=tokens.device)
    present[node, tokens % 1021] = 1
    nodes = torch.bincount(article, minlength=articles)[:, None]
    return present * torch.log((nodes + 1) / (_sum(present, article, articles) + 0.5))[article]


def _standardized(values: Tensor, article: Tensor, articles: int) -> Tensor:
    nodes = torch.bincount(article, minlength=articles)[article, None]
    centred = values - _sum(values, article, articles)[article] / nodes
    return centred / (_sum(centred**2, article, articles)[article] / nodes + 1e-3).sqrt()
