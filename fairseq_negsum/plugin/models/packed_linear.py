"""Linear layers for the few rows of a decoding step."""

from typing import Any

import torch
from torch import Tensor

_USUAL_ROWS = 32


class PackedLinears:
    """On a CPU, a matrix product first rearranges the weights, which takes as long as a few dozen rows do.

    This has oneDNN do that once. It keeps the copies, so the weights must not change while it is in use.
    """

    def __init__(self) -> None:
        self._weights: dict[Any, Tensor] = {}
        self._available = torch.backends.mkldnn.is_available() and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")

    def __call__(self, module: Any, rows: Tensor) -> Tensor:
        if not (self._available and type(module) is torch.nn.Linear and rows.is_cpu and rows.dtype == torch.float32):
            return module(rows)  # type: ignore[no-any-return]
        if module not in self._weights:
            self._weights[module] = torch.ops.mkldnn._reorder_linear_weight(module.weight.detach(), _USUAL_ROWS)
        product: Tensor = torch.ops.mkldnn._linear_pointwise(rows, self._weights[module], module.bias, "none", [], "")
        return product
