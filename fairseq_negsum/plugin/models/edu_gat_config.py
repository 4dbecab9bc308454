"""The flags of `edu_gat`. fairseq reads the annotations at run time, so they cannot be postponed here."""

from dataclasses import dataclass, field
from typing import Any, Optional

from fairseq.dataclass import ChoiceEnum, FairseqDataclass

from fairseq_negsum.extractor.settings import LAYERS

Layer: Any = ChoiceEnum(list(LAYERS))
Units: Any = ChoiceEnum(["edus", "sentences"])
Switch: Any = ChoiceEnum(["auto", "on", "off"])


@dataclass
class EduGatConfig(FairseqDataclass):
    graph_layer: Layer = field(default="paper", metadata={"help": "the paper's, or one of torch-geometric's"})
    graph_heads: int = field(default=8, metadata={"help": "attention heads of the graph layer"})
    graph_head_size: int = field(default=64, metadata={"help": "width of each head"})
    graph_iterations: int = field(default=3, metadata={"help": "how often the one graph layer is applied"})
    span_hidden_size: int = field(default=128, metadata={"help": "hidden size of the EDU and entity pooling"})
    dropout: float = field(default=0.1, metadata={"help": "on the nodes, before and after the graph"})

    no_discourse_edges: bool = field(default=False, metadata={"help": "the paper's ablation -discourse"})
    no_coreference_edges: bool = field(default=False, metadata={"help": "the paper's ablation -coref"})
    no_sentence_edges: bool = field(default=False, metadata={"help": "the paper's ablation -sent"})
    no_graph: bool = field(default=False, metadata={"help": "predict from the pooled vectors, as BertSum does"})
    units: Units = field(default="edus", metadata={"help": "what is scored and extracted"})
    sections: bool = field(
        default=False, metadata={"help": "for `prepare meetings`: also find decisions, actions and problems"}
    )

    freeze_encoder: bool = field(
        default=False, metadata={"help": "train only the graph's layers, and cache the encoder's outputs"}
    )
    encoder_window: Optional[int] = field(  # noqa: UP045
        default=None, metadata={"help": "tokens that the encoder reads at once (default: all its positions)"}
    )
    node_features: Switch = field(
        default="auto",
        metadata={
            "help": "tell each node its place, length and centrality. auto: where the encoder is frozen, or reads "
            "fewer than 1,024 tokens at once"
        },
    )
