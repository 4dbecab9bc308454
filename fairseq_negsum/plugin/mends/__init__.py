"""Every workaround for fairseq's age, each with its cause. The import itself: see `fairseq_negsum_hook`."""

from functools import cache


@cache
def apply() -> None:
    from fairseq_negsum.plugin.mends import (
        attention,
        checkpoints,
        distributed,
        dummy_batches,
        fast_path,
        ngram_blocking,
        noise,
        resuming,
        saving,
    )

    noise.silence_deprecations()
    attention.avoid_cudnn()
    checkpoints.allow_fairseq_objects()
    distributed.broadcast_without_torch_load()
    distributed.allow_torch_ddp_on_cpu()
    dummy_batches.use_dummies_only_where_there_is_no_batch()
    resuming.let_the_task_check()
    fast_path.remove_weight_copies()
    ngram_blocking.block_from_the_current_step()
    saving.save_atomically()
