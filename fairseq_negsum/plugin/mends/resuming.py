"""fairseq resumes from whatever --save-dir holds, and gives a task no chance to look at what it has loaded."""

from typing import Any

from fairseq import checkpoint_utils


def let_the_task_check() -> None:
    stock_load = checkpoint_utils.load_checkpoint

    def load_checkpoint(cfg: Any, trainer: Any, **kwargs: Any) -> Any:
        extra_state, epochs = stock_load(cfg, trainer, **kwargs)
        if hasattr(trainer.task, "after_loading"):
            trainer.task.after_loading(trainer.cfg, trainer.get_num_updates(), epochs.next_epoch_idx)
        return extra_state, epochs

    checkpoint_utils.load_checkpoint = load_checkpoint
