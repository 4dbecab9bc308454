"""The settings that both tasks have."""

from dataclasses import dataclass, field
from typing import Optional

from fairseq.dataclass import FairseqDataclass
from omegaconf import II


# fairseq makes flags from these annotations, and understands `Optional[X]` but not `X | None`.
@dataclass
class CommonConfig(FairseqDataclass):
    data: Optional[str] = field(default=None, metadata={"help": "the --out folder of `negsum prepare`"})  # noqa: UP045
    eval_rouge: bool = field(
        default=False,
        metadata={"help": "decode the validation set, and log rouge1, rouge2, rougeL and rougeLsum"},
    )

    save_dir: str = II("checkpoint.save_dir")
    restore_file: str = II("checkpoint.restore_file")
    checkpoint_suffix: str = II("checkpoint.checkpoint_suffix")
    finetune_from_model: Optional[str] = II("checkpoint.finetune_from_model")  # noqa: UP045
    continue_once: Optional[str] = II("checkpoint.continue_once")  # noqa: UP045
    reset_dataloader: bool = II("checkpoint.reset_dataloader")
    best_checkpoint_metric: str = II("checkpoint.best_checkpoint_metric")
    maximize_best_checkpoint_metric: bool = II("checkpoint.maximize_best_checkpoint_metric")
