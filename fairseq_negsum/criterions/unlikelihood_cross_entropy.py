"""L = L_MLE + L_UNL, the final loss in section 2.2 of the dialogue paper."""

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

from fairseq_negsum.data.paired_negative_dataset import Batch, NegativeBatch
from fairseq_negsum.errors import NegsumError
from fairseq_negsum.nn.unlikelihood import LEVELS, unlikelihood_loss
from fairseq_negsum.vocabulary import BOS, PAD

NAME = "unlikelihood_cross_entropy"
Level: Any = ChoiceEnum(list(LEVELS))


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


class ScoredNegatives(NamedTuple):
    rows: Tensor
    loss: Tensor
    """The unweighted sum."""
    log_likelihood: Tensor
    """Of each summary under its negative, without gradient."""


@register_criterion(NAME, dataclass=UnlikelihoodCrossEntropyConfig)
class UnlikelihoodCrossEntropyCriterion(LabelSmoothedCrossEntropyCriterion):
    def __init__(self, cfg: UnlikelihoodCrossEntropyConfig, task: Any) -> None:
        super().__init__(task, cfg.sentence_avg, cfg.label_smoothing, cfg.ignore_prefix_size, cfg.report_accuracy)
        if not 0 <= cfg.unlikelihood_weight < math.inf:
            raise NegsumError(f"--unlikelihood-weight must be 0 or more, not {cfg.unlikelihood_weight}")
        self.weight = cfg.unlikelihood_weight
        self.level = str(cfg.unlikelihood_level)

    def score_negatives(self, model: Any, batch: NegativeBatch) -> ScoredNegatives:
        with torch.set_grad_enabled(torch.is_grad_enabled() and self.weight > 0):
            lprobs, target = self.get_lprobs_and_target(model, model(**batch["net_input"]), batch)
            log_probs, mask = _summary_log_probs(lprobs, target, len(batch["rows"]))
            loss = unlikelihood_loss(log_probs, mask, self.level).sum()
        return ScoredNegatives(batch["rows"], loss, log_probs.detach().sum(dim=1))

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
        net_output = model(**sample["net_input"])
        lprobs, target = self.get_lprobs_and_target(model, net_output, sample)
        loss, nll_loss = label_smoothed_nll_loss(lprobs, target, self.eps, ignore_index=PAD)

        log_probs, mask = _summary_log_probs(lprobs.detach(), target, sample["nsentences"])
        ul_loss, gap, gap_tokens = torch.zeros_like(loss), torch.zeros_like(loss), torch.zeros_like(loss)
        for scored in negatives:
            ul_loss = ul_loss + scored.loss
            gap += log_probs[scored.rows].sum() - scored.log_likelihood.sum()
            gap_tokens += mask[scored.rows].sum()
        loss = loss + self.weight * ul_loss

        sample_size = sample["nsentences"] if self.sentence_avg else sample["ntokens"]
        # Workers add these up by position, so the keys must not depend on the batch.
        log = {
            "loss": loss.detach().clone(),
            "nll_loss": nll_loss.detach(),
            "ul_loss": ul_loss.detach(),
            "gap": gap,
            "gap_tokens": gap_tokens,
            "useless_negatives": sample.get("useless_negatives", 0),
            "ntokens": sample["ntokens"],
            "nsentences": sample["nsentences"],
            "sample_size": sample_size,
        }
        if self.report_accuracy:
            correct, total = self.compute_accuracy(model, net_output, sample)
            log.update(n_correct=int(correct), total=int(total))
        return loss, sample_size, log

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        """`ul_loss` and `gap` are in bits per summary token, like fairseq's `nll_loss`."""
        super().reduce_metrics(logging_outputs)
        ul_loss, ntokens, gap, gap_tokens, useless = (
            float(sum(log[key] for log in logging_outputs))
            for key in ("ul_loss", "ntokens", "gap", "gap_tokens", "useless_negatives")
        )
        metrics.log_scalar("ul_loss", ul_loss / ntokens / math.log(2), ntokens, round=3)
        if gap_tokens or useless:
            metrics.log_scalar("gap", gap / max(gap_tokens, 1) / math.log(2), gap_tokens, round=3)
            metrics.log_scalar_sum("useless_negatives", int(useless))


def _summary_log_probs(lprobs: Tensor, target: Tensor, batch_size: int) -> tuple[Tensor, Tensor]:
    """log p(y_t), zero outside the summary, and the mask of the summary's tokens.

    `<s>` is left out. Decoding forces it, so making it unlikely would lower the loss and change no summary.
    """
    # (batch * length, vocabulary) -> (batch, length)
    log_probs = lprobs.gather(1, target.unsqueeze(1)).view(batch_size, -1)
    mask = (target.ne(PAD) & target.ne(BOS)).view(batch_size, -1)
    return log_probs.masked_fill(~mask, 0.0), mask
