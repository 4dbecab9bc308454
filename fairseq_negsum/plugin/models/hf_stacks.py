"""The encoder and the decoder that fairseq's search asks a model for. They own no weights."""

from collections.abc import Callable
from typing import Any

from fairseq.models import FairseqEncoder, FairseqIncrementalDecoder
from torch import Tensor

Encoded = tuple[Any, Tensor]


class Encoder(FairseqEncoder):
    def __init__(self, encode: Callable[[Tensor], Encoded]) -> None:
        super().__init__(None)
        self._encode = encode

    def forward(self, src_tokens: Tensor, src_lengths: Tensor | None = None, **unused: Any) -> Encoded:
        return self._encode(src_tokens)

    def reorder_encoder_out(self, encoder_out: Encoded, new_order: Tensor) -> Encoded:
        """The beams of a source share its states, so only a change in their number matters."""
        output, mask = encoder_out
        if len(new_order) == len(mask):
            return encoder_out
        return type(output)(last_hidden_state=output.last_hidden_state[new_order]), mask[new_order]


class Decoder(FairseqIncrementalDecoder):
    def __init__(self, decode: Callable[..., tuple[Tensor, Any]]) -> None:
        super().__init__(None)
        self._decode = decode

    def forward(
        self, prev_output_tokens: Tensor, encoder_out: Encoded, incremental_state: dict[str, Any]
    ) -> tuple[Tensor, None]:
        logits, cache = self._decode(prev_output_tokens, *encoder_out, incremental_state.get("cache"), stepwise=True)
        incremental_state.update(cache=cache, rows=len(logits))
        return logits, None

    def reorder_incremental_state(self, incremental_state: dict[str, Any], new_order: Tensor) -> None:
        cache, has_all_sources = incremental_state["cache"], len(new_order) == incremental_state["rows"]
        (cache.self_attention_cache if has_all_sources else cache).reorder_cache(new_order)
