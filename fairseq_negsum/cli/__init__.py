"""The `negsum` command: argument parsing and printing only. Each subcommand imports its work on demand."""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from fairseq_negsum.base.errors import NegsumError, ReportedError
from fairseq_negsum.base.terminal import tell
from fairseq_negsum.base.version import __version__

_COMMANDS = (
    "setup demo read summarize check explain serve prepare negatives annotate export lead baseline score compare study"
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="negsum",
        description="What comes before and after fairseq-train and fairseq-generate.",
        epilog="To see every stage at work: negsum setup && negsum demo",
    )
    parser.add_argument("--version", action="version", version=f"negsum {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS.split():
        import_module(f"{__name__}.{name}").add_command(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # Searching the libraries' objects for garbage, as they load and at the exit, takes a fifth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # Whatever the locale.
    try:
        with _logging():
            args.run(args)
        sys.stdout.flush()
    except ReportedError:
        return 1
    except NegsumError as error:
        tell(f"negsum: error: {error}")
        return 1
    except BrokenPipeError:  # As with `| head`.
        return 141
    except OSError as error:  # Such as a full disk behind standard output.
        tell(f"negsum: error: {error.filename or 'output'}: {error.strerror or error}")
        return 1
    except KeyboardInterrupt:
        tell("\nnegsum: interrupted")
        return 130
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


@contextmanager
def _logging() -> Iterator[None]:
    """It ends before an error is told, so that nothing follows that, such as what a half-read file held."""
    # A handler on the root logger also stops fairseq's import from turning on every library's INFO lines.
    logging.getLogger().addHandler(handler := _StandardError())
    logging.getLogger("fairseq_negsum").setLevel(logging.INFO)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)


class _StandardError(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "once", False):
            if record.getMessage() in self._shown:
                return
            self._shown.add(record.getMessage())
        prefix = f"negsum: {record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        tell(prefix + record.getMessage())
