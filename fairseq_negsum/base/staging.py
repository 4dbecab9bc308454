"""Replaces a folder or a file only when its successor is complete."""

import ctypes
import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.manifest import MANIFEST_FILE, is_edited, own_manifest


class BusyError(NegsumError):
    """Another process is writing the same folder."""


class TakenError(NegsumError):
    """A file has the name, and may not be replaced."""


@contextmanager
def writing(name: object) -> Iterator[None]:
    """A full disk and the like become a message."""
    try:
        yield
    except OSError as error:
        raise NegsumError(f"{name}: cannot be written ({error.strerror or error})") from error


def require_outside(out: Path, inputs: Iterable[str | Path | None]) -> None:
    """A command's inputs, which may be standard input or names on the hub, must not lie in what it replaces."""
    for name in filter(None, inputs):
        path = Path("/dev/stdin" if name == "-" else name)
        if path.exists() and path.resolve().is_relative_to(out.resolve()):
            raise NegsumError(f"--out {out}: it would replace {name}, which this command reads. Choose another place")


def require_replaceable(out: Path, kind: str, spared: Collection[str] = ()) -> None:
    """Only what we wrote and nobody has changed since, but for the `spared` files, which the caller answers for."""
    if not out.exists():
        return
    if not out.is_dir():
        raise NegsumError(f"--out {out}: this is a file, not a folder")
    manifest = own_manifest(out, kind)
    for path in sorted(out.rglob("*")):
        name = path.relative_to(out).as_posix()
        if name in spared or (path.is_dir() and not path.is_symlink()) or (manifest and name == MANIFEST_FILE):
            continue
        if manifest is None or name not in manifest["files"] or path.is_symlink():
            cause = "which this command did not write"
        elif is_edited(out, manifest, name):
            cause = "which has been changed since it was written"
        else:
            continue
        raise NegsumError(
            f"--out {out}: it holds {name}, {cause}, so it is left as it is. Choose a new or empty folder"
        )


@contextmanager
def staged_folder(out: Path, kind: str, spared: Collection[str] = ()) -> Iterator[Path]:
    """An empty folder, which takes the place of `out` if the block succeeds. It clears up after a killed run.

    The new folder and its files get the permissions of those that they replace.
    """
    require_replaceable(out, kind, spared)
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
                _copy_permissions(target, new)
                yield new
                require_replaceable(out, kind, spared)
                for path in new.rglob("*"):
                    _copy_permissions(target / path.relative_to(new), path)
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
def staged_file(out: Path, *, only_writer: bool = False, overwrite: bool = True) -> Iterator[Path]:
    """A path beside `out`, which takes its place if the block succeeds.

    The only writer of a file always uses the same name, so that killed runs do not pile up large files.
    """
    partial = out.with_name(f".{out.name}.partial" if only_writer else f".{out.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with writing(out):
            out.parent.mkdir(parents=True, exist_ok=True)
            partial.unlink(missing_ok=True)
            if out.exists():
                partial.touch(0o600)
            yield partial
            _copy_permissions(out, partial)
            _flush(partial)
            if overwrite or not _link(partial, out):
                partial.replace(out)
    finally:
        with suppress(OSError):
            partial.unlink()


def _link(partial: Path, out: Path) -> bool:
    """Unlike a rename, it fails where the name is taken. False where the file system has no links."""
    try:
        out.hardlink_to(partial)
    except OSError as error:
        if out.exists():
            raise TakenError(f"{out}: this file exists, so it is left as it is") from error
        return False
    return True


def _copy_permissions(old: Path, new: Path) -> None:
    """Mode, group and access lists, but not the times."""
    if old.exists():
        times = new.stat()
        with suppress(OSError):
            os.chown(new, -1, old.stat().st_gid)
        shutil.copystat(old, new)
        os.utime(new, ns=(times.st_atime_ns, times.st_mtime_ns))


def _flush(*paths: Path) -> None:
    """To the disk. On a network file system, this is also where a full one shows."""
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            os.fsync(file.fileno())


def _exchange(first: Path, second: Path) -> bool:
    """In one step, where the system can: Linux's renameat2 with RENAME_EXCHANGE, which Python does not wrap."""
    rename, working_directory = getattr(ctypes.CDLL(None), "renameat2", None), -100
    return rename is not None and not rename(working_directory, bytes(first), working_directory, bytes(second), 2)
