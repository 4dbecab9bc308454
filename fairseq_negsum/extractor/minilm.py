"""The bundled models' encoder, run without transformers, whose import takes longer than a whole summary."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from fairseq_negsum.base.batching import by_length
from fairseq_negsum.base.hub import download
from fairseq_negsum.base.pausing import pause
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.extractor.text_encoder import TextEncoder

NAME, _REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_LONGEST, _TOKENS_AT_ONCE = 256, 2048


def load(window: int) -> tuple[EncoderSpec, TextEncoder]:
    config, tokenizer, model = _parts()
    start, end, pad = (tokenizer.encode(own, add_special_tokens=False).ids[0] for own in ("[CLS]", "[SEP]", "[PAD]"))
    spec = EncoderSpec(NAME, config, start, end, pad, tokenizer.to_str())
    return spec, TextEncoder(spec, window, model=model)


@torch.inference_mode()
def meanings(texts: Sequence[str]) -> Tensor:
    """A unit vector for each. Those of texts on one matter lie close together."""
    config, tokenizer, model = _shared()
    vectors = torch.zeros(len(texts), config["hidden_size"])
    ids = [torch.tensor(own.ids[:_LONGEST]) for own in tokenizer.encode_batch(list(texts))]
    for numbers in by_length(list(map(len, ids)), _TOKENS_AT_ONCE):
        pause()
        padded = nn.utils.rnn.pad_sequence([ids[number] for number in numbers], True, config["pad_token_id"])
        mask = padded != config["pad_token_id"]
        vectors[numbers] = (model(padded, mask).last_hidden_state * mask[..., None]).sum(1)
    return functional.normalize(vectors)


def _parts() -> tuple[dict[str, Any], Tokenizer, nn.Module]:
    settings, words, weights = (
        download(NAME, file, _REVISION) for file in ("config.json", "tokenizer.json", "model.safetensors")
    )
    config, tokenizer = json.loads(settings.read_bytes()), Tokenizer.from_file(str(words))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return config, tokenizer, _Bert(SimpleNamespace(**config), load_file(weights))


_shared = cache(_parts)  # An extractor moves its own to its device.


class _Bert(nn.Module):
    """Its weights have transformers' names, and so the same fingerprint."""

    def __init__(self, config: SimpleNamespace, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.config = config
        for name, weight in weights.items():
            if weight.is_floating_point():
                module: nn.Module = self
                for part in name.split(".")[:-1]:
                    if not hasattr(module, part):
                        module.add_module(part, nn.Module())
                    module = getattr(module, part)
                module.register_parameter(name.rpartition(".")[2], nn.Parameter(weight, requires_grad=False))

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> SimpleNamespace:
        words, places, types = (
            self.get_parameter(f"embeddings.{own}_embeddings.weight") for own in ("word", "position", "token_type")
        )
        h = self._normed("embeddings", words[input_ids] + places[: input_ids.size(1)] + types[0])
        for layer in map("encoder.layer.{}".format, range(self.config.num_hidden_layers)):
            query, key, value = (
                self._linear(f"{layer}.attention.self.{own}", h)
                .unflatten(2, (self.config.num_attention_heads, -1))
                .transpose(1, 2)
                for own in ("query", "key", "value")
            )
            attended = functional.scaled_dot_product_attention(query, key, value, attention_mask[:, None, None].bool())
            h = self._added(f"{layer}.attention.output", h, attended.transpose(1, 2).flatten(2))
            h = self._added(f"{layer}.output", h, functional.gelu(self._linear(f"{layer}.intermediate.dense", h)))
        return SimpleNamespace(last_hidden_state=h)

    def _added(self, name: str, h: Tensor, update: Tensor) -> Tensor:
        return self._normed(name, h + self._linear(f"{name}.dense", update))

    def _linear(self, name: str, x: Tensor) -> Tensor:
        """torch's default, MKL, takes nearly three times as long as oneDNN on an AMD processor."""
        weight, bias = self.get_parameter(f"{name}.weight"), self.get_parameter(f"{name}.bias")
        if not (x.is_cpu and torch.backends.mkldnn.is_available()):
            return functional.linear(x, weight, bias)
        product: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
        return product

    def _normed(self, name: str, x: Tensor) -> Tensor:
        weight, bias = (self.get_parameter(f"{name}.LayerNorm.{own}") for own in ("weight", "bias"))
        return torch.layer_norm(x, weight.shape, weight, bias, self.config.layer_norm_eps)
