"""An encoder-decoder under transformers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fairseq_negsum.base.batching import by_length
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.hub import load_model, load_tokenizer, quiet_transformers
from fairseq_negsum.base.pausing import pause
from fairseq_negsum.writers.seq2seq.model import TOKENS_AT_ONCE, Request, Seq2Seq
from fairseq_negsum.writers.seq2seq.settings import Search, Settings, generation_settings


def _reorder_own_states(cache: Any, beams: Tensor) -> Any:
    """All beams of a source attend to the same keys and values, which transformers would copy at every step."""
    cache.self_attention_cache.reorder_cache(beams)
    return cache


class Exact(Seq2Seq):
    def __init__(self, name: str, settings: Settings, hardware: Hardware) -> None:
        self._device = hardware.for_torch()
        super().__init__(load_tokenizer(name).backend_tokenizer, settings)
        # An empty configuration, since transformers would fill each gap in ours from the model's.
        blank = quiet_transformers().GenerationConfig()
        self._model = load_model("AutoModelForSeq2SeqLM", name, generation_config=blank).to(self._device).eval()
        self._model.generation_config, self._model._reorder_cache = blank, _reorder_own_states

    @torch.inference_mode()
    def generate(self, requests: Sequence[Request]) -> list[list[list[int]]]:
        alike, results = defaultdict(list), list[list[list[int]]]([] for _ in requests)
        for number, request in enumerate(requests):
            alike[request.search, request.start].append(number)
        for (search, start), numbers in alike.items():
            # A forced token alone is left to transformers, whose length penalty then counts it as fairseq's does.
            given = () if start == self.settings.forced else start
            begun = torch.tensor([[self.settings.start, *given]], device=self._device)
            for batch, inputs in self._batches([requests[number].source for number in numbers]):
                output = self._model.generate(
                    **inputs,
                    decoder_input_ids=begun.expand(len(batch), -1),
                    generation_config=self._configuration(search),
                )
                for place, beams in zip(batch, output[:, 1:].view(len(batch), search.beam, -1).tolist(), strict=True):
                    results[numbers[place]] = [list(takewhile(self.settings.eos.__ne__, ids)) for ids in beams]
        return results

    @torch.inference_mode()
    def log_probabilities(self, sources: Sequence[list[int]], target: list[int]) -> Iterator[tuple[int, list[float]]]:
        tokens = torch.tensor([self.settings.start, *target], device=self._device)
        for numbers, inputs in self._batches(sources):
            logits = self._model(**inputs, decoder_input_ids=tokens[:-1].repeat(len(numbers), 1)).logits
            for number, row in zip(numbers, logits, strict=True):
                yield number, row.log_softmax(dim=1).gather(1, tokens[1:, None])[:, 0].tolist()

    def _configuration(self, search: Search) -> Any:
        own = self.settings
        return quiet_transformers().GenerationConfig(
            **generation_settings(search),
            num_return_sequences=search.beam,
            early_stopping=own.early_stopping if search.beam > 1 else None,
            repetition_penalty=own.repetition_penalty,
            bad_words_ids=own.banned or None,
            decoder_start_token_id=own.start,
            forced_bos_token_id=next(iter(own.forced), None),
            eos_token_id=own.eos,
            forced_eos_token_id=own.eos,
            pad_token_id=own.pad,
        )

    def _batches(self, sources: Sequence[list[int]]) -> Iterator[tuple[list[int], dict[str, Tensor]]]:
        for numbers in by_length(list(map(len, sources)), TOKENS_AT_ONCE.get(self._device.type, 2048), most=32):
            pause()
            ids = [torch.tensor(sources[number], device=self._device) for number in numbers]
            mask = pad_sequence(list(map(torch.ones_like, ids)), True)
            inputs = {"input_ids": pad_sequence(ids, True, self.settings.pad), "attention_mask": mask}
            if self._model.config.model_type == "led":  # It summarizes with global attention on the first token.
                inputs["global_attention_mask"] = mask * (torch.arange(mask.size(1), device=self._device) == 0)
            yield numbers, inputs
