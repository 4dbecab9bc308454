"""The cues by name, ours and the user's."""

import re
import sys
from collections.abc import Collection
from importlib import import_module
from inspect import isabstract
from pathlib import Path
from typing import TypeVar

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.cues.base import Cue, CueOptions

CUES: dict[str, type[Cue]] = {}
_RESERVED = ("none", "source", "target")  # A cue's files are named as the sources' and the targets' are.
C = TypeVar("C", bound=type[Cue])


def register_cue(cue: C) -> C:
    """A decorator, after which `--cues` takes the class's `name`."""
    name, place = getattr(cue, "name", None), f"{cue.__module__}.{cue.__qualname__}"
    if not issubclass(cue, Cue) or isabstract(cue):
        raise NegsumError(f"{place}: a cue is a subclass of fairseq_negsum.Cue with an `edit` method")
    if not isinstance(name, str) or not re.fullmatch("[a-z][a-z0-9-]*", name) or name in _RESERVED:
        raise NegsumError(
            f"{place}: its `name` must be lower-case letters, digits and hyphens, other than "
            f"{', '.join(_RESERVED)}, not {name!r}"
        )
    if CUES.setdefault(name, cue) is not cue:
        raise NegsumError(f"{place}: there is a cue named {name} already")
    return cue


def import_cues(module: str) -> None:
    """A module's name or a Python file. A file's folder joins the path, so that worker processes find it too."""
    name, path, before = module, Path(module), len(CUES)
    if path.suffix == ".py":
        if not path.is_file():
            raise NegsumError(f"--cue-module {module}: there is no such file")
        name = path.stem
        sys.path.append(str(path.resolve().parent))
    known = name in sys.modules
    try:
        imported = import_module(name)
    except (ImportError, SyntaxError, TypeError, ValueError) as error:
        raise NegsumError(f"--cue-module {module}: {error}") from error
    if path.suffix == ".py" and Path(getattr(imported, "__file__", None) or "").resolve() != path.resolve():
        raise NegsumError(f"--cue-module {module}: another module is called {name}. Rename the file")
    if len(CUES) == before and not known:
        raise NegsumError(f"--cue-module {module}: it has no class marked @register_cue")


def split_cue_names(names: str) -> list[str]:
    """Comma-separated names, or `none`."""
    parsed = list(dict.fromkeys(name.strip() for name in names.split(",")))
    return [] if parsed == ["none"] else parsed


def parse_cue_names(names: str, prepared: Collection[str] = (), flag: str = "--cues") -> list[str]:
    """Training reads a cue's negatives from their files, so a `prepared` cue need not be registered."""
    known = list(dict.fromkeys([*CUES, *prepared]))
    for name in (parsed := split_cue_names(names)):
        if name not in known:
            raise NegsumError(
                f"{flag} {names}: {name!r} is not a cue. Give one or more of {', '.join(known)}, or 'none' alone"
            )
    return parsed


def build_cues(names: str, options: CueOptions) -> list[Cue]:
    return [CUES[name](options) for name in parse_cue_names(names)]
