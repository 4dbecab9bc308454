"""fairseq writes only the first file of a save atomically, and copies it over `checkpoint_last.pt` in place.

So a kill or a full disk can destroy the one checkpoint to resume from. After a failed write it also tries
again without rewinding the file, and ends in a traceback.
"""

import shutil
from pathlib import Path
from typing import Any

from fairseq import checkpoint_utils
from fairseq.file_io import PathManager

from fairseq_negsum.base.errors import exit_on_user_error
from fairseq_negsum.base.staging import staged_file
from fairseq_negsum.plugin.data.checkpoint import save_checkpoint


def save_atomically() -> None:
    stock_save, stock_copy = checkpoint_utils.torch_persistent_save, PathManager.copy

    @exit_on_user_error()
    def save(state: Any, filename: Any, async_write: bool = False) -> None:
        if async_write or "://" in str(filename):
            stock_save(state, filename, async_write)
            return
        with staged_file(Path(filename), only_writer=True) as partial:
            save_checkpoint(state, partial)

    @exit_on_user_error()
    def copy(src_path: str, dst_path: str, overwrite: bool = False) -> Any:
        if not overwrite or "://" in src_path + dst_path:
            return stock_copy(src_path, dst_path, overwrite)
        with staged_file(Path(dst_path), only_writer=True) as partial:
            shutil.copyfile(src_path, partial)
        return True

    checkpoint_utils.torch_persistent_save = save
    PathManager.copy = staticmethod(copy)
