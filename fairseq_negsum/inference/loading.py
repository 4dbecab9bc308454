"""From what the user names as the model to something that summarizes."""

import tempfile
from pathlib import Path

import torch

from fairseq_negsum.errors import NegsumError
from fairseq_negsum.inference.abstractive import Abstractive
from fairseq_negsum.inference.bart import Bart
from fairseq_negsum.inference.extractive import Extractive
from fairseq_negsum.inference.extractor_folder import BUNDLED, read_extractor
from fairseq_negsum.inference.options import Options
from fairseq_negsum.requirements import require_fairseq, require_spacy_model
from fairseq_negsum.storage.manifest import MANIFEST_FILE, MODEL_KIND, checked_path, read_manifest

FORMAT_VERSION = 1
Engine = Extractive | Abstractive


def load_engine(model: str | None, device: torch.device) -> Engine:
    if model is None:
        return _extractive(BUNDLED, device)
    path = Path(model)
    if path.is_file():
        require_fairseq()
        from fairseq_negsum.convert.export import export

        with tempfile.TemporaryDirectory() as folder:
            export([path], Path(folder, "model"), Options())
            return load_engine(str(Path(folder, "model")), device)
    if path.suffix == ".pt":
        raise NegsumError(f"{model}: there is no such checkpoint")
    if (path / MANIFEST_FILE).is_file():
        manifest = read_manifest(path, MODEL_KIND, FORMAT_VERSION)
        if manifest.get("model") == "extractor":
            return _extractive(path, device)
        checked_path(path, manifest, "model.safetensors")
    elif path.is_dir() and (checkpoint := next(path.glob("checkpoint*.pt"), None)):
        raise NegsumError(f"{model}: this is a folder of checkpoints. Name one, such as {checkpoint}")
    return Abstractive(Bart(model, device), lambda: _extractive(BUNDLED, device))


def _extractive(folder: Path, device: torch.device) -> Extractive:
    require_spacy_model()
    return Extractive(read_extractor(folder, read_manifest(folder, MODEL_KIND, FORMAT_VERSION)), device)
