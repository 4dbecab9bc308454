"""The architecture `edu_gat`: a Hugging Face encoder under the graph paper's extractor."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch
from fairseq.models import BaseFairseqModel, register_model
from torch import Tensor

from fairseq_negsum.errors import NegsumError
from fairseq_negsum.models.edu_gat_config import EduGatConfig

if TYPE_CHECKING:
    from fairseq_negsum.nn.extractor import Extractor
    from fairseq_negsum.nn.graph_batch import GraphBatch
    from fairseq_negsum.nn.text_encoder import TextEncoder

NAME = "edu_gat"


@register_model(NAME, dataclass=EduGatConfig)
class EduGatModel(BaseFairseqModel):
    def __init__(self, encoder: TextEncoder, extractor: Extractor, frozen: bool) -> None:
        super().__init__()
        self.encoder, self.extractor, self.frozen = encoder.requires_grad_(not frozen), extractor, frozen
        self.train()

    @classmethod
    def build_model(cls, cfg: EduGatConfig, task: Any) -> EduGatModel:
        # Here, so that the dialogue task does not wait for torch-geometric.
        from fairseq_negsum.nn.extractor import Extractor, ExtractorSettings

        if not hasattr(task, "build_encoder"):
            raise NegsumError(f"--arch {NAME} needs --task edu_extraction")
        encoder = task.build_encoder(cfg.encoder_window)
        features = str(cfg.node_features)
        settings = ExtractorSettings(
            heads=cfg.graph_heads,
            head_size=cfg.graph_head_size,
            iterations=0 if cfg.no_graph else cfg.graph_iterations,
            span_hidden=cfg.span_hidden_size,
            dropout=cfg.dropout,
            discourse_edges=not cfg.no_discourse_edges,
            coreference_edges=not cfg.no_coreference_edges,
            sentence_edges=not cfg.no_sentence_edges,
            sentences_as_units=str(cfg.units) == "sentences",
            node_features=features == "on" or (features == "auto" and (cfg.freeze_encoder or encoder.window < 1024)),
        )
        return cls(encoder, Extractor(encoder.width, settings), cfg.freeze_encoder)

    def train(self, mode: bool = True) -> EduGatModel:
        super().train(mode)
        self.encoder.train(mode and not self.frozen)
        return self

    def forward(
        self, src_tokens: Tensor, src_lengths: Tensor, graph: GraphBatch, states: Tensor | None = None
    ) -> Tensor:
        """One logit for each unit of the batch. `states` are the encoder's outputs, where they were cached."""
        tokens = src_tokens[torch.arange(src_tokens.size(1), device=src_tokens.device) < src_lengths[:, None]]
        if states is None:
            states = self.encoder(tokens, src_lengths.tolist(), graph["sentence_starts"])
        states = states.to(self.extractor.projection.weight.dtype)
        logits: Tensor = self.extractor(states, tokens, graph, len(src_lengths))
        return logits
