"""A Hugging Face BART: from source texts to summaries, and to the likelihood of a given summary."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fairseq_negsum.base.batching import by_length
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.hub import load_bart
from fairseq_negsum.inference.bart_text import BartText, set_generation
from fairseq_negsum.inference.options import Options

_TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 8192}


def _reorder_own_states(cache: Any, beams: Tensor) -> Any:
    """All beams of a source attend to the same keys and values, which transformers would copy at every step."""
    cache.self_attention_cache.reorder_cache(beams)
    return cache


class Bart(BartText):
    def __init__(self, name: str, device: torch.device) -> None:
        model, tokenizer = load_bart(name)
        self._model, self._device = model.to(device).eval(), device
        self._model._reorder_cache = _reorder_own_states
        config = self._model.config
        if None in (config.bos_token_id, config.eos_token_id, config.pad_token_id):
            raise NegsumError(f"{name}: its configuration lacks the id of its start, end or padding token")
        super().__init__(tokenizer.backend_tokenizer, config)

    @torch.inference_mode()
    def generate(self, sources: Sequence[str], options: Options) -> list[str]:
        config = copy.deepcopy(self._model.generation_config)
        set_generation(config, options, self.room + 2)
        summaries = [""] * len(sources)
        for numbers, inputs in self._batches(sources):
            for number, ids in zip(numbers, self._model.generate(**inputs, generation_config=config), strict=True):
                summaries[number] = self._text(ids.tolist())
        return summaries

    @torch.inference_mode()
    def log_likelihoods(self, sources: Sequence[str], summary: str) -> Iterator[tuple[int, list[float]]]:
        config = self._model.config
        target = torch.tensor([config.eos_token_id, *self._ids(summary)[:-1]], device=self._device)
        for numbers, inputs in self._batches(sources):
            logits = self._model(**inputs, decoder_input_ids=target[:-1].expand(len(numbers), -1)).logits
            for number, row in zip(numbers, logits, strict=True):
                yield number, row.log_softmax(dim=1).gather(1, target[1:, None])[1:, 0].tolist()

    def _batches(self, sources: Sequence[str]) -> Iterator[tuple[list[int], dict[str, Tensor]]]:
        ids = [torch.tensor(self._ids(source)) for source in sources]
        for numbers in by_length(list(map(len, ids)), _TOKENS_AT_ONCE.get(self._device.type, 2048), most=32):
            inputs = {
                "input_ids": pad_sequence([ids[n] for n in numbers], True, self._model.config.pad_token_id),
                "attention_mask": pad_sequence([torch.ones_like(ids[n]) for n in numbers], True),
            }
            yield numbers, {name: tensor.to(self._device) for name, tensor in inputs.items()}
