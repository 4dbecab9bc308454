"""The one thread that runs the models. What waits becomes its next batch, and shorter requests run in its pauses."""

import logging
import threading
import time
from bisect import bisect
from collections.abc import Iterator, Sequence
from concurrent.futures import InvalidStateError
from contextlib import suppress
from typing import Any

from fairseq_negsum.api import Summarizer, check_result
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.pausing import on_pause, pause
from fairseq_negsum.outputs.results import Result
from fairseq_negsum.server.jobs import Job

logger = logging.getLogger(__name__)

_GATHERING = 0.02  # Seconds, for requests that were sent together.
_SIZES = (1000, 8000)  # The work from which a request is of medium size, and from which it is long.
_BATCH = 16_000  # The most work, unless one text is more.
_KEPT = 1 / 3  # Of the time for which it was passed, a batch then runs undisturbed. So it ends under any load.


class FullError(Exception):
    pass


class _Abandoned(BaseException):
    """No engine may take it for a failure."""


class Worker:
    def __init__(self, summarizer: Summarizer, capacity: int) -> None:
        self._summarizer, self.capacity, self._is_closed = summarizer, capacity, False
        self._open: dict[Job, int] = {}
        """Oldest first, each with its request's size. Those under way are among them."""
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def __len__(self) -> int:
        return len(self._open)

    def submit(self, jobs: Sequence[Job]) -> None:
        """All or none. To drop one, cancel its `done`."""
        size = bisect(_SIZES, sum(job.work for job in jobs))
        with self._changed:
            if len(self) + len(jobs) > self.capacity:
                raise FullError
            for job in jobs:
                self._open[job] = size
                job.done.add_done_callback(lambda _, job=job: self._forget(job))  # type: ignore[misc]
            self._changed.notify()

    def close(self, seconds: float) -> bool:
        """Drops all work. Gives whether the model has stopped in that time."""
        with self._changed:
            self._is_closed = True
            for job in list(self._open):
                job.done.cancel()
            self._changed.notify()
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _forget(self, job: Job) -> None:
        with self._changed:
            del self._open[job]

    def _work(self) -> None:
        while not self._is_closed:
            with self._changed:
                self._changed.wait_for(lambda: self._open or self._is_closed)
            time.sleep(_GATHERING)
            self._run(*self._next(len(_SIZES) + 1))

    def _next(self, below: int) -> tuple[list[Job], int]:
        """The oldest job under that size, with those that can share its batch, and their size."""
        with self._changed:
            waiting = [(job, size) for job, size in self._open.items() if size < below]
        if not waiting:
            return [], 0
        (first, size), batch, room = waiting[0], list[Job](), _BATCH
        for job, own in waiting:
            is_alike = (own, job.options, job.is_check) == (size, first.options, first.is_check)
            if is_alike and (job is first or job.work <= room):
                batch.append(job)
                room -= job.work
        return batch, size

    def _run(self, batch: list[Job], size: int) -> None:
        """Where it is abandoned, the jobs that are still wanted stay first in the queue."""
        undisturbed = 0.0

        def look_up() -> None:
            nonlocal undisturbed
            if (start := time.monotonic()) >= undisturbed and (shorter := self._next(size))[0]:
                self._run(*shorter)
                undisturbed = time.monotonic() + _KEPT * (time.monotonic() - start)
            dropped = sum(job.work for job in left if job.done.cancelled())
            if dropped > sum(job.work for job in left if not job.done.done()):  # Then starting again costs less.
                raise _Abandoned

        if not (left := [job for job in batch if not job.done.done()]):
            return
        try:
            with suppress(_Abandoned), on_pause(look_up):
                pause()
                for result in self._results(tuple(left)):
                    with suppress(InvalidStateError):
                        left.pop(0).done.set_result(result)
                    if left:
                        pause()
        except Exception as error:
            if len(batch) > 1:  # One request's fault must not fail another's.
                for job in left:
                    self._run([job], size)
                return
            # Only our own messages are known to hold no text.
            told = (error.for_a_log or str(error)) if isinstance(error, NegsumError) else None
            logger.error("%s", told or f"a request failed: {type(error).__name__}")
            with suppress(InvalidStateError):
                batch[0].done.set_exception(error)

    def _results(self, batch: Sequence[Job]) -> Iterator[Result]:
        records, options, own = [job.record for job in batch], batch[0].options, self._summarizer.loading
        if not batch[0].is_check:
            return self._summarizer.results(records, **options.given())
        given: Any = {name: getattr(own, name) for name in ("writer", "endpoint", "device", "threads")}
        given |= {"model": own.check_model, "kind": options.kind, "masking": options.masking}
        return (check_result(record, **given)[1] for record in records)
