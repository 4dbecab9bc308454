"""What both tasks do alike."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import torch
from fairseq.optim.amp_optimizer import AMPOptimizer
from fairseq.tasks import FairseqTask

from fairseq_negsum.base.errors import exit_on_user_error
from fairseq_negsum.plugin.data import checkpoint
from fairseq_negsum.plugin.models import precision
from fairseq_negsum.tasks import resuming, starting_point, validation_rouge


class SummarizationTask(FairseqTask):
    """A task opens its folder only when it is needed, so a checkpoint loads after its data is gone."""

    folder: Any
    _lock: object = None
    _saved: resuming.Saved | None = None
    _amp_dtype: torch.dtype | None = None

    def checksums(self) -> dict[str, int]:
        """Of what it trains and validates on, for the checkpoints of a task that is training."""
        if "train" not in self.datasets:
            return {}
        others = [self.folder.split_checksum(split) for split in self.datasets if split != "train"]
        return {"training_data": self.folder.training_checksum, "validation_data": sum(others)}

    def open_start(self, path: Path) -> dict[str, Any]:
        """The checkpoint that training starts from. fairseq would only log a mistyped --restore-file."""
        state = checkpoint.open_checkpoint(path)
        self._saved = resuming.Saved(path, state.get("cfg") or {}, state.get("task_state") or {})
        return state

    @exit_on_user_error()
    def after_loading(self, cfg: Any, updates: int, next_epoch: int) -> None:
        if self._saved is not None:
            resuming.require_same_data(self.cfg, self._saved, self.folder.training_checksum)
            resuming.require_same_run(cfg, self._saved, self.checksums(), updates, next_epoch)

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        """Not decorated: fairseq passes `from_checkpoint` only if it sees it in this very signature."""
        with exit_on_user_error():
            model = self._build_model(cfg, from_checkpoint)
        precision.refuse_float16(model)
        return model

    def _build_model(self, cfg: Any, from_checkpoint: bool) -> Any:
        return super().build_model(cfg, from_checkpoint)

    @exit_on_user_error()
    def begin_epoch(self, epoch: int, model: Any) -> None:
        self._lock = self._lock or starting_point.lock_save_dir(self.cfg)
        validation_rouge.check_best_metric(self.cfg)

    def _precision(self, model: Any, optimizer: Any) -> AbstractContextManager[Any]:
        """Of a forward pass in training."""
        if not isinstance(optimizer, AMPOptimizer):
            return nullcontext()
        self._amp_dtype = self._amp_dtype or precision.amp_dtype(model)
        return torch.autocast("cuda", self._amp_dtype)

    def reduce_metrics(self, logging_outputs: list[dict[str, Any]], criterion: Any) -> None:
        super().reduce_metrics(logging_outputs, criterion)
        validation_rouge.log_rouge(logging_outputs)
