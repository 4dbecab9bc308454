"""How much memory this process can still get."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_OWN, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_FILES = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}
"""By controller, for cgroups 2 and 1: the limit, and the line of memory.stat for what cannot be dropped."""


def available_gigabytes() -> float:
    """psutil knows the machine's, but not the limit of a container or a cluster's job."""
    return float(min([psutil.virtual_memory().available, *_left_in_groups()])) / 1e9


def _left_in_groups() -> Iterator[int]:
    with suppress(OSError, ValueError):
        for _, controller, path in (line.split(":", 2) for line in _OWN.read_text().splitlines()):
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents) if controller in _FILES else ():
                folder, (limit, held), used = _GROUPS / controller / group, _FILES[controller], 0
                with suppress(OSError, ValueError, KeyError):
                    used = int(dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))[held])
                with suppress(OSError, ValueError):  # No limit is "max".
                    yield max(0, int((folder / limit).read_text()) - used)
