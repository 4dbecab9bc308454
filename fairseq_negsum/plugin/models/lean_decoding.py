"""The model's side of fairseq's beam search, with the same results and less work. The search stays fairseq's."""

from functools import partial
from typing import Any

import torch
from fairseq.sequence_generator import EnsembleModel
from torch import Tensor
from torch.nn import functional

from fairseq_negsum.plugin.models import plain_transformer as plain
from fairseq_negsum.plugin.models.packed_linear import PackedLinears

_STEPS_AT_ONCE = 16  # By which the cache grows.


class LayerCache:
    """One decoder layer's keys and values. The source's are held once for all of its beams."""

    def __init__(self, layer: Any, source: Tensor, padding: plain.Padding) -> None:
        attention = layer.encoder_attn
        self.source_keys, self.source_values = (
            padding.heads(projection(source), attention.num_heads).contiguous()
            for projection in (attention.k_proj, attention.v_proj)
        )
        self.own: Tensor | None = None
        """(hypotheses, steps, keys and values, heads, width / heads)"""

    def extended(self, keys_and_values: Tensor, step: int) -> Tensor:
        """Writes in place, where fairseq would copy every earlier step."""
        if self.own is None or self.own.size(1) == step:
            room = keys_and_values.new_empty(len(keys_and_values), _STEPS_AT_ONCE, *keys_and_values.shape[1:])
            self.own = room if self.own is None else torch.cat([self.own, room], dim=1)
        self.own[:, step] = keys_and_values
        return self.own[:, : step + 1]


class LeanDecoding(EnsembleModel):
    """For one plain Transformer. The state of the batch under way lies in this object."""

    def __init__(self, model: Any, beam: int) -> None:
        super().__init__([model])
        self._beam, self._linear = beam, PackedLinears()

    def forward_encoder(self, net_input: dict[str, Tensor]) -> list[Any]:
        source, padding = plain.encode(self.single_model.encoder, net_input["src_tokens"])
        self._caches = [LayerCache(layer, source, padding) for layer in self.single_model.decoder.layers]
        self._is_padding, self._steps = ~padding.real[:, None, None, :], 0
        return []

    def reorder_encoder_out(self, encoder_outs: list[Any], new_order: Tensor) -> list[Any]:
        return encoder_outs

    def reorder_incremental_state(self, incremental_states: Any, new_order: Tensor) -> None:
        """Only the hypotheses that change their place are copied, and the sources' states only when one is done."""
        if len(new_order) < len(self._is_padding) * self._beam:
            sources = new_order[:: self._beam] // self._beam
            self._is_padding = self._is_padding[sources]
            for cache in self._caches:
                assert cache.own is not None
                cache.source_keys, cache.source_values = cache.source_keys[sources], cache.source_values[sources]
                cache.own = cache.own.index_select(0, new_order)
            return
        moved = (new_order != torch.arange(len(new_order), device=new_order.device)).nonzero().squeeze(1)
        for cache in self._caches:
            assert cache.own is not None
            filled = cache.own[:, : self._steps]
            filled.index_copy_(0, moved, filled.index_select(0, new_order[moved]))

    def forward_decoder(
        self, tokens: Tensor, encoder_outs: Any, incremental_states: Any, temperature: float = 1.0
    ) -> tuple[Tensor, Tensor]:
        """The next token's log-probabilities, and the last layer's attention to the source."""
        decoder, positions = self.single_model.decoder, None
        if decoder.embed_positions is not None:
            positions = decoder.embed_positions(tokens, incremental_state={})[:, -1]
        rows = plain.embed(decoder, tokens[:, -1], positions)
        for layer, cache in zip(decoder.layers, self._caches, strict=True):
            step = partial(plain.residual, layer)
            rows = step(layer.self_attn_layer_norm, rows, self._attend_to_self, layer.self_attn, cache)
            rows = step(layer.encoder_attn_layer_norm, rows, self._attend_to_source, layer.encoder_attn, cache)
            rows = step(layer.final_layer_norm, rows, plain.feed_forward, layer, self._linear)
        self._steps += 1
        logits = self._linear(decoder.output_projection, plain.normed(decoder.layer_norm, rows))
        logits = logits if temperature == 1 else logits / temperature
        return functional.log_softmax(logits, dim=1, dtype=torch.float32), self._attention.mean(dim=1).flatten(0, 1)

    def _attend_to_self(self, rows: Tensor, attention: Any, cache: LayerCache) -> Tensor:
        query, *own = (
            self._linear(projection, rows).view(len(rows), attention.num_heads, -1)
            for projection in (attention.q_proj, attention.k_proj, attention.v_proj)
        )
        # -> 2 of (hypotheses, heads, steps, width / heads)
        keys, values = cache.extended(torch.stack(own, dim=1), self._steps).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query[:, :, None], keys, values)
        return self._linear(attention.out_proj, mixed.flatten(1))

    def _attend_to_source(self, rows: Tensor, attention: Any, cache: LayerCache) -> Tensor:
        query = self._linear(attention.q_proj, rows) * attention.scaling
        # A source's beams are its queries: (sources, heads, beams, width / heads)
        query = query.view(-1, self._beam, attention.num_heads, attention.head_dim).transpose(1, 2)
        scores = (query @ cache.source_keys.transpose(2, 3)).masked_fill_(self._is_padding, -torch.inf)
        self._attention = functional.softmax(scores, dim=3, dtype=torch.float32).to(scores.dtype)
        mixed = (self._attention @ cache.source_values).transpose(1, 2)
        return self._linear(attention.out_proj, mixed.reshape(len(rows), -1))
