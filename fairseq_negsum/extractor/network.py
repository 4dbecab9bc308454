"""The extractor: sections 2.2 to 2.4 of the graph paper."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.extractor.graph_batch import GraphBatch
from fairseq_negsum.extractor.graph_layers import GraphAttention, SpanPooling
from fairseq_negsum.extractor.node_features import NodeFeatures
from fairseq_negsum.extractor.text_encoder import TextEncoder
from fairseq_negsum.text.records import SECTIONS


@dataclass(frozen=True)
class ExtractorSettings:
    """The defaults are the paper's."""

    heads: int = 8
    head_size: int = 64
    iterations: int = 3
    """0 is the baseline with no graph."""
    span_hidden: int = 128
    dropout: float = 0.1
    discourse_edges: bool = True
    coreference_edges: bool = True
    sentence_edges: bool = True
    sentences_as_units: bool = False
    node_features: bool = False
    sections: bool = False
    """For meetings: each unit also has a logit for each of `SECTIONS`."""

    def __post_init__(self) -> None:
        if min(self.heads, self.head_size, self.span_hidden) < 1 or self.iterations < 0 or not 0 <= self.dropout < 1:
            raise NegsumError(f"the extractor's sizes must be positive, and its dropout from 0 to under 1: {self}")
        if self.sections and self.sentences_as_units:
            raise NegsumError("--sections marks a meeting's lines, and so cannot go with --units sentences")


class Extractor(nn.Module):
    """The layers above the encoder. Only nodes that can reach a prediction are built, so all get a gradient."""

    def __init__(self, encoder_width: int, settings: ExtractorSettings) -> None:
        super().__init__()
        self.settings, width, has_graph = settings, settings.heads * settings.head_size, settings.iterations > 0
        joined = has_graph and settings.sentence_edges
        self._has_sentences, has_edus = joined or settings.sentences_as_units, joined or not settings.sentences_as_units
        has_entities = has_graph and has_edus and settings.coreference_edges
        self.edu_pooling = SpanPooling(encoder_width, settings.span_hidden) if has_edus else None
        self.entity_pooling = SpanPooling(encoder_width, settings.span_hidden) if has_entities else None
        self.projection = nn.Linear(encoder_width, width)
        self.features = NodeFeatures(width, settings.sections) if settings.node_features else None
        self.graph = GraphAttention(settings.heads, settings.head_size) if has_graph else None
        self.dropout = nn.Dropout(settings.dropout)
        self.prediction = nn.Linear(width, 1 + len(SECTIONS) * settings.sections)

    def forward(self, states: Tensor, tokens: Tensor, graph: GraphBatch, articles: int) -> Tensor:
        """The logit of equation 7 for each unit of the batch, from the encoder's (tokens, width)."""
        edus = sentences = entities = self.projection(states[:0])
        if self.edu_pooling is not None:
            edus = self._project(self.edu_pooling(states, graph["edu_tokens"], len(graph["edu_places"])))
            if self.features is not None:
                edus = edus + self.features(states, tokens, graph["edu_tokens"], graph["edu_places"], articles)
        if self._has_sentences:
            sentences = self._project(states.index_select(0, graph["sentence_start"]))
            if self.features is not None:
                places = graph["sentence_places"]
                sentences = sentences + self.features(states, tokens, graph["sentence_tokens"], places, articles)
        if self.entity_pooling is not None:
            entities = self._project(self.entity_pooling(states, graph["entity_tokens"], graph["entities"]))

        h = torch.cat([edus, sentences, entities])
        if self.graph is not None:
            edges = self._edges(graph, len(edus), len(edus) + len(sentences))
            for _ in range(self.settings.iterations):
                h = self.graph(h, edges)
        units = h[len(edus) : len(edus) + len(sentences)] if self.settings.sentences_as_units else h[: len(edus)]
        logits: Tensor = self.prediction(self.dropout(units)).squeeze(1)
        return logits

    def unit_counts(self, graph: GraphBatch, articles: int) -> list[int]:
        places = graph["sentence_places"] if self.settings.sentences_as_units else graph["edu_places"]
        return torch.bincount(places[:, 0], minlength=articles).tolist()

    def _project(self, nodes: Tensor) -> Tensor:
        projected: Tensor = self.projection(self.dropout(nodes))
        return projected

    def _edges(self, graph: GraphBatch, first_sentence: int, first_entity: int) -> Tensor:
        """Discourse edges run from dependent to head. The others run both ways."""
        has_edus, discourse = self.edu_pooling is not None, graph["discourse_edges"]
        edges = [discourse if has_edus and self.settings.discourse_edges else discourse[:, :0]]
        for wanted, pairs, first in (
            (self.settings.sentence_edges, graph["sentence_edges"], first_sentence),
            (self.settings.coreference_edges, graph["coreference_edges"], first_entity),
        ):
            if has_edus and wanted:
                outward = torch.stack([pairs[0], pairs[1] + first])
                edges += [outward, outward.flip(0)]
        return torch.cat(edges, dim=1)


class Network(nn.Module):
    """From tokens and their graph to the units' logits, in training and in use."""

    def __init__(self, encoder: TextEncoder, settings: ExtractorSettings) -> None:
        super().__init__()
        self.encoder, self.extractor = encoder, Extractor(encoder.width, settings)

    def forward(
        self, src_tokens: Tensor, src_lengths: Tensor, graph: GraphBatch, states: Tensor | None = None
    ) -> Tensor:
        """A logit for each unit of the batch, or a row with sections. `states` are the encoder's cached outputs."""
        tokens = src_tokens[torch.arange(src_tokens.size(1), device=src_tokens.device) < src_lengths[:, None]]
        if states is None:
            states = self.encoder(tokens, src_lengths.tolist(), graph["sentence_starts"])
        logits: Tensor = self.extractor(
            states.to(self.extractor.projection.weight.dtype), tokens, graph, len(src_lengths)
        )
        return logits
