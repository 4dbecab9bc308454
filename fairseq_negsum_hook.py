"""Lets `import fairseq` succeed on Python 3.11 and later.

fairseq's config dataclasses use other dataclasses as defaults, and Python now refuses a default that is
not hashable. So they are made hashable, and only while fairseq is being imported.

`fairseq-train` imports fairseq before it reads `--user-dir`, so a `.pth` file loads this module when
Python starts. It stands outside the package because fairseq does not scan a `--user-dir` that has
already been imported.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # Importing `typing` would slow the start of every Python process.
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def _execute_with_hashable_configs(execute: Callable[[ModuleType], None], module: ModuleType) -> None:
    import dataclasses

    # Patching the public decorator instead would outlive the import, in every `from dataclasses import`.
    process_class = vars(dataclasses)["_process_class"]

    def process_hashable(cls: type, *args: object, **kwargs: object) -> object:
        processed = process_class(cls, *args, **kwargs)
        if processed.__module__.startswith("fairseq.") and processed.__hash__ is None:
            processed.__hash__ = object.__hash__
        return processed

    vars(dataclasses)["_process_class"] = process_hashable
    try:
        execute(module)
    finally:
        vars(dataclasses)["_process_class"] = process_class


class _FairseqFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "fairseq":
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module
            vars(spec.loader)["exec_module"] = lambda module: _execute_with_hashable_configs(execute, module)
        return spec


sys.meta_path.insert(0, _FairseqFinder())
