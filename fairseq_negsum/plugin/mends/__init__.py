"""Every workaround for fairseq's age, each with its cause. The import itself: see `fairseq_negsum_hook`."""

from functools import cache


@cache
def apply() -> None:
    from fairseq_negsum.plugin.mends import checkpoints, distributed, fast_path, ngram_blocking, noise, saving

    noise.silence_deprecations()
    checkpoints.allow_fairseq_objects()
    distributed.broadcast_without_torch_load()
    distributed.allow_torch_ddp_on_cpu()
    fast_path.remove_weight_copies()
    ngram_blocking.block_from_the_current_step()
    saving.save_atomically()
