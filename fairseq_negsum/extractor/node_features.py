"""What a frozen or windowed encoder cannot tell the graph: where a node stands, how long it is, and how central.

This is not in the paper, whose encoder sees the whole article and learns these itself.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.utils import scatter

_STEPS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 24, 28, 34, 40, 50, 60)
_SIMILARITIES = 4


class NodeFeatures(nn.Module):
    def __init__(self, width: int, is_meeting: bool) -> None:
        super().__init__()
        self._is_meeting = is_meeting
        self.linear = nn.Linear(4 * len(_STEPS) + _SIMILARITIES, width, bias=False)

    def forward(self, states: Tensor, tokens: Tensor, members: Tensor, places: Tensor, article: Tensor) -> Tensor:
        """(nodes, width). `members` are the edges from tokens to these nodes, and `article` is each node's."""
        with torch.no_grad():
            node = members[1]
            lengths = torch.bincount(node, minlength=len(places))
            if self._is_meeting:
                places = _from_both_ends(places, article)
            counts = torch.cat([places, lengths[:, None]], dim=1)
            # One input for each step that a count has reached, so that neighbouring counts are alike.
            reached = (counts[:, :, None] >= counts.new_tensor(_STEPS)).flatten(1)

            meaning = scatter(states.index_select(0, members[0]).float(), node, dim_size=len(places))
            words = _weighted_words(tokens[members[0]], node, article)
            is_lead = (places[:, :1] < 2).float()
            similarities = [
                functional.cosine_similarity(vectors, _of_its_article(vectors * weight, article))
                for vectors in (meaning, words)
                for weight in (1.0, is_lead)
            ]
            inputs = torch.cat([reached * 0.5, _standardized(torch.stack(similarities, 1), article)], dim=1)
        features: Tensor = self.linear(inputs.to(self.linear.weight.dtype))
        return features


def _from_both_ends(places: Tensor, article: Tensor) -> Tensor:
    """In a meeting, the share that has passed counts, and how near the end is, where tasks are given out."""
    passed, within, nodes = places[:, 1], places[:, 2], torch.bincount(article)[article]
    return torch.stack([passed * _STEPS[-1] // nodes, (nodes - passed) // 2, within], dim=1)


def _of_its_article(values: Tensor, article: Tensor, reduce: str = "sum") -> Tensor:
    reduced: Tensor = scatter(values, article, reduce=reduce)
    return reduced[article]


def _weighted_words(tokens: Tensor, node: Tensor, article: Tensor) -> Tensor:
    """Each node's subwords, hashed to 1,021 places. Those that many of the article's nodes have count less."""
    present = torch.zeros(len(article), 1021, device=tokens.device)
    present[node, tokens % 1021] = 1
    return present * torch.log((torch.bincount(article)[:, None] + 1) / (scatter(present, article) + 0.5))[article]


def _standardized(values: Tensor, article: Tensor) -> Tensor:
    centred = values - _of_its_article(values, article, "mean")
    return centred / (_of_its_article(centred**2, article, "mean") + 1e-3).sqrt()
