"""Binary cross-entropy against the oracle's labels: section 2.4 of the graph paper."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from torch import Tensor
from torch.nn import functional

NAME = "edu_cross_entropy"


@dataclass
class EduCrossEntropyConfig(FairseqDataclass):
    pass


@register_criterion(NAME, dataclass=EduCrossEntropyConfig)
class EduCrossEntropyCriterion(FairseqCriterion):
    def __init__(self, task: Any) -> None:
        super().__init__(task)

    def forward(self, model: Any, sample: dict[str, Any], reduce: bool = True) -> tuple[Tensor, int, dict[str, Any]]:
        return self.of_logits(model, model(**sample["net_input"]), sample, reduce)

    def of_logits(
        self, model: Any, logits: Tensor, sample: dict[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        labels = sample["sentence_labels" if model.extractor.settings.sentences_as_units else "edu_labels"]
        if model.extractor.settings.sections:
            labels = torch.cat([labels[:, None], sample["section_labels"]], dim=1)
        losses = functional.binary_cross_entropy_with_logits(logits.float(), labels.float(), reduction="none")
        losses = losses * (labels >= 0)
        log = {
            "loss": losses.detach().sum(),
            "ntokens": sample["ntokens"],
            "nsentences": sample["nsentences"],
            "sample_size": sample["nsentences"],
        }
        return losses.sum() if reduce else losses, log["sample_size"], log

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        """`loss` is in bits per article. fairseq ranks its best checkpoints by only three decimals of it."""
        loss, articles = (float(sum(log[key] for log in logging_outputs)) for key in ("loss", "sample_size"))
        metrics.log_scalar("loss", loss / max(articles, 1) / math.log(2), articles, round=3)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True
