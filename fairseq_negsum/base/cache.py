"""Keeps what was converted from the hub, and notices when a converted model has been damaged."""

import hashlib
import logging
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.manifest import is_edited, read_manifest, write_manifest
from fairseq_negsum.base.staging import staged_folder

logger = logging.getLogger(__name__)
T = TypeVar("T")

PLAIN_KIND = "conversion"
"""The one kind that its folders are not named for."""
_VERSION, _STAMP = 1, ".negsum-stamp"
_TRUSTED_SECONDS = 7 * 24 * 3600  # A failing disk changes bytes, but no file's times.


class UnfitError(NegsumError):
    """A converted model has to be made again."""


def cache_folder() -> Path:
    return Path(os.environ.get("NEGSUM_CACHE") or platformdirs.user_cache_path("fairseq_negsum"))


def cached(
    name: str,
    revision: str,
    kind: str,
    make: Callable[[Path], None],
    load: Callable[[Path], T],
    fetch: Callable[[], object] = lambda: None,
) -> T:
    """`load` of the folder that `make` filled, once and after `fetch`. `kind` tells sorts of conversion apart.

    The folder is never seen half written, and a second process waits for the first. It is made again if it is
    damaged, or if `load` raises `UnfitError`.
    """
    folder = cache_folder() / "--".join([*name.split("/"), revision, *[kind] * (kind != PLAIN_KIND)])

    def opened() -> T:
        try:
            manifest = read_manifest(folder, kind, _VERSION)
        except NegsumError as error:
            raise UnfitError(str(error)) from error
        return load_checked(folder, manifest, manifest["files"], load)

    with suppress(UnfitError):
        return opened()
    with _writing(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{folder}.lock").acquire()
    with lock:
        try:
            return opened()
        except UnfitError as error:
            if folder.exists():
                logger.warning("%s, so it is made again", error)
        fetch()
        logger.info("Converting %s, once. It is kept in %s", name, folder)
        shutil.rmtree(folder, ignore_errors=True)
        with staged_folder(folder, kind) as new, _writing(folder):
            make(new)
            write_manifest(new, kind, _VERSION, {"model": name, "revision": revision})
    return opened()


def load_checked(folder: Path, manifest: dict[str, Any], names: Collection[str], load: Callable[[Path], T]) -> T:
    """`load(folder)`, or `UnfitError` if one of these files is not as it was written.

    Their checksums take long. So a stamp in the cache vouches for them, until a file is touched or `load` fails.
    """

    def verify() -> None:
        for name in names:
            try:
                if is_edited(folder, manifest, name):
                    raise UnfitError(f"{folder / name} is not as it was written")
            except OSError as error:
                raise UnfitError(f"{folder / name} cannot be read ({error.strerror})") from error

    stamp = cache_folder() / "verified" / f"{_digest(folder.resolve())}{_STAMP}"
    state = _digest([(_status(folder / name), manifest.get("checksums", {}).get(name)) for name in names])
    if not _vouches(stamp, state):
        verify()
        with suppress(OSError):
            stamp.parent.mkdir(parents=True, exist_ok=True)
            stamp.write_text(state)
            for other in filter(_has_expired, stamp.parent.glob(f"*{_STAMP}")):
                other.unlink()
    try:
        return load(folder)
    except Exception:  # Each library has its own.
        verify()
        raise


def _vouches(stamp: Path, state: str) -> bool:
    try:
        return stamp.read_bytes() == state.encode() and not _has_expired(stamp)
    except OSError:
        return False


def _has_expired(stamp: Path) -> bool:
    return time.time() - stamp.stat().st_mtime > _TRUSTED_SECONDS


def _status(path: Path) -> tuple[int, ...] | None:
    """No write leaves this as it was, since a program cannot set the time of the last change."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NegsumError(
            f"{folder}: cannot be written ({error.strerror or error}). Name another place in NEGSUM_CACHE"
        ) from error
