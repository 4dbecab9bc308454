"""The results so far, in a private file beside `--out`. Each is kept under a hash of all that went into it."""

import hashlib
import json
import logging
import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.cli.results import Result
from fairseq_negsum.text.records import Failure, Record

logger = logging.getLogger(__name__)


class Progress:
    def __init__(self, out: Path, settings: str) -> None:
        self._out, self._settings, self._path = out, settings, out.with_name(f".{out.name}.progress")
        self._lock = FileLock(out.with_name(f".{out.name}.lock"), blocking=False)
        self.results: dict[str, Result] = {}
        self.earlier = frozenset[str]()

    def open(self) -> None:
        try:
            self._lock.acquire()
            self._file = os.fdopen(os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "r+b", buffering=0)
            for line in self._file.read().split(b"\n"):
                with suppress(ValueError, TypeError):  # A kill may have cut it.
                    self.results.update([json.loads(line)])
        except Timeout as error:
            raise NegsumError(f"--out {self._out}: another run is writing this file") from error
        except OSError as error:
            raise NegsumError(f"--out {self._out}: cannot be written ({error.strerror})") from error
        if self.results:
            logger.info(
                "Going on from the %s results of an interrupted run, as far as they apply", f"{len(self.results):,}"
            )
        self.earlier = frozenset(self.results)

    def key(self, item: Record | Failure) -> str:
        if isinstance(item, Failure):
            return f"{item.id} {item.error}"
        times = [(turn.time, turn.cues) for turn in item.known_turns or ()]
        inputs = (self._settings, item.text, item.summary, item.known_kind, times)
        return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]

    def add(self, key: str, result: Result) -> None:
        """An input that failed is tried again by the next run."""
        self.results[key] = result
        if "error" not in result:
            self._file.write(b"\n" + json.dumps([key, result]).encode())

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    def close(self) -> None:
        if not os.fstat(self._file.fileno()).st_size:
            self.forget()
        self._file.close()
        Path(self._lock.lock_file).unlink(missing_ok=True)
        self._lock.release()
