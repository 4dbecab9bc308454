"""A teacher-forced pass that spends no matrix product and no softmax on padding."""

from types import MethodType
from typing import Any

from torch import Tensor
from torch.nn import functional

from fairseq_negsum.plugin.models import plain_transformer as plain


def offer_unpadded_pass(model: Any) -> None:
    """It goes through `forward`, since that is where DDP learns that a backward pass will follow."""
    if plain.is_plain(model):
        model.forward, model.has_unpadded_pass = MethodType(_forward, model), True


def log_distributions(model: Any, net_input: dict[str, Tensor], real: Tensor) -> Tensor:
    """(tokens, vocabulary) in float32, for the target's `real` tokens, row by row. Takes any fairseq model."""
    if getattr(model, "has_unpadded_pass", False):
        return functional.log_softmax(model(**net_input, unpadded=True).float(), dim=1)
    padded: Tensor = model.get_normalized_probs(model(**net_input), log_probs=True)
    return padded[real]


def _forward(model: Any, *args: Any, unpadded: bool = False, **kwargs: Any) -> Any:
    if not unpadded:
        return type(model).forward(model, *args, **kwargs)
    return _logits(model.encoder, model.decoder, kwargs["src_tokens"], kwargs["prev_output_tokens"])


def _logits(encoder: Any, decoder: Any, sources: Tensor, previous: Tensor) -> Tensor:
    # A sparse gradient is added into the projection's dense one, which saves filling two more of that size.
    shared = encoder.embed_tokens.weight is decoder.embed_tokens.weight is decoder.output_projection.weight
    sparse = shared and sources.is_cpu
    source, padding = plain.encode(encoder, sources, sparse), plain.Padding(previous.ne(decoder.padding_idx))
    rows = plain.embed_padded(decoder, previous, padding, sparse)
    for layer in decoder.layers:
        rows = plain.residual(
            layer, layer.self_attn_layer_norm, rows, plain.attend, layer.self_attn, padding, None, True
        )
        rows = plain.residual(
            layer, layer.encoder_attn_layer_norm, rows, plain.attend, layer.encoder_attn, padding, source
        )
        rows = plain.residual(layer, layer.final_layer_norm, rows, plain.feed_forward, layer)
    return plain.call(decoder.output_projection, plain.normed(decoder.layer_norm, rows))
