"""How much memory this process can still get."""

from contextlib import suppress
from pathlib import Path

import psutil

_GROUPS = Path("/sys/fs/cgroup")


def available_gigabytes() -> float:
    """psutil knows the machine's, but not the limit of a container or a cluster's job."""
    limits = []
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().strip().rpartition(":")[2].lstrip("/"))
        files = [
            *(_GROUPS / group / "memory.max" for group in (own, *own.parents)),
            _GROUPS / "memory/memory.limit_in_bytes",
        ]
        limits = [int(text) for file in files if file.exists() and (text := file.read_text().strip()).isdecimal()]
    return float(min([psutil.virtual_memory().available, *limits])) / 1e9
