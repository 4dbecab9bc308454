"""A target dictionary of bytes. `fairseq-generate` prints what it makes of tokens, so an extract keeps its text."""

from typing import Any

import torch
from fairseq.data import Dictionary
from torch import Tensor


class ByteDictionary(Dictionary):
    def __init__(self) -> None:
        super().__init__()
        for byte in range(256):
            self.add_symbol(f"<0x{byte:02X}>")

    def tokens(self, text: str) -> Tensor:
        return torch.tensor([*(byte + self.nspecial for byte in text.encode()), self.eos()])

    def string(self, tensor: Tensor, *args: Any, **kwargs: Any) -> str:
        if tensor.dim() == 2:
            return "\n".join(map(self.string, tensor))
        return bytes(id_ - self.nspecial for id_ in tensor.tolist() if id_ >= self.nspecial).decode(errors="replace")
