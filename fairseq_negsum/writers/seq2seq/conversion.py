"""Converts an encoder-decoder for CTranslate2, and keeps what was converted from the hub."""

import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.hub import load_model, load_tokenizer, settings_folder
from fairseq_negsum.base.manifest import checked_path, read_manifest, write_manifest
from fairseq_negsum.base.staging import staged_folder
from fairseq_negsum.writers.seq2seq.fast import TOKENIZER_FILE
from fairseq_negsum.writers.seq2seq.settings import FILES, Settings

logger = logging.getLogger(__name__)

FOLDER = "ctranslate2"
"""Within a model folder."""
# By transformers' name for the architecture: CTranslate2's loader, and the settings that it asks for and no model has.
ARCHITECTURES: dict[str, tuple[str, dict[str, bool]]] = {
    "bart": ("BartLoader", {"normalize_before": False, "normalize_embedding": True}),
    "mbart": ("MBartLoader", {"normalize_before": True, "normalize_embedding": True}),
    "pegasus": ("PegasusLoader", {"normalize_before": True, "normalize_embedding": False}),
    "t5": ("T5Loader", {}),
    "mt5": ("T5Loader", {}),
}
_KIND, _VERSION, _WEIGHTS = "conversion", 1, "int8"


def convert(name: str, folder: Path, revision: str | None = None) -> None:
    settings = Settings.read(settings_folder(name, FILES, revision), name)
    if settings.architecture not in ARCHITECTURES:
        raise NegsumError(f"CTranslate2 has no {settings.architecture} model. Leave out --fast")
    tokenizer = load_tokenizer(name, revision=revision)
    model = load_model("AutoModelForSeq2SeqLM", name, revision=revision)
    from ctranslate2.converters import transformers as loaders

    config, (loader_name, more) = model.config, ARCHITECTURES[model.config.model_type]
    config.update(more)
    loader = getattr(loaders, loader_name)()
    try:
        spec = loader.get_model_spec(model)
        loader.set_vocabulary(spec, list(map(str, range(config.vocab_size))))
        spec.config.bos_token = spec.config.unk_token = str(settings.pad)
        spec.config.eos_token, spec.config.decoder_start_token = str(settings.eos), str(settings.start)
        spec.validate()
    except (KeyError, ValueError) as error:
        raise NegsumError(f"{name}: CTranslate2 cannot convert it ({first_line(error)})") from error
    spec.optimize(quantization=_WEIGHTS)
    folder.mkdir()
    spec.save(str(folder))
    (folder / TOKENIZER_FILE).write_text(tokenizer.backend_tokenizer.to_str(), encoding="utf-8")


def cache_folder() -> Path:
    return Path(os.environ.get("NEGSUM_CACHE") or platformdirs.user_cache_path("fairseq_negsum"))


def converted(name: str, revision: str, fetch: Callable[[], object] = lambda: None) -> Path:
    """A folder with a hub model's settings and its conversion. `fetch` is called if the weights are needed.

    It is never seen half written, a second process waits for the first, and one with a cut file is made again.
    """
    folder = cache_folder() / f"{name.replace('/', '--')}--{revision}"
    if _is_whole(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_whole(folder):
                fetch()
                logger.info("Converting %s for CTranslate2, once. It is kept in %s", name, folder)
                shutil.rmtree(folder, ignore_errors=True)
                with staged_folder(folder, _KIND) as new:
                    convert(name, new / FOLDER, revision)
                    for file in filter(Path.exists, map(settings_folder(name, FILES, revision).joinpath, FILES)):
                        shutil.copyfile(file, new / file.name)
                    write_manifest(new, _KIND, _VERSION, {"model": name, "revision": revision})
    except OSError as error:
        raise NegsumError(
            f"{folder}: cannot be written ({error.strerror}). Name another place in NEGSUM_CACHE"
        ) from error
    return folder


def _is_whole(folder: Path) -> bool:
    try:
        manifest = read_manifest(folder, _KIND, _VERSION)
        return all(checked_path(folder, manifest, name) for name in manifest["files"])
    except NegsumError:
        return False
