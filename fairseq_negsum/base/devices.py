"""Where models run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fairseq_negsum.base.errors import NegsumError, first_line

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Hardware:
    device: str | None = None
    threads: int | None = None

    def for_torch(self) -> "torch.device":
        import torch

        if self.threads:
            torch.set_num_threads(self.threads)
        try:
            device = torch.device(self.device or ("cuda" if torch.cuda.is_available() else "cpu"))
            torch.zeros(1, device=device).item()
        except Exception as error:  # Each back end has its own.
            raise NegsumError(
                f"the device {self.device!r} cannot be used ({first_line(error)[:100]}). Try cpu"
            ) from error
        return device
