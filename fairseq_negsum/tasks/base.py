"""What both tasks do alike."""

from typing import Any

from fairseq.tasks import FairseqTask

from fairseq_negsum.base.errors import exit_on_user_error
from fairseq_negsum.tasks import starting_point, validation_rouge


class SummarizationTask(FairseqTask):
    """A task opens its folder only when it is needed, so a checkpoint loads after its data is gone."""

    _lock: object = None

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        """Not decorated: fairseq passes `from_checkpoint` only if it sees it in this very signature."""
        with exit_on_user_error():
            return self._build_model(cfg, from_checkpoint)

    def _build_model(self, cfg: Any, from_checkpoint: bool) -> Any:
        return super().build_model(cfg, from_checkpoint)

    @exit_on_user_error()
    def begin_epoch(self, epoch: int, model: Any) -> None:
        self._lock = self._lock or starting_point.lock_save_dir(self.cfg)
        validation_rouge.check_best_metric(self.cfg)

    def reduce_metrics(self, logging_outputs: list[dict[str, Any]], criterion: Any) -> None:
        super().reduce_metrics(logging_outputs, criterion)
        validation_rouge.log_rouge(logging_outputs)
