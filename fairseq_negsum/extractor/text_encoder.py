"""Any Hugging Face encoder, reading an article in windows where it has too few positions."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from fairseq_negsum.base.batching import by_length
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.hub import load_model
from fairseq_negsum.extractor.encoder_spec import EncoderSpec

_TOKENS_AT_ONCE = 4096
_MOST_PADDING = 0.1


class TextEncoder(nn.Module):
    def __init__(
        self, spec: EncoderSpec, window: int | None = None, *, pretrained: bool = False, model: Any = None
    ) -> None:
        """With neither `pretrained` nor a `model`, nothing is fetched, and the caller loads the weights."""
        super().__init__()
        if pretrained:
            model = load_model("AutoModel", spec.name, unused=r"^(pooler|decoder)\.")
        elif model is None:
            from transformers import AutoConfig, AutoModel

            config = AutoConfig.for_model(**spec.config)
            model = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
        self.model: Any = model.get_encoder() if getattr(model.config, "is_encoder_decoder", False) else model
        if getattr(self.model, "pooler", None) is not None:
            self.model.pooler = None  # It would never get a gradient, which stops torch's DDP.
        self.width: int = model.config.hidden_size
        self.pad_id = spec.pad_id
        # RoBERTa and its kin number positions from just after their padding token.
        unused = getattr(getattr(self.model, "embeddings", None), "padding_idx", -1) + 1
        positions = getattr(model.config, "max_position_embeddings", 512) - unused
        if window is not None and not 4 <= window <= positions:
            raise NegsumError(f"--encoder-window must be from 4 to {spec.name}'s {positions} positions, not {window}")
        self.window: int = window or positions

    def fingerprint(self) -> str:
        """Of the weights, rounded to half precision, which is all that training with --fp16 keeps."""
        digest = hashlib.sha256()
        for name, parameter in sorted(self.model.named_parameters()):
            digest.update(name.encode() + parameter.detach().half().cpu().numpy().tobytes())
        return digest.hexdigest()[:16]

    def forward(self, tokens: Tensor, lengths: Sequence[int], sentence_starts: Tensor) -> Tensor:
        """The articles' tokens, one after another, to (tokens, width)."""
        sizes = list(_window_sizes(lengths, sentence_starts.cpu().numpy(), self.window))
        is_start = torch.zeros_like(tokens).index_fill(0, sentence_starts, 1)
        windows, starts = tokens.split(sizes), is_start.split(sizes)
        states: dict[int, Tensor] = {}
        for group in by_length(sizes, _TOKENS_AT_ONCE, padding=_MOST_PADDING):
            ids = pad_sequence([windows[n] for n in group], batch_first=True, padding_value=self.pad_id)
            inputs = {"attention_mask": pad_sequence([torch.ones_like(windows[n]) for n in group], batch_first=True)}
            if self.model.config.model_type in ("longformer", "led"):
                inputs["global_attention_mask"] = pad_sequence([starts[n] for n in group], batch_first=True)
            output = self.model(input_ids=ids, **inputs).last_hidden_state
            states |= {n: row[: sizes[n]] for n, row in zip(group, output, strict=True)}
        return torch.cat([states[n] for n in range(len(sizes))])


def _window_sizes(lengths: Sequence[int], sentence_starts: Any, window: int) -> Iterator[int]:
    """As many whole sentences as fit. Only a sentence that is longer than a window is split."""
    start = 0
    for article_end in np.cumsum(lengths).tolist():
        while start < article_end:
            end = min(start + window, article_end)
            last_start = int(sentence_starts[np.searchsorted(sentence_starts, end, side="right") - 1])
            if end < article_end and last_start > start:
                end = last_start
            yield end - start
            start = end
