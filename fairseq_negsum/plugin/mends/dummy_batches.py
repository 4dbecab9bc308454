"""A worker that has run out of batches gets a dummy one, which fairseq handles wrongly in two ways.

If the last batch of an update is a dummy, the worker's real batches lose their token count too, and the gradient is
divided by too little. And after a validation, the dummy is a validation batch, whose log has other keys than the other
workers' logs, so that adding them up crashes.
"""

from typing import Any

from fairseq.trainer import Trainer


def use_dummies_only_where_there_is_no_batch() -> None:
    stock_step = Trainer.train_step

    def train_step(self: Any, samples: list[Any], *args: Any, **kwargs: Any) -> Any:
        real = [sample for sample in samples if sample]
        self._training_dummy = real[0] if real else getattr(self, "_training_dummy", self._dummy_batch)
        self._dummy_batch = self._training_dummy
        # Workers meet once an update, whatever their number of batches. Only FSDP's meet at each batch.
        return stock_step(self, samples if self.is_fsdp else real or samples[:1], *args, **kwargs)

    Trainer.train_step = train_step
