"""Layers in 8-bit integers. Each row has a scale of its own and integers add exactly, so no row affects another."""

from functools import cache

import torch
from torch import Tensor, nn

_GPU_ROWS, _GPU_SIDE = 32, 8  # cuBLAS takes integers only in products whose sizes are multiples of these.


def quantized(rows: Tensor, top: int = 127) -> tuple[Tensor, Tensor]:
    """Whole numbers up to `top`, still as floats, and what each row of them is to be multiplied by."""
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-20) / top
    return (rows / scales).round_(), scales


class Linear(nn.Module):
    def __init__(self, weight: Tensor, scales: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._scales, self._bias, self._zeros = scales.flatten().clone(), bias, torch.zeros(1, dtype=torch.long)
        self._weight = _padded(weight, _GPU_SIDE) if weight.is_cuda else torch.ops.onednn.qlinear_prepack(weight, None)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2)
        if rows.is_cuda:
            numbers, scales = quantized(rows)
            product = torch._int_mm(_padded(numbers.to(torch.int8), _GPU_ROWS), self._weight.T)
            product = product[: len(rows), : len(self._scales)] * self._scales
        else:
            numbers, scales = quantized(rows, top := _largest_factor())
            product = self.product(numbers, top)
        product = product.mul_(scales).view(*x.shape[:-1], -1)
        return product if self._bias is None else product + self._bias

    def product(self, numbers: Tensor, top: int) -> Tensor:
        """oneDNN multiplies unsigned bytes by signed ones."""
        unsigned = numbers.add_(top).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, top, self._weight, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product


def _padded(matrix: Tensor, rows: int) -> Tensor:
    return nn.functional.pad(matrix, (0, -matrix.size(1) % _GPU_SIDE, 0, -len(matrix) % rows))


@cache
def _largest_factor() -> int:
    """A processor without VNNI adds pairs of products in 16 bits, which only 7-bit factors cannot overflow."""
    layer = Linear(torch.full((64, 64), 127, dtype=torch.int8), torch.ones(64), None)
    return 127 if (layer.product(torch.full((4, 64), 127.0), 127) == 64 * 127 * 127).all() else 63


class Table(nn.Module):
    """In place of an embedding's weights, which stay in their file."""

    def __init__(self, weight: Tensor, scales: Tensor, factor: float) -> None:
        super().__init__()
        self._weight, self._scales = weight, scales * factor

    def forward(self, ids: Tensor) -> Tensor:
        return self._weight[ids] * self._scales[ids]


class RowByRow(nn.Module):
    """torch computes the end of each thread's share with another exponential, and the shares depend on the batch."""

    def __init__(self, activation: nn.Module) -> None:
        super().__init__()
        self.activation = activation

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.activation(x) if len(x) == 1 or x.is_cuda else torch.stack(list(map(self.activation, x)))
        return result
