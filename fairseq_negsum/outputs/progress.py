"""The results so far, in a private file beside `--out`. Each is kept under a hash of all that went into it."""

import hashlib
import json
import logging
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.staging import writing
from fairseq_negsum.outputs.results import Result
from fairseq_negsum.text.records import Failure, Record

logger = logging.getLogger(__name__)


class Progress:
    def __init__(self, out: Path, settings: str) -> None:
        self._out, self._settings, self._path = out, settings, out.with_name(f".{out.name}.progress")
        self.results: dict[str, Result] = {}
        self.earlier = frozenset[str]()

    def __enter__(self) -> "Progress":
        lock = FileLock(self._out.with_name(f".{self._out.name}.lock"), blocking=False)
        with writing(f"--out {self._out}"), ExitStack() as stack:
            try:
                stack.enter_context(lock)
            except Timeout as error:
                raise NegsumError(f"--out {self._out}: another run is writing this file") from error
            stack.callback(Path(lock.lock_file).unlink, missing_ok=True)
            descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
            self._file = stack.enter_context(os.fdopen(descriptor, "r+b", buffering=0))
            for line in self._file.read().split(b"\n"):
                with suppress(ValueError, TypeError):  # A kill may have cut it.
                    self.results.update([json.loads(line)])
            self._stack = stack.pop_all()
        if self.results:
            logger.info(
                "Going on from the %s results of an interrupted run, as far as they apply", f"{len(self.results):,}"
            )
        self.earlier = frozenset(self.results)
        return self

    def __exit__(self, *_: object) -> None:
        with writing(self._path), self._stack:
            if not os.fstat(self._file.fileno()).st_size:
                self.forget()

    def key(self, item: Record | Failure) -> str:
        if isinstance(item, Failure):
            return f"{item.id} {item.error}"
        times = [(turn.time, turn.cues) for turn in item.known_turns or ()]
        inputs = (self._settings, item.text, item.summary, item.known_kind, item.is_converted, times)
        return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]

    def add(self, key: str, result: Result) -> None:
        """An input that failed is tried again by the next run."""
        self.results[key] = result
        if "error" not in result:
            with writing(self._path):
                self._file.write(b"\n" + json.dumps([key, result]).encode())

    def kept(self, key: str, make: Callable[[], list[Any]]) -> list[Any]:
        """For slow reading. A transcript is as private as the results, and goes when they do."""
        if key not in self.results and (made := make()):
            self.add(key, {"kept": made})
        return list(self.results.get(key, {}).get("kept", ()))

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)
