"""ROUGE during validation: `--eval-rouge`."""

import json
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from fairseq.dataclass.configs import GenerationConfig
from fairseq.logging import metrics

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.metrics.rouge import MEASURES, score_pair
from fairseq_negsum.tasks.common_config import CommonConfig


def decoding_options(text: str) -> Namespace:
    try:
        options = json.loads(text)
    except json.JSONDecodeError as error:
        raise NegsumError(f"--eval-rouge-args {text}: not valid JSON ({error})") from error
    if not isinstance(options, dict):
        raise NegsumError(f'--eval-rouge-args {text}: expected an object, such as {{"beam": 4}}')
    for name in options:
        if name not in GenerationConfig.__dataclass_fields__:
            raise NegsumError(
                f"--eval-rouge-args: fairseq-generate has no option {name!r}. Write _ for -, as in max_len_b"
            )
    return Namespace(**options)


def check_best_metric(cfg: CommonConfig) -> None:
    """fairseq would fail only after the first epoch, or keep the worst checkpoint as the best."""
    metric = cfg.best_checkpoint_metric
    if metric in MEASURES and not cfg.eval_rouge:
        raise NegsumError(f"--best-checkpoint-metric {metric} needs --eval-rouge")
    if metric in MEASURES and not cfg.maximize_best_checkpoint_metric:
        raise NegsumError(f"--best-checkpoint-metric {metric} needs --maximize-best-checkpoint-metric")
    if metric.lower().startswith("rouge") and metric not in MEASURES:
        raise NegsumError(f"--best-checkpoint-metric {metric}: the ROUGE measures are {', '.join(MEASURES)}")


def rouge_sums(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
    """Sums, so that they add up over batches and workers."""
    scores = [score_pair(hypothesis, *own) for hypothesis, own in zip(hypotheses, references, strict=True)]
    return {measure: sum(score[measure].f for score in scores) for measure in MEASURES}


def log_rouge(logging_outputs: list[dict[str, Any]]) -> None:
    scored = [log for log in logging_outputs if MEASURES[0] in log]
    if count := float(sum(log["nsentences"] for log in scored)):
        for measure in MEASURES:
            total = float(sum(log[measure] for log in scored))
            metrics.log_scalar(measure, 100 * total / count, count, round=2)
