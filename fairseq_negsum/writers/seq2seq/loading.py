"""From a name or a folder to the model, under the engine that was asked for."""

import logging
import tempfile
from pathlib import Path

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.hub import settings_folder
from fairseq_negsum.base.model_folder import WEIGHTS_FILE, model_manifest
from fairseq_negsum.writers.seq2seq.model import Seq2Seq
from fairseq_negsum.writers.seq2seq.settings import FILES, Settings

logger = logging.getLogger(__name__)


def load_seq2seq(name: str, hardware: Hardware, fast: bool, step: int = 1) -> Seq2Seq:
    """`step` is `Fast`'s."""
    folder = settings_folder(name, FILES)
    settings = Settings.read(folder, name)
    if fast:
        from fairseq_negsum.writers.seq2seq.conversion import unsupported

        if not (lacking := unsupported(folder)):
            return _load_fast(name, folder, settings, hardware, step)
        logger.warning("CTranslate2 has no %s, so %s runs under transformers", lacking, name)
    from fairseq_negsum.writers.seq2seq.exact import Exact

    return Exact(name, settings, hardware)


def _load_fast(name: str, folder: Path, settings: Settings, hardware: Hardware, step: int) -> Seq2Seq:
    from fairseq_negsum.base.cache import UnfitError, load_checked
    from fairseq_negsum.writers.seq2seq.conversion import FOLDER, convert, converted, require_current
    from fairseq_negsum.writers.seq2seq.fast import Fast

    def load(parent: Path) -> Fast:
        require_current(parent / FOLDER, settings)
        return Fast(parent / FOLDER, settings, hardware, step)

    if not Path(name).is_dir():  # Then the folder's name is the revision.
        return converted(name, folder.name, load)
    manifest = model_manifest(name) or {"files": {}}
    if files := [file for file in manifest["files"] if file.startswith(f"{FOLDER}/")]:
        try:
            return load_checked(folder, manifest, [*files, WEIGHTS_FILE], load)
        except UnfitError as error:
            logger.warning("%s, so the model is converted again", error)
    logger.info("Converting %s for CTranslate2. A new folder from `negsum export --fast` starts at once", name)
    # The user's files are never replaced, and a copy in the cache would outlive a private folder.
    with tempfile.TemporaryDirectory() as temporary:
        convert(name, Path(temporary, FOLDER))
        return load(Path(temporary))
