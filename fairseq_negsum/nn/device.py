"""Where models run."""

import torch

from fairseq_negsum.errors import NegsumError, first_line


def choose_device(name: str | None, threads: int | None = None) -> torch.device:
    if threads:
        torch.set_num_threads(threads)
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).item()
    except Exception as error:  # Each back end has its own.
        raise NegsumError(f"the device {name!r} cannot be used ({first_line(error)[:100]}). Try cpu") from error
    return device
