"""Keeps float16 from the models whose activations outgrow it. Their losses and summaries would be of NaNs."""

import re
from typing import Any

import torch

from fairseq_negsum.base.errors import NegsumError, exit_on_user_error

# They were pretrained in bfloat16 or float32, and nothing bounds the sum of their layers.
_OVERFLOWING = re.compile("t5|pegasus|switch_transformers")


def refuse_float16(model: Any) -> None:
    """Each of fairseq's commands obeys --fp16 and --memory-efficient-fp16 by calling `half`."""

    @exit_on_user_error()
    def half() -> None:
        raise NegsumError(
            f"--fp16 cannot be used: a {kind} model overflows in float16. Leave it out, or train with --amp, "
            "which computes this model in bfloat16"
        )

    if kind := _overflowing(model):
        model.half = half


@exit_on_user_error()
def amp_dtype(model: Any) -> torch.dtype:
    if not (kind := _overflowing(model)):
        return torch.float16
    if torch.cuda.is_available() and not torch.cuda.is_bf16_supported(including_emulation=False):
        raise NegsumError(f"--amp cannot be used: a {kind} model needs bfloat16, which this GPU lacks. Leave it out")
    return torch.bfloat16


def _overflowing(model: Any) -> str | None:
    kinds = (getattr(getattr(module, "config", None), "model_type", "") for module in model.modules())
    return next(filter(_OVERFLOWING.search, kinds), None)
