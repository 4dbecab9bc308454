"""Consistency: the mean, over a summary's sentences, of the probability that the source entails the sentence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.hub import from_pretrained, load_model, load_tokenizer, public_name
from fairseq_negsum.metrics.base import Examples, Table, padded_batches
from fairseq_negsum.metrics.summary_sentences import real_sentences

DEFAULT_MODEL = "facebook/bart-large-mnli"


class Entailment:
    def __init__(self, name: str | None, device: torch.device) -> None:
        name = name or DEFAULT_MODEL
        config = from_pretrained("AutoConfig", name)
        labels = [int(number) for number, label in config.id2label.items() if label.lower().startswith("entail")]
        if len(labels) != 1:
            raise NegsumError(f"{name}: it has no label 'entailment', so it is not a model for inference")
        self._label, self._tokenizer, self._device = labels[0], load_tokenizer(name), device
        self._model = load_model("AutoModelForSequenceClassification", name).to(device).eval()
        self._limit = min(self._tokenizer.model_max_length, config.max_position_embeddings)
        self._known: dict[tuple[str, str], float] = {}
        self.signature = f"entailment:{public_name(name)}|unit:sentence"

    def measure(self, hypotheses: Sequence[str], examples: Examples) -> dict[str, Table]:
        """A source beyond the model's limit is read in overlapping windows, and the best one counts."""
        assert examples.sources is not None
        claims = [
            [
                (source, " ".join(sentence.split()))
                for sentence in real_sentences(summary)
                if any(map(str.isalnum, sentence))
            ]
            for summary, source in zip(hypotheses, examples.sources, strict=True)
        ]
        self._judge(sorted({claim for own in claims for claim in own} - self._known.keys()))
        return {"entailment": np.array([np.mean([self._known[c] for c in own] or [0.0]) for own in claims])}

    @torch.inference_mode()
    def _judge(self, claims: list[tuple[str, str]]) -> None:
        windows = [(claim, inputs) for claim in claims for inputs in self._windows(*claim)]
        for batch, inputs in padded_batches(self._tokenizer, [inputs for _, inputs in windows], 1024, "entailment"):
            probabilities = self._model(**inputs.to(self._device)).logits.softmax(dim=1)[:, self._label]
            for n, probability in zip(batch, probabilities, strict=True):
                claim = windows[n][0]
                self._known[claim] = max(self._known.get(claim, 0.0), float(probability))

    def _windows(self, source: str, sentence: str) -> list[dict[str, Any]]:
        def offsets(text: str) -> Any:
            options = {"add_special_tokens": False, "split_special_tokens": True, "return_offsets_mapping": True}
            return self._tokenizer(text, **options)["offset_mapping"]

        spans, room = offsets(source), self._limit - 8 - min(len(offsets(sentence)), self._limit // 2)
        starts = range(0, max(len(spans) - room // 4, 1), room - room // 4) if len(spans) > room else ()
        premises = [source[spans[n][0] : spans[n : n + room][-1][1]] for n in starts] or [source]
        options = {"truncation": True, "max_length": self._limit, "split_special_tokens": True}
        return [dict(self._tokenizer(premise, sentence, **options)) for premise in premises]
