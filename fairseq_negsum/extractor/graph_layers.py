"""Equations 1 to 6 of the graph paper. In plain torch, since importing torch-geometric takes longer than a summary."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def softmax(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """(rows, columns), in float32, over the rows of each of `count` groups."""
    values, shape = values.float(), (count, values.size(1))
    largest = values.new_zeros(shape).scatter_reduce(
        0, groups[:, None].expand_as(values), values.detach(), "amax", include_self=False
    )
    raised = (values - largest.index_select(0, groups)).exp()
    return raised / values.new_zeros(shape).index_add(0, groups, raised).index_select(0, groups)


class SpanPooling(nn.Module):
    """A node's vector from its tokens' vectors h_j:

    alpha_j = v_2 ReLU(W_1 h_j + b_1)    (1)
    a_j = softmax_j(alpha_j)             (2)
    node = sum_j a_j h_j                 (3)
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.w_1 = nn.Linear(width, hidden)
        self.v_2 = nn.Linear(hidden, 1, bias=False)

    def forward(self, states: Tensor, members: Tensor, nodes: int) -> Tensor:
        """(tokens, width) and (2, members), a token and its node, to (nodes, width)."""
        h, node = states.index_select(0, members[0]), members[1]
        alpha = self.v_2(functional.relu(self.w_1(h)))
        a = softmax(alpha, node, nodes).to(h.dtype)
        return h.new_zeros(nodes, h.size(1)).index_add(0, node, a * h)


class GraphAttention(nn.Module):
    """One update of each node i from the nodes j that have an edge to it, for each head:

        alpha_ij = LeakyReLU(W_a [W_q h_i ; W_k h_j])    (4)
        a_ij = softmax_j(alpha_ij)                       (5)
        h_i <- W_t (ELU(sum_j a_ij W_v h_j) + h_i)       (6)

    torch-geometric's `GATConv` is another function: it adds self-loops, and has no W_v or W_t of its own.
    """

    def __init__(self, heads: int, head_size: int) -> None:
        super().__init__()
        self.heads, self.head_size, width = heads, head_size, heads * head_size
        self.w_q, self.w_k, self.w_v, self.w_t = (nn.Linear(width, width, bias=False) for _ in range(4))
        self.w_a = nn.Parameter(torch.empty(2, heads, head_size).normal_(std=head_size**-0.5))
        nn.init.eye_(self.w_t.weight)  # A random one would scramble and shrink the residual at each iteration.

    def forward(self, h: Tensor, edges: Tensor) -> Tensor:
        """(nodes, heads * head_size) to the same shape. `edges` is (2, edges), from j to i."""
        # W_a is applied to W_q and W_k first, which spares two of the four large products: (heads, width) each.
        query, key = (
            torch.einsum("hs,hsw->hw", w_a, linear.weight.view(self.heads, self.head_size, -1))
            for w_a, linear in zip(self.w_a, (self.w_q, self.w_k), strict=True)
        )
        value = self.w_v(h).view(len(h), self.heads, self.head_size)
        j, i = edges
        alpha = functional.leaky_relu((h @ query.T).index_select(0, i) + (h @ key.T).index_select(0, j), 0.2)
        a = softmax(alpha, i, len(h)).to(value.dtype)
        summed = torch.zeros_like(value).index_add(0, i, a.unsqueeze(2) * value.index_select(0, j))
        updated: Tensor = self.w_t(functional.elu(summed.flatten(1)) + h)
        return updated
