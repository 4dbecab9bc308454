"""The arithmetic of fairseq's plain Transformer and BART, for faster passes over the same modules and weights."""

from collections.abc import Callable
from typing import Any

import torch
from fairseq.models.bart import BARTModel
from fairseq.models.transformer import TransformerModel
from fairseq.modules import MultiheadAttention
from fairseq.modules.transformer_layer import TransformerDecoderLayerBase, TransformerEncoderLayerBase
from torch import Tensor
from torch.nn import functional

Linear = Callable[[Any, Tensor], Tensor]
"""Applies a linear module to rows."""

_STACK_EXTRAS = (
    "quant_noise", "project_in_dim", "project_out_dim", "adaptive_softmax", "cross_self_attention",
    "encoder_layerdrop", "decoder_layerdrop",
)  # fmt: skip
_LAYER_EXTRAS = ("quant_noise", "attn_ln", "c_attn", "ffn_layernorm", "w_resid")


def is_plain(model: Any) -> bool:
    """False for other models, and with any option that the functions here would leave out."""
    if type(model) not in (BARTModel, TransformerModel):
        return False
    return all(
        type(stack.embed_tokens) is torch.nn.Embedding
        and _lacks(stack, _STACK_EXTRAS)
        and all(map(_is_plain_layer, stack.layers))
        for stack in (model.encoder, model.decoder)
    ) and all(layer.encoder_attn is not None for layer in model.decoder.layers)


def _is_plain_layer(layer: Any) -> bool:
    attentions = [module for module in layer.modules() if isinstance(module, MultiheadAttention)]
    return (
        type(layer) in (TransformerEncoderLayerBase, TransformerDecoderLayerBase)
        and "forward" not in vars(layer)  # As --checkpoint-activations sets it.
        and _lacks(layer, _LAYER_EXTRAS)
        and all(_lacks(attention, ("use_xformers", "bias_k", "add_zero_attn")) for attention in attentions)
    )


def _lacks(module: Any, names: tuple[str, ...]) -> bool:
    values = (getattr(module, name, None) for name in names)
    return all(value is None or (isinstance(value, int | float) and not value) for value in values)


def call(module: Any, rows: Tensor) -> Tensor:
    return module(rows)  # type: ignore[no-any-return]


class Padding:
    """Between a padded batch and the rows of its real tokens alone."""

    def __init__(self, real: Tensor) -> None:
        self.real, self._places = real, real.flatten().nonzero().squeeze(1)
        self._is_full = len(self._places) == real.numel()
        self.key_mask = None if self._is_full else real[:, None, None, :]

    def rows(self, padded: Tensor) -> Tensor:
        """(batch, length, ...) -> (tokens, ...)"""
        return padded.flatten(0, 1) if self._is_full else padded.flatten(0, 1).index_select(0, self._places)

    def heads(self, rows: Tensor, count: int) -> Tensor:
        """(tokens, width) -> (batch, heads, length, width / heads)"""
        if not self._is_full:
            rows = rows.new_zeros(self.real.numel(), rows.size(1)).index_copy_(0, self._places, rows)
        return rows.view(*self.real.shape, count, -1).transpose(1, 2)


def embed(stack: Any, tokens: Tensor, positions: Tensor | None, sparse: bool = False) -> Tensor:
    table = stack.embed_tokens
    rows = stack.embed_scale * functional.embedding(tokens, table.weight, table.padding_idx, sparse=sparse)
    if positions is not None:
        rows = rows + positions
    return call(stack.dropout_module, normed(stack.layernorm_embedding, rows))


def embed_padded(stack: Any, tokens: Tensor, padding: Padding, sparse: bool = False) -> Tensor:
    positions = None if stack.embed_positions is None else padding.rows(stack.embed_positions(tokens))
    return embed(stack, padding.rows(tokens), positions, sparse)


def normed(norm: Any, rows: Tensor) -> Tensor:
    return rows if norm is None else call(norm, rows)


def residual(layer: Any, norm: Any, rows: Tensor, block: Callable[..., Tensor], *arguments: Any) -> Tensor:
    if layer.normalize_before:
        return rows + call(layer.dropout_module, block(norm(rows), *arguments))
    return call(norm, rows + layer.dropout_module(block(rows, *arguments)))


def feed_forward(rows: Tensor, layer: Any, linear: Linear = call) -> Tensor:
    return linear(layer.fc2, layer.activation_dropout_module(layer.activation_fn(linear(layer.fc1, rows))))


def attend(
    rows: Tensor,
    attention: Any,
    padding: Padding,
    source: tuple[Tensor, Padding] | None = None,
    causal: bool = False,
) -> Tensor:
    """To the rows themselves, or to `source`. Causal attention needs its padding on the right."""
    keys, key_padding = source or (rows, padding)
    mixed = functional.scaled_dot_product_attention(
        padding.heads(attention.q_proj(rows), attention.num_heads),
        key_padding.heads(attention.k_proj(keys), attention.num_heads),
        key_padding.heads(attention.v_proj(keys), attention.num_heads),
        attn_mask=None if causal else key_padding.key_mask,
        dropout_p=attention.dropout_module.p if attention.training else 0.0,
        is_causal=causal,
    )
    return call(attention.out_proj, padding.rows(mixed.transpose(1, 2)).flatten(1))


def encode(encoder: Any, tokens: Tensor, sparse: bool = False) -> tuple[Tensor, Padding]:
    padding = Padding(tokens.ne(encoder.padding_idx))
    rows = embed_padded(encoder, tokens, padding, sparse)
    for layer in encoder.layers:
        rows = residual(layer, layer.self_attn_layer_norm, rows, attend, layer.self_attn, padding)
        rows = residual(layer, layer.final_layer_norm, rows, feed_forward, layer)
    return normed(encoder.layer_norm, rows), padding
