"""BERTScore (Zhang et al., 2020), rescaled, without idf weights."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.hub import load_model, load_tokenizer, public_name
from fairseq_negsum.base.workers import chunked
from fairseq_negsum.metrics.base import Examples, Table, harmonic_mean, padded_batches

logger = logging.getLogger(__name__)

DEFAULT_MODEL = "FacebookAI/roberta-large"
# The layer, and the precision, recall and F of unrelated sentences, as BERTScore's authors publish them.
_PUBLISHED = {
    "roberta-large": (17, (0.83150584, 0.8314941, 0.83122575)),
    "roberta-base": (10, (0.8146725, 0.8146619, 0.814463)),
}
_EXAMPLES_AT_ONCE = 1024


class BertScore:
    def __init__(self, name: str | None, device: torch.device) -> None:
        """Another model than these two is read at its last layer, and is not rescaled."""
        name = name or DEFAULT_MODEL
        layer, baseline = _PUBLISHED.get(name.rstrip("/").rpartition("/")[2], (None, (0.0, 0.0, 0.0)))
        options = {} if layer is None else {"num_hidden_layers": layer}
        self._tokenizer, self._baseline, self._device = load_tokenizer(name), np.array(baseline), device
        self._model = load_model("AutoModel", name, unused=r"^pooler\.", **options).to(device).eval()
        if self._model.config.is_encoder_decoder:
            raise NegsumError(f"{name}: BERTScore needs an encoder, such as {DEFAULT_MODEL}")
        self._limit = min(self._tokenizer.model_max_length, self._model.config.max_position_embeddings)
        self._last: dict[str, Tensor] = {}
        rescaled = "no" if layer is None else "yes"
        self.signature = f"bertscore:{public_name(name)}|layer:{layer or 'last'}|idf:no|rescaled:{rescaled}"

    def measure(self, hypotheses: Sequence[str], examples: Examples) -> dict[str, Table]:
        """Of several references, the best F counts. An empty summary scores 0."""
        rows = []
        for chunk in chunked(zip(hypotheses, examples.references, strict=True), _EXAMPLES_AT_ONCE):
            texts = {text for hypothesis, references in chunk for text in (hypothesis, *references)}
            vectors = {text: self._last[text] for text in texts & self._last.keys()}
            self._last = vectors  # The next system has the same references, and some of the same summaries.
            if new := sorted(texts - vectors.keys()):
                vectors |= self._embed(new)
            for hypothesis, references in chunk:
                scores = (self._match(vectors[hypothesis], vectors[reference]) for reference in references)
                rows.append(max(scores, key=lambda score: score[2]))
        return {"bertscore": np.array(rows)}

    def _match(self, hypothesis: Tensor, reference: Tensor) -> Table:
        """The start and end tokens can be matched, but are not averaged over."""
        if min(len(hypothesis), len(reference)) <= 2:
            return np.zeros(3)
        similarity = hypothesis @ reference.T
        precision, recall = (float(similarity.amax(dim=dim)[1:-1].mean()) for dim in (1, 0))
        scores = np.array([precision, recall, harmonic_mean(precision, recall)])
        return np.asarray((scores - self._baseline) / (1 - self._baseline))

    @torch.inference_mode()
    def _embed(self, texts: list[str]) -> dict[str, Tensor]:
        # The baselines were made with a blank before the first word, which gives it its usual subwords.
        spaced = [f" {folded}" if (folded := " ".join(text.split())) else "" for text in texts]
        ids = self._tokenizer(spaced, truncation=True, max_length=self._limit, split_special_tokens=True)["input_ids"]
        if cut := sum(len(tokens) == self._limit for tokens in ids):
            logger.warning("BERTScore reads only the first %d tokens of %d texts", self._limit, cut)
        vectors: dict[str, Tensor] = {}
        for batch, inputs in padded_batches(self._tokenizer, [{"input_ids": row} for row in ids], 2048, "BERTScore"):
            states = self._model(**inputs.to(self._device)).last_hidden_state
            states = torch.nn.functional.normalize(states, dim=2).cpu()
            vectors |= {texts[n]: row[: len(ids[n])] for n, row in zip(batch, states, strict=True)}
        return vectors
