"""The one thread that runs the models. What waits while it is busy becomes its next batch."""

import logging
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fairseq_negsum.api import Summarizer, check
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.cli import results
from fairseq_negsum.cli.results import Result
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.options import Options

logger = logging.getLogger(__name__)

_GATHERING = 0.02  # Seconds, for requests that were sent together.


class FullError(Exception):
    pass


@dataclass(frozen=True)
class Job:
    record: Record
    options: Options
    summary: str | None = None
    """To be checked, where it is not to be written."""
    done: Future[Result] = field(default_factory=Future)


class Worker:
    def __init__(self, summarizer: Summarizer, checker: dict[str, Any], capacity: int) -> None:
        self._summarizer, self._checker, self.capacity = summarizer, checker, capacity
        self._waiting, self._open = queue.SimpleQueue[Job](), set[Future[Result]]()
        threading.Thread(target=self._work, daemon=True).start()

    def __len__(self) -> int:
        return len(self._open)

    def submit(self, jobs: Sequence[Job]) -> None:
        """All or none. Only the event loop calls this."""
        if len(self) + len(jobs) > self.capacity:
            raise FullError
        for job in jobs:
            self._open.add(job.done)
            job.done.add_done_callback(self._open.discard)
            self._waiting.put(job)

    def _work(self) -> None:
        while True:
            jobs, batches = [self._waiting.get()], dict[tuple[Options, bool], list[Job]]()
            time.sleep(_GATHERING)
            with suppress(queue.Empty):
                while True:
                    jobs.append(self._waiting.get_nowait())
            for job in jobs:
                if job.done.set_running_or_notify_cancel():
                    batches.setdefault((job.options, job.summary is None), []).append(job)
            for batch in batches.values():
                self._run(batch)

    def _run(self, batch: list[Job]) -> None:
        try:
            for job, result in zip(batch, self._results(batch), strict=True):
                job.done.set_result(result)
        except Exception as error:
            left = [job for job in batch if not job.done.done()]
            if len(batch) > 1:  # One request's fault must not fail another's.
                for job in left:
                    self._run([job])
                return
            # Only our own messages are known to hold no text.
            logger.error("%s", error if isinstance(error, NegsumError) else f"a request failed: {type(error).__name__}")
            for job in left:
                job.done.set_exception(error)

    def _results(self, batch: list[Job]) -> Iterator[Result]:
        records, options = [job.record for job in batch], batch[0].options
        if batch[0].summary is None:
            return map(results.of_summary, records, self._summarizer.attempt(records, **options.given()))
        checks = (check(job.record, job.summary or "", kind=options.kind, **self._checker) for job in batch)
        return map(results.of_check, records, checks)
