"""`--out`: results to a file, which appears only when it is whole. A run that is killed goes on where it was."""

import argparse
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import TracebackType

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.staging import require_outside, staged_file
from fairseq_negsum.base.version import __version__
from fairseq_negsum.cli.outputs import documents, sheets, workbooks
from fairseq_negsum.cli.outputs.columns import Entry
from fairseq_negsum.cli.outputs.progress import Progress
from fairseq_negsum.cli.results import Result
from fairseq_negsum.text.records import Failure, Record

logger = logging.getLogger(__name__)

SUFFIXES = (*sheets.SUFFIXES, *documents.WRITERS)
_NO_SETTINGS = {"run", "files", "out", "json", "limit", "worst", "threads"}


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help=f"by its name: {', '.join(SUFFIXES)}. A table keeps its rows and columns",
    )


class Output:
    def __init__(self, args: argparse.Namespace, more_inputs: Sequence[str | None] = ()) -> None:
        self._path, self._files, self._encoding = Path(args.out), args.files, args.encoding
        if self._path.suffix.lower() not in SUFFIXES or self._path.is_dir():
            raise NegsumError(f"--out {self._path}: name a file that ends in {', '.join(SUFFIXES)}")
        require_outside(self._path, [*args.files, *more_inputs])
        for folder in (Path(name) for name in (*args.files, args.model) if name and Path(name).is_dir()):
            if self._path.resolve().is_relative_to(folder.resolve()):
                raise NegsumError(
                    f"--out {self._path}: it lies in {folder}, which this command reads. Choose another place"
                )
        settings = {name: value for name, value in vars(args).items() if name not in _NO_SETTINGS}
        # A model that was trained anew must not go on from the old one's summaries.
        model = args.model and _states([args.model, *sorted(Path(args.model).glob("*"))])
        self._progress = Progress(self._path.resolve(), repr((__version__, settings, model)))
        self._inputs = _states(args.files)
        self._seen: list[tuple[str, Entry]] = []

    def __enter__(self) -> "Output":
        self._progress.open()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._progress.close()

    def missing(self, items: Iterable[Record | Failure]) -> Iterator[Record | Failure]:
        """Those that no earlier run has done."""
        for item in items:
            self._seen.append((key := self._progress.key(item), Entry(item.id, item.origins, {})))
            for own in item.origins if self._path.suffix.lower() == ".xlsx" else ():  # Before the work, not after it.
                workbooks.require_room(
                    max(map(str, own.cells.values()), key=len, default=""), own.number or len(self._seen)
                )
            if key not in self._progress.earlier:
                yield item

    def add(self, item: Record | Failure, result: Result) -> None:
        self._progress.add(self._progress.key(item), result)

    def finish(self) -> list[Result]:
        """Writes the file, and gives the results of all inputs."""
        entries = [own._replace(result=self._progress.results[key] | {"id": own.id}) for key, own in self._seen]
        if self._inputs != _states(self._files) and any(own.sheet for entry in entries for own in entry.origins):
            raise NegsumError(
                f"{self._files[0]} has changed during this run. Run it again: the results so far are kept"
            )
        if not all("error" in entry.result for entry in entries):  # Else a mistyped name would cost the earlier file.
            suffix = self._path.suffix.lower()
            with staged_file(self._path.resolve(), only_writer=True) as partial:
                if suffix in documents.WRITERS:
                    lines = (f"{line}\n" for line in documents.WRITERS[suffix](entries))
                    partial.write_text("".join(lines), encoding="utf-8", errors="replace")
                else:
                    is_one_file = len(self._files) == 1 and bool(self._inputs)
                    sheets.write(partial, suffix, entries, self._files[0] if is_one_file else None, self._encoding)
            logger.info("Wrote %s", self._path)
            self._progress.forget()
        return [entry.result for entry in entries]


def _states(paths: Iterable[str | Path]) -> list[tuple[str, int, int]]:
    files = filter(Path.is_file, map(Path, paths))
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
