"""Summarization on fairseq. The public interface is the `negsum` command and the names in `__all__`."""

from importlib import import_module
from typing import TYPE_CHECKING

from fairseq_negsum.base.version import __version__ as __version__

if TYPE_CHECKING:
    from fairseq_negsum.api import *  # noqa: F403


def __getattr__(name: str) -> object:
    """`api` is imported when one of its names is first used, which keeps the command's start short."""
    if name == "__all__":
        return [*import_module("fairseq_negsum.api").__all__, "__version__"]
    if not name.startswith("_") and name in (api := import_module("fairseq_negsum.api")).__all__:
        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
