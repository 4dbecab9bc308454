"""The architecture `hf_seq2seq`: a Hugging Face encoder-decoder behind fairseq's interfaces."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from inspect import signature
from typing import Any

import torch
from fairseq.models import BaseFairseqModel, register_model
from torch import Tensor, nn

from fairseq_negsum.base.errors import NegsumError, exit_on_user_error, first_line
from fairseq_negsum.plugin.data.base_model import BaseModel
from fairseq_negsum.plugin.models.hf_seq2seq_config import HfSeq2SeqConfig
from fairseq_negsum.plugin.models.hf_stacks import Decoder, Encoder
from fairseq_negsum.text.vocabulary import Vocabulary

NAME = "hf_seq2seq"
ADAPTER = ".lora_"


@register_model(NAME, dataclass=HfSeq2SeqConfig)
class HfSeq2SeqModel(BaseFairseqModel):
    def __init__(self, network: Any, base: BaseModel, cfg: HfSeq2SeqConfig) -> None:
        super().__init__()
        self.network, self._base, self._rank = network, base, cfg.lora_rank
        if cfg.dropout is not None:
            _set_dropout(network, cfg.dropout)
        self._merge = _add_adapters(network, cfg.lora_rank) if cfg.lora_rank else None
        # transformers is renaming it, one architecture after another.
        self._cache_name = "cache" if "cache" in signature(network.forward).parameters else "past_key_values"
        rows = torch.tensor([base.start if row is None else row for row in base.rows])
        self.register_buffer("_rows", rows, persistent=False)
        self._lacking = [id_ for id_, row in enumerate(base.rows) if row is None]
        self.encoder, self.decoder = Encoder(self.encode), Decoder(self.decode)
        self.train()

    @classmethod
    def build_model(cls, cfg: HfSeq2SeqConfig, task: Any) -> HfSeq2SeqModel:
        if not hasattr(task, "build_network"):
            raise NegsumError(f"--arch {NAME} needs --task negcue_summarization")
        if cfg.lora_rank < 0 or not 0 <= (cfg.dropout or 0) < 1:
            raise NegsumError("--lora-rank must be 0 or more, and --dropout from 0 to under 1")
        return cls(task.build_network(has_adapters=cfg.lora_rank > 0), task.base_model, cfg)

    def forward(
        self, src_tokens: Tensor, src_lengths: Tensor, prev_output_tokens: Tensor, **unused: Any
    ) -> tuple[Tensor, None]:
        return self.decode(prev_output_tokens, *self.encode(src_tokens))[0], None

    def encode(self, tokens: Tensor) -> tuple[Any, Tensor]:
        """transformers' output, and the mask of the real tokens."""
        mask = tokens.ne(Vocabulary.pad).long()
        inputs = {"input_ids": self._rows[tokens], "attention_mask": mask}
        if self.network.config.model_type == "led":  # It summarizes with global attention on the first token.
            inputs["global_attention_mask"] = mask * (torch.arange(mask.size(1), device=mask.device) == 0)
        return self.network.get_encoder()(**inputs), mask

    def decode(
        self, previous: Tensor, encoded: Any, mask: Tensor, cache: Any = None, stepwise: bool = False
    ) -> tuple[Tensor, Any]:
        """Logits over the fairseq dictionary, and the cache. With a cache, only the last token is read."""
        ids = self._rows[previous]
        ids[:, 0] = self._base.start
        output = self.network(
            encoder_outputs=encoded,
            attention_mask=mask,
            decoder_input_ids=ids if cache is None else ids[:, -1:],
            use_cache=stepwise,
            **{self._cache_name: cache},
        )
        logits = output.logits.index_select(2, self._rows)
        # Not minus infinity, since label smoothing sums over the whole dictionary.
        logits[:, :, self._lacking] = logits.detach().amin(dim=2, keepdim=True) - 20
        return logits, output.get(self._cache_name)

    def max_positions(self) -> tuple[int, int]:
        return self._base.source_positions, self._base.target_positions

    def max_decoder_positions(self) -> int:
        return self._base.target_positions

    def layers(self, side: str) -> list[nn.Module]:
        stack = getattr(self.network, f"get_{side}")()
        return list(next((module for module in stack.modules() if isinstance(module, nn.ModuleList)), ()))

    def embeddings(self) -> list[nn.Module]:
        tables = (module for module in self.network.modules() if isinstance(module, nn.Embedding))
        return [*tables, self.network.get_output_embeddings()]

    def merged(self) -> Any:
        """The transformers model alone, with the adapters added into its weights."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of an output matrix that was never tied.
            return self.network if self._merge is None else self._merge()

    def state_dict(self, *args: Any, **kwargs: Any) -> dict[str, Tensor]:
        state: dict[str, Tensor] = super().state_dict(*args, **kwargs)
        for name in [name for name in state if self._rank and ADAPTER not in name]:
            del state[name]
        return state

    def load_state_dict(self, state_dict: Mapping[str, Tensor], *args: Any, **kwargs: Any) -> None:
        with exit_on_user_error():
            self.load_weights(state_dict)

    def load_weights(self, weights: Mapping[str, Tensor]) -> None:
        try:
            if differing := sorted(weights.keys() ^ self.state_dict().keys()):
                raise RuntimeError(f"only one of them has {differing[0]}")
            nn.Module.load_state_dict(self, weights, strict=False)
        except RuntimeError as error:
            raise NegsumError(f"the checkpoint's weights do not fit this model ({first_line(error)})") from error


def _add_adapters(network: Any, rank: int) -> Any:
    """In place, on every linear layer but the output's. The rest is frozen. Gives the function that merges them."""
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    return get_peft_model(network, config).merge_and_unload


def _set_dropout(network: nn.Module, rate: float) -> None:
    for module in network.modules():
        names = ["p"] if isinstance(module, nn.Dropout) else [name for name in vars(module) if "dropout" in name]
        for name in names:
            if isinstance(getattr(module, name), float):
                setattr(module, name, rate)
