"""torch now loads with `weights_only`, which refuses the plain data objects in fairseq's checkpoints.

They are allow-listed one by one. The safe loader stays on, so a checkpoint still cannot run code.
"""

import argparse
import collections
from typing import Any

import numpy as np
import torch
from fairseq.logging import meters


def allow_fairseq_objects() -> None:
    allowed: list[Any] = [argparse.Namespace, collections.defaultdict, dict, np.ndarray, np.dtype]
    allowed += {type(np.dtype(code)) for code in "?bBhHiIlLqQefd"}
    # numpy 1 and 2 pickle arrays and scalars through the same functions, under different module names.
    for builder in (np.empty(0).__reduce__()[0], np.float64(0).__reduce__()[0]):
        name = getattr(builder, "__name__", "")
        allowed += [(builder, f"numpy.{core}.multiarray.{name}") for core in ("core", "_core")]
    # Checkpoints of 2019 and 2020, the published BART models among them, hold their training meters.
    for meter in (meters.AverageMeter, meters.StopwatchMeter, meters.TimeMeter):
        allowed += [meter, (meter, f"fairseq.meters.{meter.__name__}")]
    torch.serialization.add_safe_globals(allowed)
