"""Replaces a prepared folder only when its successor is complete."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairseq_negsum.data.manifest import listed_files
from fairseq_negsum.errors import NegsumError


def require_replaceable(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise NegsumError(f"--out {out}: this is a file, not a folder")
    present = {path.relative_to(out).as_posix() for path in out.rglob("*") if not path.is_dir()}
    if foreign := sorted(present - listed_files(out)):
        raise NegsumError(
            f"--out {out}: it holds {foreign[0]}, which `negsum prepare` did not write, so it is left "
            "as it is. Choose a new or empty folder"
        )


@contextmanager
def staged_folder(out: Path) -> Iterator[Path]:
    """An empty folder, which takes the place of `out` if the block succeeds."""
    require_replaceable(out)
    target = out.resolve()
    if Path.cwd().is_relative_to(target):
        raise NegsumError(f"--out {out}: the working directory cannot be replaced. Name a folder inside it")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        work = Path(tempfile.mkdtemp(prefix=f".{target.name}.partial-", dir=target.parent))
        new, old = work / "new", work / "old"
        try:
            new.mkdir()
            yield new
            require_replaceable(out)
            if target.exists():
                target.rename(old)
            new.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
            shutil.rmtree(work, ignore_errors=True)
    except OSError as error:
        raise NegsumError(f"--out {out}: cannot be written ({error.strerror or error})") from error
