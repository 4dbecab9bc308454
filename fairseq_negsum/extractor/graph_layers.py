"""Equations 1 to 6 of the graph paper, and two of torch-geometric's layers that can take the place of 4 to 6."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATv2Conv, HGTConv, MessagePassing
from torch_geometric.utils import scatter, softmax

Nodes = dict[str, Tensor]
EdgeKind = tuple[str, str, str]
Edges = dict[EdgeKind, Tensor]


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
        a = softmax(alpha.float(), node, num_nodes=nodes).to(h.dtype)
        pooled: Tensor = scatter(a * h, node, dim_size=nodes)
        return pooled


class _BlindToKinds(nn.Module):
    """A layer whose `forward` takes all nodes in one table, and all edges in another."""

    def iterated(self, nodes: Nodes, edges: Edges, times: int) -> Nodes:
        sizes, h = list(map(len, nodes.values())), torch.cat(list(nodes.values()))
        first = {name: sum(sizes[:number]) for number, name in enumerate(nodes)}
        moved = [own + own.new_tensor([[first[j]], [first[i]]]) for (j, _, i), own in edges.items()]
        pairs = torch.cat([h.new_zeros(2, 0, dtype=torch.long), *moved], dim=1)
        for _ in range(times):
            h = self(h, pairs)
        return dict(zip(nodes, h.split(sizes), strict=True))


class GraphAttention(MessagePassing, _BlindToKinds):
    """One update of each node i from the nodes j that have an edge to it, for each head:

        alpha_ij = LeakyReLU(W_a [W_q h_i ; W_k h_j])    (4)
        a_ij = softmax_j(alpha_ij)                       (5)
        h_i <- W_t (ELU(sum_j a_ij W_v h_j) + h_i)       (6)

    torch-geometric's `GATConv` is another function: it adds self-loops, and has no W_v or W_t of its own.
    """

    def __init__(self, heads: int, head_size: int) -> None:
        super().__init__(aggr="sum", node_dim=0)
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
        summed = self.propagate(edges, query=h @ query.T, key=h @ key.T, value=value)
        updated: Tensor = self.w_t(functional.elu(summed.flatten(1)) + h)
        return updated

    def message(self, query_i: Tensor, key_j: Tensor, value_j: Tensor, index: Tensor, size_i: int) -> Tensor:
        alpha = functional.leaky_relu(query_i + key_j, 0.2)
        a: Tensor = softmax(alpha.float(), index, num_nodes=size_i)
        return a.to(value_j.dtype).unsqueeze(2) * value_j

    def propagate(self, *args: Any, **kwargs: Any) -> Any:
        """Unless it is overridden, torch-geometric writes a copy to a temporary file in each process, and leaves it."""
        return super().propagate(*args, **kwargs)


class GATv2(_BlindToKinds):
    """Brody et al. (2022), with the residual of equation 6."""

    def __init__(self, heads: int, head_size: int) -> None:
        super().__init__()
        self.conv = GATv2Conv(heads * head_size, head_size, heads, add_self_loops=False)

    def forward(self, h: Tensor, edges: Tensor) -> Tensor:
        return functional.elu(self.conv(h, edges)) + h


class HGT(nn.Module):
    """Hu et al. (2020), which has weights for each kind of node and of edge."""

    def __init__(self, heads: int, head_size: int, nodes: list[str], edges: list[EdgeKind]) -> None:
        super().__init__()
        self.conv = HGTConv(heads * head_size, heads * head_size, (nodes, edges), heads)

    def iterated(self, nodes: Nodes, edges: Edges, times: int) -> Nodes:
        for _ in range(times):
            nodes = nodes | self.conv(nodes, edges)
        return nodes
