"""The extractor's layers above its encoder: sections 2.2 to 2.4 of the graph paper."""

from torch import Tensor, nn
from torch_geometric.data import Batch

from fairseq_negsum.extractor.graph_layers import HGT, GATv2, GraphAttention, SpanPooling
from fairseq_negsum.extractor.node_features import NodeFeatures
from fairseq_negsum.extractor.settings import ExtractorSettings
from fairseq_negsum.text.records import SECTIONS


class Extractor(nn.Module):
    def __init__(self, encoder_width: int, settings: ExtractorSettings) -> None:
        super().__init__()
        self.settings, width, kinds = settings, settings.heads * settings.head_size, settings.node_kinds
        self.edu_pooling = SpanPooling(encoder_width, settings.span_hidden) if "edu" in kinds else None
        self.entity_pooling = SpanPooling(encoder_width, settings.span_hidden) if "entity" in kinds else None
        self.projection = nn.Linear(encoder_width, width)
        self.features = NodeFeatures(width, settings.sections) if settings.node_features else None
        self.graph = _layer(settings) if settings.iterations else None
        self.dropout = nn.Dropout(settings.dropout)
        self.prediction = nn.Linear(width, 1 + len(SECTIONS) * settings.sections)

    def forward(self, states: Tensor, tokens: Tensor, graph: Batch) -> Tensor:
        """The logit of equation 7 for each unit of the batch, from the encoder's (tokens, width)."""
        settings = self.settings
        nodes = {kind: self._nodes(kind, states, tokens, graph) for kind in settings.node_kinds}
        if self.graph is not None:
            edges = {
                kind: graph[kind].edge_index if kind[0] == "edu" else graph[kind[::-1]].edge_index.flip(0)
                for kind in settings.edge_kinds
            }
            nodes = self.graph.iterated(nodes, edges, settings.iterations)
        logits: Tensor = self.prediction(self.dropout(nodes[settings.unit])).squeeze(1)
        return logits

    def unit_counts(self, graph: Batch) -> list[int]:
        return list(graph[self.settings.unit].ptr.diff().tolist())

    def _nodes(self, kind: str, states: Tensor, tokens: Tensor, graph: Batch) -> Tensor:
        members = graph["token", "in", kind].edge_index
        if kind == "sentence":
            pooled = states.index_select(0, graph["token", "starts", kind].edge_index[0])
        else:
            pooled = self.get_submodule(f"{kind}_pooling")(states, members, graph[kind].num_nodes)
        nodes: Tensor = self.projection(self.dropout(pooled))
        if self.features is not None and kind != "entity":
            nodes = nodes + self.features(states, tokens, members, graph[kind].places, graph[kind].batch)
        return nodes


def _layer(settings: ExtractorSettings) -> GraphAttention | GATv2 | HGT:
    if settings.layer == "hgt":
        return HGT(settings.heads, settings.head_size, settings.node_kinds, settings.edge_kinds)
    return (GATv2 if settings.layer == "gatv2" else GraphAttention)(settings.heads, settings.head_size)
