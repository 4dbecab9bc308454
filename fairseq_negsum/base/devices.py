"""Where models run."""

import ctypes
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from fairseq_negsum.base.errors import NegsumError, first_line

if TYPE_CHECKING:
    import torch


logger = logging.getLogger(__name__)
T = TypeVar("T")
_CUBLAS = "libcublas.so.12"


@dataclass(frozen=True)
class Hardware:
    device: str | None = None
    threads: int | None = None

    def start(self, on: Callable[[str], T], has_gpu: bool) -> T:
        """`on` must compute something on the device that it gets. A GPU that was not named is left if that fails."""
        if self.device is None and has_gpu:
            try:
                return on("cuda")
            except Exception as error:  # A missing library, an old driver or card, or too little memory.
                logger.warning("the GPU cannot be used (%s), so this runs on the CPU", first_line(error)[:100])
        return on(self.device or "cpu")

    def for_torch(self) -> "torch.device":
        import torch

        def tried(name: str) -> torch.device:
            (torch.ones(2, 2, device=name) @ torch.ones(2, 2, device=name)).sum().item()
            return torch.device(name)

        if self.threads:
            torch.set_num_threads(self.threads)
        try:
            return self.start(tried, torch.cuda.is_available())
        except Exception as error:  # Each back end has its own.
            raise NegsumError(
                f"the device {self.device!r} cannot be used ({first_line(error)[:100]}). Try cpu"
            ) from error


@contextmanager
def needing_cublas() -> Iterator[None]:
    """Around CTranslate2's first product on a GPU, when it asks the system for the library and would miss pip's."""
    for folder in filter(None, sys.path):
        with suppress(OSError):
            ctypes.CDLL(str(Path(folder, "nvidia/cublas/lib", _CUBLAS)))
            break
    try:
        yield
    except RuntimeError as error:
        if _CUBLAS not in str(error):
            raise
        raise NegsumError("it needs CUDA 12's cuBLAS: pip install nvidia-cublas-cu12") from error
