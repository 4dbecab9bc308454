"""A Whisper by its name: downloaded, converted for CTranslate2 once, and loaded."""

import logging
import os
import shutil
from functools import lru_cache
from pathlib import Path
from typing import Any

from fairseq_negsum.base import hub
from fairseq_negsum.base.cache import PLAIN_KIND, cached
from fairseq_negsum.base.devices import Hardware, needing_cublas
from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.manifest import checksum
from fairseq_negsum.base.model_folder import WEIGHTS_FILE
from fairseq_negsum.base.workers import available_cores

logger = logging.getLogger(__name__)

PUBLISHED = {
    "openai/whisper-tiny": ("169d4a4341b33bc18d8881c4b69c2e104e1cc0af", 0.2),
    "openai/whisper-base": ("e37978b90ca9030d5170a5c07aadb050351a65bb", 0.3),
    "openai/whisper-small": ("973afd24965f72e36ca33b3055d56a652f456b4d", 1.0),
}
"""Each one's revision and gigabytes."""
_FEATURES_FILE, _TOKENIZER_FILE = "preprocessor_config.json", "tokenizer.json"
_SETTINGS = ("config.json", _FEATURES_FILE, "generation_config.json")


@lru_cache(maxsize=1)
def load_whisper(name: str, hardware: Hardware) -> Any:
    """`name` is a size of OpenAI's, a name on the hub, or a folder in the layout of either library."""
    if Path(name, "model.bin").is_file():
        return _loaded(Path(name), hardware)
    if Path(name).is_dir():
        files = sorted(filter(Path.is_file, Path(name).iterdir()))
        key, revision, size = hub.public_name(name), f"{checksum(*files):08x}", ""
    else:
        key = name = name if "/" in name else f"openai/whisper-{name}"
        revision, gigabytes = PUBLISHED.get(name) or (hub.download(name, _SETTINGS[0]).parent.name, 0)
        size = f" ({gigabytes} GB, Apache-2.0)" * bool(gigabytes)

    def make(folder: Path) -> None:
        _convert(name, None if Path(name).is_dir() else revision, folder)

    def fetch() -> None:
        settings = hub.settings_folder(name, _SETTINGS, revision)
        if getattr(hub.from_pretrained("AutoConfig", str(settings)), "model_type", "") != "whisper":
            raise NegsumError(f"{name}: this is no Whisper model")
        if not Path(name).is_dir() and not (settings / WEIGHTS_FILE).exists():
            logger.info("Downloading %s%s from Hugging Face, once", name, size)
            if size:
                hub.download(name, WEIGHTS_FILE, revision)

    return cached(key, revision, PLAIN_KIND, make, lambda folder: _loaded(folder, hardware), fetch)


def _convert(name: str, revision: str | None, folder: Path) -> None:
    model = hub.load_model("WhisperForConditionalGeneration", name, revision=revision)
    tokenizer = hub.load_tokenizer(name, revision=revision)
    from ctranslate2.converters.transformers import WhisperLoader

    spec = WhisperLoader()(model, tokenizer)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    tokenizer.backend_tokenizer.save(str(folder / _TOKENIZER_FILE))
    if (features := hub.settings_folder(name, _SETTINGS, revision) / _FEATURES_FILE).exists():
        shutil.copyfile(features, folder / _FEATURES_FILE)


def _loaded(folder: Path, hardware: Hardware) -> Any:
    import ctranslate2
    import numpy as np
    from faster_whisper import WhisperModel

    def started(device: str) -> Any:
        kind, _, index = device.partition(":")
        threads = hardware.threads or (0 if "OMP_NUM_THREADS" in os.environ else available_cores())
        model = WhisperModel(str(folder), kind, int(index or 0), "int8" if kind == "cpu" else "auto", threads)
        if kind != "cpu":
            with needing_cublas():
                model.encode(np.zeros((model.model.n_mels, 3000), np.float32))
        return model

    if not (folder / _TOKENIZER_FILE).is_file():  # faster-whisper would fetch another model's.
        raise NegsumError(f"{folder}: there is no {_TOKENIZER_FILE} in it")
    try:
        return hardware.start(started, ctranslate2.get_cuda_device_count() > 0)
    except Exception as error:  # From CTranslate2 and tokenizers.
        raise NegsumError(f"{folder}: cannot be run on {hardware.device or 'cpu'!r} ({first_line(error)})") from error
