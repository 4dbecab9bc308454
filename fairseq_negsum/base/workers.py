"""Ordered work over worker processes."""

import multiprocessing
import os
import queue
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from fairseq_negsum.base.errors import NegsumError

T = TypeVar("T")
R = TypeVar("R")
_NUMBER = "NEGSUM_WORKER"


def available_cores() -> int:
    """The cores that this process may use, which in a cluster job are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def chunked(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def ready_chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Like `chunked`, but early results come soon: the first chunk is small, and none waits long for a pipe."""
    waiting: queue.Queue[tuple[T] | Exception | None] = queue.Queue(size)

    def read() -> None:
        try:
            for item in items:
                waiting.put((item,))
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    chunk: list[T] = []
    wanted = min(2, size)
    while True:
        try:
            entry = waiting.get(timeout=0.5 if chunk else None)
        except queue.Empty:
            yield chunk
            chunk = []
            continue
        if not isinstance(entry, tuple):
            break
        chunk += entry
        if len(chunk) == wanted:
            yield chunk
            chunk, wanted = [], size
    if chunk:
        yield chunk
    if entry is not None:
        raise entry


def worker_number() -> int:
    """From 0, which is also the main process's."""
    return int(os.environ.get(_NUMBER, 0))


def _start_worker(started: Any) -> None:
    with started.get_lock():
        os.environ[_NUMBER] = str(started.value)
        started.value += 1
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl-C, once.
    os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Otherwise the workers of a killed command would wait for ever."""
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def parallel_map(function: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Like `map`, reading only a few items ahead. A single item is not worth a new process."""
    iterator = iter(items)
    head = list(islice(iterator, 2))
    if workers == 1 or len(head) < 2:
        yield from map(function, chain(head, iterator))
        return
    # A forked child of a process that has used torch's threads can hang.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (context.Value("i"),))
    try:
        pending: deque[Future[R]] = deque()
        for item in chain(head, iterator):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise NegsumError("a worker process was killed, probably for lack of memory. Try fewer --workers") from error
    finally:
        pool.shutdown(cancel_futures=True)
