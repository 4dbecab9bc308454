"""From a name or a folder to the model, under the engine that was asked for."""

import logging
import tempfile
from pathlib import Path

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.hub import settings_folder
from fairseq_negsum.base.manifest import checked_path, is_edited
from fairseq_negsum.base.model_folder import WEIGHTS_FILE, model_manifest
from fairseq_negsum.writers.seq2seq.model import Seq2Seq
from fairseq_negsum.writers.seq2seq.settings import FILES, Settings

logger = logging.getLogger(__name__)


def load_seq2seq(name: str, hardware: Hardware, fast: bool, step: int = 1) -> Seq2Seq:
    """`step` is `Fast`'s."""
    folder = settings_folder(name, FILES)
    settings = Settings.read(folder, name)
    if fast:
        from fairseq_negsum.writers.seq2seq.conversion import ARCHITECTURES, FOLDER, convert, converted
        from fairseq_negsum.writers.seq2seq.fast import Fast

        if settings.architecture not in ARCHITECTURES:
            logger.warning("CTranslate2 has no %s model, so %s runs under transformers", settings.architecture, name)
        elif not Path(name).is_dir():  # Then the folder's name is the revision.
            return converted(name, folder.name, lambda own: Fast(own / FOLDER, settings, hardware, step))
        elif _has_conversion(folder, FOLDER):
            return Fast(folder / FOLDER, settings, hardware, step)
        else:  # A copy in the cache would outlive the user's private folder.
            logger.info("Converting %s for CTranslate2. A folder from `negsum export --fast` starts at once", name)
            with tempfile.TemporaryDirectory() as temporary:
                convert(name, Path(temporary, FOLDER))
                return Fast(Path(temporary, FOLDER), settings, hardware, step)
    from fairseq_negsum.writers.seq2seq.exact import Exact

    return Exact(name, settings, hardware)


def _has_conversion(folder: Path, subfolder: str) -> bool:
    """Of the weights that the folder holds now."""
    if (manifest := model_manifest(str(folder))) is None:
        return False
    files = [checked_path(folder, manifest, name) for name in manifest["files"] if name.startswith(f"{subfolder}/")]
    return bool(files) and not is_edited(folder, manifest, WEIGHTS_FILE)
