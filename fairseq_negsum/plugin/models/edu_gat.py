"""The architecture `edu_gat`: a Hugging Face encoder under the graph paper's extractor."""

from __future__ import annotations

from typing import Any

from fairseq.models import BaseFairseqModel, register_model

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.extractor.network import Network
from fairseq_negsum.extractor.settings import ExtractorSettings
from fairseq_negsum.extractor.text_encoder import TextEncoder
from fairseq_negsum.plugin.models.edu_gat_config import EduGatConfig

NAME = "edu_gat"


@register_model(NAME, dataclass=EduGatConfig)
class EduGatModel(Network, BaseFairseqModel):
    def __init__(self, encoder: TextEncoder, settings: ExtractorSettings, frozen: bool) -> None:
        super().__init__(encoder.requires_grad_(not frozen), settings)
        self.frozen = frozen
        self.train()

    @classmethod
    def build_model(cls, cfg: EduGatConfig, task: Any) -> EduGatModel:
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
            sections=cfg.sections,
            layer=str(cfg.graph_layer),
        )
        return cls(encoder, settings, cfg.freeze_encoder)

    def train(self, mode: bool = True) -> EduGatModel:
        super().train(mode)
        self.encoder.train(mode and not self.frozen)
        return self
