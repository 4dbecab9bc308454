"""The one kind of error that is the user's to fix."""

from collections.abc import Iterator
from contextlib import contextmanager

from fairseq_negsum.base.terminal import visible


class NegsumError(Exception):
    """Bad input or a missing requirement. The message names the file, the place and the cause."""

    for_a_log: str | None = None
    """In the message's place, where that quotes another program, which may echo a user's text."""


class ModelError(NegsumError):
    """A model cannot be loaded, which is no single input's fault."""


class ReportedError(NegsumError):
    """The message has been shown, and only the exit status is left to set."""


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """End the process with the message alone. For code that runs inside fairseq's own commands."""
    try:
        yield
    except NegsumError as error:
        raise SystemExit(visible(f"fairseq_negsum: error: {error}")) from error


def first_line(error: BaseException) -> str:
    """A library's error, cut down to fit in one of our messages."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
