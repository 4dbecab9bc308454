"""Workarounds for training with several processes."""

from typing import Any

import torch
from fairseq.distributed import utils as distributed_utils
from fairseq.models import distributed_fairseq_model
from torch.nn.parallel import DistributedDataParallel


def broadcast_without_torch_load() -> None:
    """On resume, fairseq sends its own objects between workers through `torch.load`, which refuses them."""

    def broadcast(obj: Any, src_rank: int, group: Any, dist_device: torch.device) -> Any:
        box = [obj]
        torch.distributed.broadcast_object_list(box, src=src_rank, group=group, device=dist_device)
        return box[0]

    distributed_utils._broadcast_object_slow = broadcast


def allow_torch_ddp_on_cpu() -> None:
    """fairseq always gives torch's DDP a GPU number, which torch refuses for a model on the CPU."""

    def wrap(module: torch.nn.Module, **options: Any) -> DistributedDataParallel:
        if next(module.parameters()).device.type == "cpu":
            options.update(device_ids=None, output_device=None)
        return DistributedDataParallel(module, **options)

    distributed_fairseq_model.DistributedDataParallel = wrap
