"""An encoder and the extractor above it. torch-geometric is slow to import, so that waits until one is built."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from fairseq_negsum.extractor.settings import ExtractorSettings
from fairseq_negsum.extractor.text_encoder import TextEncoder

if TYPE_CHECKING:
    from torch_geometric.data import Batch


class Network(nn.Module):
    """From tokens and their graph to the units' logits, in training and in use."""

    def __init__(self, encoder: TextEncoder, settings: ExtractorSettings) -> None:
        from fairseq_negsum.extractor.above_encoder import Extractor

        super().__init__()
        self.encoder, self.extractor = encoder, Extractor(encoder.width, settings)

    def forward(self, src_tokens: Tensor, src_lengths: Tensor, graph: "Batch", states: Tensor | None = None) -> Tensor:
        """A logit for each unit of the batch, or a row with sections. `states` are the encoder's cached outputs."""
        graph = graph.to(src_tokens.device)  # fairseq moves only the tensors in dicts, lists and tuples.
        tokens = src_tokens[torch.arange(src_tokens.size(1), device=src_tokens.device) < src_lengths[:, None]]
        if states is None:
            states = self.encoder(tokens, src_lengths.tolist(), graph["token"].is_start.nonzero()[:, 0])
        logits: Tensor = self.extractor(states.to(self.extractor.projection.weight.dtype), tokens, graph)
        return logits
