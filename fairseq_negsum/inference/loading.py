"""From what the user names as the model to something that summarizes. Each engine is imported when it is needed."""

from __future__ import annotations

import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairseq_negsum.errors import NegsumError
from fairseq_negsum.inference.abstractive import Abstractive
from fairseq_negsum.inference.options import Options
from fairseq_negsum.requirements import require_ctranslate2, require_fairseq, require_spacy_model
from fairseq_negsum.storage.manifest import MANIFEST_FILE, MODEL_KIND, checked_path, read_manifest

if TYPE_CHECKING:
    import torch

    from fairseq_negsum.inference.extractive import Extractive
    from fairseq_negsum.inference.fast_bart import FastBart

    Engine = Extractive | Abstractive

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Hardware:
    device: str | None = None
    threads: int | None = None

    def for_torch(self) -> torch.device:
        from fairseq_negsum.nn.device import choose_device

        return choose_device(self.device, self.threads)


def load_engine(model: str | None, hardware: Hardware, fast: bool = False) -> Engine:
    path = Path(model or "")
    manifest = read_manifest(path, MODEL_KIND, FORMAT_VERSION) if model and (path / MANIFEST_FILE).is_file() else None
    if model is None or (manifest or {}).get("model") == "extractor":
        if fast:
            raise NegsumError("--fast applies to a BART only. Name one with --model")
        return _extractive(None if model is None else path, hardware)
    if fast:
        require_ctranslate2()
    if path.is_file():
        require_fairseq()
        from fairseq_negsum.convert.export import export

        with tempfile.TemporaryDirectory() as folder:
            export([path], Path(folder, "model"), Options(), fast=fast)
            return load_engine(str(Path(folder, "model")), hardware, fast)
    if path.suffix == ".pt":
        raise NegsumError(f"{model}: there is no such checkpoint")
    if manifest is not None:
        checked_path(path, manifest, "model.safetensors")
    elif path.is_dir() and (checkpoint := next(path.glob("checkpoint*.pt"), None)):
        raise NegsumError(f"{model}: this is a folder of checkpoints. Name one, such as {checkpoint}")
    if fast:
        return Abstractive(_fast_bart(model, manifest, hardware), lambda: _extractive(None, hardware))
    from fairseq_negsum.inference.bart import Bart

    return Abstractive(Bart(model, hardware.for_torch()), lambda: _extractive(None, hardware))


def _fast_bart(model: str, manifest: dict[str, Any] | None, hardware: Hardware) -> FastBart:
    from fairseq_negsum.inference.fast_bart import FOLDER, FastBart
    from fairseq_negsum.inference.fast_export import write_fast_bart

    if manifest is not None and (names := [name for name in manifest["files"] if name.startswith(f"{FOLDER}/")]):
        for name in names:
            checked_path(Path(model), manifest, name)
        return FastBart(Path(model, FOLDER), hardware.device, hardware.threads)
    logger.info("Converting %s for CTranslate2. A folder from `negsum export --fast` starts at once", model)
    with tempfile.TemporaryDirectory() as folder:
        write_fast_bart(model, Path(folder, FOLDER))
        return FastBart(Path(folder, FOLDER), hardware.device, hardware.threads)


def _extractive(folder: Path | None, hardware: Hardware) -> Extractive:
    require_spacy_model()
    from fairseq_negsum.inference.extractive import Extractive
    from fairseq_negsum.inference.extractor_folder import BUNDLED, read_extractor

    device, folder = hardware.for_torch(), folder or BUNDLED
    return Extractive(read_extractor(folder, read_manifest(folder, MODEL_KIND, FORMAT_VERSION)), device)
