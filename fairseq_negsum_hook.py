"""Lets `import fairseq` succeed on Python 3.11 and later, and `--user-dir fairseq_negsum` work from any folder.

fairseq's config dataclasses use other dataclasses as defaults, and Python now refuses a default that is
not hashable. So they are made hashable, and only while fairseq is being imported.

`fairseq-train` imports fairseq before it reads `--user-dir`, so a `.pth` file loads this module when
Python starts. It stands outside the package so that starting Python imports nothing more.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # Importing `typing` would slow the start of every Python process.
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_PLUGIN = "fairseq_negsum"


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
    _find_the_plugin_by_its_name(sys.modules["fairseq.utils"])


def _find_the_plugin_by_its_name(utils: ModuleType) -> None:
    """fairseq would miss an editable install, and import the plugin twice through a link of another name."""
    from importlib import import_module
    from pathlib import Path

    stock_import = utils.import_user_module

    def import_user_module(args: object) -> None:
        given = Path(getattr(args, "user_dir", None) or "/")
        folder = given.resolve()
        is_checkout = folder.name == _PLUGIN and (folder / "__init__.py").is_file()
        if not is_checkout and given != Path(_PLUGIN):
            stock_import(args)
            return
        if is_checkout and _PLUGIN not in sys.modules:
            sys.path.insert(0, str(folder.parent))
        import_module(_PLUGIN).register()

    vars(utils)["import_user_module"] = import_user_module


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
