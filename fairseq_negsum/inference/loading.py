"""From what the user names as the model to its engine."""

from importlib import import_module
from pathlib import Path

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.inference.engine import Engine
from fairseq_negsum.inference.model_folder import BUNDLED, model_manifest

LOADERS = {"extractor": "extractive", "bart": "abstractive"}
"""For each kind that a manifest can name, the module here whose `load(model, hardware, fast)` gives its engine."""
_WITHOUT_MANIFEST = "bart"


def load_engine(model: str | None, hardware: Hardware, fast: bool = False) -> Engine:
    """`model` is a folder or a name on the hub. Only the module that it needs is imported."""
    model = str(BUNDLED) if model is None else model
    manifest = model_manifest(model)
    if manifest is None and (checkpoint := next(Path(model).glob("checkpoint*.pt"), None)):
        raise NegsumError(f"{model}: this is a folder of checkpoints. Name one, such as {checkpoint}")
    if (kind := _WITHOUT_MANIFEST if manifest is None else manifest.get("model")) not in LOADERS:
        raise NegsumError(f"{model}: this fairseq_negsum knows no model of the kind {kind!r}. Upgrade it")
    engine: Engine = import_module(f"{__package__}.{LOADERS[kind]}").load(model, hardware, fast)
    return engine
