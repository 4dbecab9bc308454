"""Replaces a folder or a file only when its successor is complete."""

import ctypes
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.manifest import listed_files


class BusyError(NegsumError):
    """Another process is writing the same folder."""


def require_replaceable(out: Path, kind: str) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise NegsumError(f"--out {out}: this is a file, not a folder")
    ours = listed_files(out, kind)
    present = (path.relative_to(out).as_posix() for path in out.rglob("*") if not path.is_dir())
    if foreign := next((name for name in present if name not in ours), None):
        raise NegsumError(
            f"--out {out}: it holds {foreign}, which this command did not write, so it is left as it is. "
            "Choose a new or empty folder"
        )


@contextmanager
def staged_folder(out: Path, kind: str) -> Iterator[Path]:
    """An empty folder, which takes the place of `out` if the block succeeds. It clears up after a killed run."""
    require_replaceable(out, kind)
    target = out.resolve()
    if Path.cwd().is_relative_to(target):
        raise NegsumError(f"--out {out}: the working directory cannot be replaced. Name a folder inside it")
    work = target.with_name(f".{target.name}.partial")
    new, old, lock = work / "new", work / "old", work / "lock"

    def clear_up() -> None:
        if old.exists() and not target.exists():
            old.rename(target)
        for folder in (new, old):
            shutil.rmtree(folder, ignore_errors=True)

    try:
        work.mkdir(parents=True, exist_ok=True)
        with FileLock(lock, blocking=False):
            try:
                clear_up()
                new.mkdir()
                yield new
                require_replaceable(out, kind)
                _flush(*new.rglob("*"))
                if not (target.exists() and _exchange(new, target)):
                    if target.exists():
                        target.rename(old)
                    new.rename(target)
            finally:
                clear_up()
                with suppress(OSError):
                    lock.unlink(missing_ok=True)
                    work.rmdir()
    except Timeout as error:
        raise BusyError(f"--out {out}: another run is writing this folder") from error
    except OSError as error:
        raise NegsumError(f"--out {out}: cannot be written ({error.strerror or error})") from error


@contextmanager
def staged_file(out: Path, *, only_writer: bool = False) -> Iterator[Path]:
    """A path beside `out`, which takes its place if the block succeeds.

    The only writer of a file always uses the same name, so that killed runs do not pile up large files.
    """
    partial = out.with_name(f".{out.name}.partial" if only_writer else f".{out.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        _flush(partial)
        partial.replace(out)
    except OSError as error:
        raise NegsumError(f"{out}: cannot be written ({error.strerror or error})") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _flush(*paths: Path) -> None:
    """To the disk. On a network file system, this is also where a full one shows."""
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            os.fsync(file.fileno())


def _exchange(first: Path, second: Path) -> bool:
    """In one step, where the system can: Linux's renameat2 with RENAME_EXCHANGE, which Python does not wrap."""
    rename, working_directory = getattr(ctypes.CDLL(None), "renameat2", None), -100
    return rename is not None and not rename(working_directory, bytes(first), working_directory, bytes(second), 2)
