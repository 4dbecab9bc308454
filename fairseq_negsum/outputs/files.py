"""Results to a file, which appears only when it is whole. A run that is killed goes on where it was."""

import io
import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from fairseq_negsum.base.errors import NegsumError, ReportedError
from fairseq_negsum.base.staging import TakenError, require_outside, staged_file, writing
from fairseq_negsum.base.version import __version__
from fairseq_negsum.outputs import documents, sheets
from fairseq_negsum.outputs.columns import WIDEST, Entry
from fairseq_negsum.outputs.progress import Progress
from fairseq_negsum.outputs.results import Result
from fairseq_negsum.text.records import Failure, Record

logger = logging.getLogger(__name__)

SUFFIXES = (*sheets.SUFFIXES, *documents.WRITERS)
Work = Callable[[Iterator[Record | Failure]], Iterable[Result]]
"""Gives one result for each input, in order."""


class Output:
    def __init__(
        self, path: Path, files: Sequence[str], *, overwrite: bool, encoding: str | None, also_read: Sequence[str] = ()
    ) -> None:
        """`files` hold the inputs. `also_read` is whatever else may name a file or a folder, as a model does."""
        self._path, self._files, self._overwrite, self._encoding = path, files, overwrite, encoding
        self._suffix = path.suffix.lower()
        require_free(path, SUFFIXES, [*files, *also_read], overwrite)
        # A model that was trained anew must not go on from the old one's summaries.
        folders = map(Path, filter(os.path.isdir, also_read))
        self._others = _states([*also_read, *(own for folder in folders for own in sorted(folder.glob("*")))])
        self._inputs = _states(files)

    def write(self, items: Iterable[Record | Failure], work: Work, settings: object) -> list[Result]:
        """Gives every input's result. The `repr` of `settings` holds all else that the results depend on."""
        seen, under_way = list[tuple[str, Entry]](), deque[str]()

        def missing() -> Iterator[Record | Failure]:
            for item in items:
                seen.append((key := progress.key(item), Entry(item.id, item.origins, {})))
                if key not in progress.earlier:
                    under_way.append(key)
                    yield item

        self._progress = Progress(self._path.resolve(), repr((__version__, settings, self._others)))
        with self._progress as progress:
            if self._suffix == ".xlsx":  # Not everything fits into a workbook, which must show before the work.
                items = list(items)
                with writing(self._path):
                    self._write(io.BytesIO(), [Entry(item.id, item.origins, WIDEST) for item in items])
            for result in work(missing()):
                progress.add(under_way.popleft(), result)
            entries = [own._replace(result=progress.results[key] | {"id": own.id}) for key, own in seen]
            if entries:
                self._finish(entries)
                progress.forget()
        return [entry.result for entry in entries]

    def kept(self, key: str, make: Callable[[], list[Any]]) -> list[Any]:
        """For the reader of the items, while `write` takes them."""
        return self._progress.kept(key, make)

    def _finish(self, entries: Sequence[Entry]) -> None:
        if self._inputs != _states(self._files) and any(own.sheet for entry in entries for own in entry.origins):
            raise NegsumError(
                f"{self._files[0]} has changed during this run. Run it again: the results so far are kept"
            )
        if all("error" in entry.result for entry in entries):  # Else a mistyped name would cost the earlier file.
            if len(entries) == 1:
                raise ReportedError(entries[0].result["error"])
            raise NegsumError(f"{len(entries):,} of {len(entries):,} inputs failed, so {self._path} is not written")
        staged = staged_file(self._path.resolve(), only_writer=True, overwrite=self._overwrite)
        try:
            with staged as partial, partial.open("wb") as file:
                self._write(file, entries)
        except TakenError as error:
            raise NegsumError(
                f"--out {self._path}: a file of this name appeared during the run, and is left as it is. The results "
                "are kept: move it away and run the command again, or add --overwrite"
            ) from error
        logger.info("Wrote %s", self._path)

    def _write(self, file: IO[bytes], entries: Sequence[Entry]) -> None:
        if self._suffix in documents.WRITERS:
            file.writelines(f"{line}\n".encode(errors="replace") for line in documents.WRITERS[self._suffix](entries))
        else:
            is_one_file = len(self._files) == 1 and bool(self._inputs)
            sheets.write(file, self._suffix, entries, self._files[0] if is_one_file else None, self._encoding)


def require_free(path: Path, suffixes: Sequence[str], read: Sequence[str], overwrite: bool) -> None:
    with writing(f"--out {path}"):
        if path.suffix.lower() not in suffixes or path.is_dir():
            raise NegsumError(f"--out {path}: name a file that ends in {', '.join(suffixes)}")
        is_taken = path.exists()
    require_outside(path, read)
    for folder in filter(os.path.isdir, read):
        if path.resolve().is_relative_to(Path(folder).resolve()):
            raise NegsumError(f"--out {path}: it lies in {folder}, which this command reads. Choose another place")
    if is_taken and not overwrite:
        raise NegsumError(f"--out {path}: this file exists, so it is left as it is. Name another, or add --overwrite")


def _states(paths: Iterable[str | Path]) -> list[tuple[str, int, int]]:
    files = map(Path, filter(os.path.isfile, paths))
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
