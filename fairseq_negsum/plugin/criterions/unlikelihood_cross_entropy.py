"""L = L_MLE + L_UNL, the final loss in section 2.2 of the dialogue paper, and an optional ranking term."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from fairseq.criterions import register_criterion
from fairseq.criterions.label_smoothed_cross_entropy import (
    LabelSmoothedCrossEntropyCriterion,
    LabelSmoothedCrossEntropyCriterionConfig,
    label_smoothed_nll_loss,
)
from fairseq.dataclass import ChoiceEnum
from fairseq.logging import metrics
from torch import Tensor

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.cues.losses import LEVELS, ranking_loss, unlikelihood_loss
from fairseq_negsum.plugin.data.paired_negative_dataset import Batch, NegativeBatch
from fairseq_negsum.plugin.models.unpadded import log_distributions

NAME = "unlikelihood_cross_entropy"
Level: Any = ChoiceEnum(list(LEVELS))
Scope: Any = ChoiceEnum(["all", "grounded"])
_BY_CUE = ("wins", "negatives", "gap", "tokens")


@dataclass
class UnlikelihoodCrossEntropyConfig(LabelSmoothedCrossEntropyCriterionConfig):
    unlikelihood_weight: float = field(
        default=1.0,
        metadata={"help": "weight of the unlikelihood term. With 0 the negatives are only measured"},
    )
    unlikelihood_level: Level = field(
        default="mean",
        metadata={
            "help": "what must be unlikely under a negative: the whole summary (sequence, as the paper "
            "prints it), its per-token geometric mean (mean), or each token (token)"
        },
    )
    unlikelihood_scope: Scope = field(
        default="all",
        metadata={"help": "all of the summary's tokens, or only those whose evidence the cue removed or changed"},
    )
    ranking_weight: float = field(default=0.0, metadata={"help": "weight of the margin ranking term"})
    ranking_margin: float = field(
        default=0.5,
        metadata={"help": "by how many nats a token the summary must be likelier under its dialogue"},
    )


class ScoredNegatives(NamedTuple):
    batch: NegativeBatch
    loss: Tensor
    """The unweighted sum of the unlikelihood terms."""
    log_likelihood: Tensor
    """Of each summary under its negative."""

    def detached(self) -> "ScoredNegatives":
        return ScoredNegatives(self.batch, self.loss.detach(), self.log_likelihood.detach())


@register_criterion(NAME, dataclass=UnlikelihoodCrossEntropyConfig)
class UnlikelihoodCrossEntropyCriterion(LabelSmoothedCrossEntropyCriterion):
    def __init__(self, cfg: UnlikelihoodCrossEntropyConfig, task: Any) -> None:
        super().__init__(task, cfg.sentence_avg, cfg.label_smoothing, cfg.ignore_prefix_size, cfg.report_accuracy)
        for name in ("unlikelihood_weight", "ranking_weight", "ranking_margin"):
            if not 0 <= getattr(cfg, name) < math.inf:
                raise NegsumError(f"--{name.replace('_', '-')} must be 0 or more, not {getattr(cfg, name)}")
        self.weight, self.level = cfg.unlikelihood_weight, str(cfg.unlikelihood_level)
        self.grounded = str(cfg.unlikelihood_scope) == "grounded"
        self.ranking_weight, self.margin = cfg.ranking_weight, cfg.ranking_margin

    def score_negatives(self, model: Any, batch: NegativeBatch) -> ScoredNegatives:
        with torch.set_grad_enabled(torch.is_grad_enabled() and self.weight + self.ranking_weight > 0):
            distributions = log_distributions(model, batch["net_input"], batch["target"].ne(self.padding_idx))
            log_probs, mask = self._summary_log_probs(distributions, batch["target"])
            penalized = mask & batch["penalized"]
            loss = unlikelihood_loss(log_probs, penalized, self.level).sum()
            return ScoredNegatives(batch, loss, log_probs.sum(dim=1))

    def forward(
        self,
        model: Any,
        sample: Batch,
        reduce: bool = True,
        negatives: Sequence[ScoredNegatives] | None = None,
    ) -> tuple[Tensor, int, dict[str, Any]]:
        """The loss summed over the batch. Pass `negatives` if they have been scored already."""
        if not reduce:
            raise ValueError("the unlikelihood term has no per-token form, so reduce must be True")
        if negatives is None:
            negatives = [self.score_negatives(model, batch) for batch in sample.get("negatives", [])]
        target = sample["target"]
        assert target is not None
        distributions = log_distributions(model, sample["net_input"], target.ne(self.padding_idx))
        tokens = self._without_prefix(target)[target.ne(self.padding_idx)]
        loss, nll_loss = label_smoothed_nll_loss(distributions, tokens, self.eps, ignore_index=self.padding_idx)
        log_probs, mask = self._summary_log_probs(distributions, target)

        # Workers add these up by position, so the keys must not depend on the batch.
        cues = sample.get("cues", ())
        keys = ("ul_loss", "ranking_loss", "gap", "gap_tokens", *(f"{kind}:{cue}" for cue in cues for kind in _BY_CUE))
        sums = {key: torch.zeros_like(loss) for key in keys}
        for scored in negatives:
            rows, cue = scored.batch["rows"], scored.batch["cue"]
            own, length = log_probs.sum(dim=1)[rows], mask.sum(dim=1)[rows]
            gaps = (own - scored.log_likelihood).detach()
            terms = {
                "ul_loss": scored.loss,
                "ranking_loss": ranking_loss(own, scored.log_likelihood, length, self.margin).sum(),
                "gap": gaps.sum(),
                "gap_tokens": length.sum(),
            }
            for key, term in terms.items():
                sums[key] = sums[key] + scored.batch["trains"] * term
            if cue in cues:
                counts = (gaps > 0).sum(), length.new_tensor(len(rows)), gaps.sum(), length.sum()
                for kind, count in zip(_BY_CUE, counts, strict=True):
                    sums[f"{kind}:{cue}"] += count
        loss = loss + self.weight * sums["ul_loss"]
        if self.ranking_weight:
            loss = loss + self.ranking_weight * sums["ranking_loss"]
        else:
            del sums["ranking_loss"]

        sample_size = sample["nsentences"] if self.sentence_avg else sample["ntokens"]
        log = {
            "loss": loss.detach().clone(),
            "nll_loss": nll_loss.detach(),
            **{key: value.detach() for key, value in sums.items()},
            "useless_negatives": sample.get("useless_negatives", 0),
            "ntokens": sample["ntokens"],
            "nsentences": sample["nsentences"],
            "sample_size": sample_size,
        }
        if self.report_accuracy:
            counted = tokens.ne(self.padding_idx)
            log.update(
                n_correct=int((distributions.argmax(dim=1).eq(tokens) & counted).sum()), total=int(counted.sum())
            )
        return loss, sample_size, log

    def _without_prefix(self, target: Tensor) -> Tensor:
        return target.masked_fill(
            torch.arange(target.size(1), device=target.device) < self.ignore_prefix_size, self.padding_idx
        )

    def _summary_log_probs(self, distributions: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """log p(y_t), zero outside the summary, and the mask of the summary's tokens.

        `<s>` is left out. Decoding forces it, so making it unlikely would lower the loss and change no summary.
        """
        real = target.ne(self.padding_idx)
        # (tokens, vocabulary) -> (batch, length)
        log_probs = distributions.new_zeros(target.shape).masked_scatter(
            real, distributions.gather(1, target[real].unsqueeze(1))
        )
        mask = self._without_prefix(target).ne(self.padding_idx) & target.ne(self.task.target_dictionary.bos())
        return log_probs.masked_fill(~mask, 0.0), mask

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        """The losses and gaps are in bits per summary token, like fairseq's `nll_loss`. Wins are percentages."""
        super().reduce_metrics(logging_outputs)

        def log_ratio(name: str, key: str, count_key: str, scale: float = 1 / math.log(2)) -> None:
            count = total(count_key)
            metrics.log_scalar(name, scale * total(key) / max(count, 1), count, round=3)

        def total(key: str) -> float:
            return float(sum(log[key] for log in logging_outputs))

        keys = logging_outputs[0].keys()
        for key in ("ul_loss", "ranking_loss"):
            if key in keys:
                log_ratio(key, key, "ntokens")
        if total("gap_tokens") or total("useless_negatives"):
            log_ratio("gap", "gap", "gap_tokens")
            metrics.log_scalar_sum("useless_negatives", int(total("useless_negatives")))
        for cue in (key.removeprefix("wins:") for key in keys if key.startswith("wins:")):
            log_ratio(f"wins_{cue}", f"wins:{cue}", f"negatives:{cue}", 100)
            log_ratio(f"gap_{cue}", f"gap:{cue}", f"tokens:{cue}")
