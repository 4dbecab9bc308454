"""Lets whoever asked for long work abandon it, or do something else, between its pieces."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_callback = ContextVar[Callable[[], None] | None]("pause", default=None)


def pause() -> None:
    """It may raise a `BaseException`, and may run the calling engine on other inputs before it returns."""
    if (callback := _callback.get()) is not None:
        callback()


@contextmanager
def on_pause(callback: Callable[[], None]) -> Iterator[None]:
    """For this thread alone."""
    token = _callback.set(callback)
    try:
        yield
    finally:
        _callback.reset(token)
