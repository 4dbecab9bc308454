"""From what the user names as the model to its engine."""

from importlib import import_module
from pathlib import Path

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.model_folder import model_manifest
from fairseq_negsum.inference.automatic import Automatic
from fairseq_negsum.inference.bundles import BUNDLED, BUNDLED_FOR_MEETINGS
from fairseq_negsum.inference.engine import Engine

LOADERS = {
    "extractor": "extractive",
    "bart": "abstractive",
    "encoder-decoder": "adapted",
    "ready": "ready",
    "meeting": "minutes.engine",
}
"""For each kind of model, the module here whose `load(model, hardware, fast)` gives its engine."""
READY = {"chat": "ready", "chat-small": "ready", "ticket": "ready", "meeting": "meeting", "extract": "extractor"}
"""The kind of each model that has a name of ours. The user's own model folder of such a name comes first."""
_FOLDERS = {"extract": BUNDLED, "meeting": BUNDLED_FOR_MEETINGS}
_WITHOUT_MANIFEST = "bart"


def load_engine(model: str | None, hardware: Hardware, fast: bool = False) -> Engine:
    """`model` is a ready model, a folder or a name on the hub. Only the module that it needs is imported."""
    if model is None:
        return Automatic(lambda name: load_engine(name, hardware))
    kind, name = _kind(model), model if _is_model_folder(model) else str(_FOLDERS.get(model, model))
    engine: Engine = import_module(f"{__package__}.{LOADERS[kind]}").load(name, hardware, fast)
    return engine


def published_name(model: str) -> str | None:
    """The published model that writes for a ready one. None for a folder or a name on the hub."""
    if model not in READY or _is_model_folder(model):
        return None
    from fairseq_negsum.inference.ready import RECIPES

    if model not in RECIPES:
        raise NegsumError(f"{model}: this ready model is no encoder-decoder. Those are {', '.join(RECIPES)}")
    return RECIPES[model].model


def _is_model_folder(model: str) -> bool:
    return Path(model, "config.json").is_file()


def _kind(model: str) -> str:
    if model in READY and not _is_model_folder(model):
        return READY[model]
    manifest = model_manifest(model)
    if manifest is None and (checkpoint := next(Path(model).glob("checkpoint*.pt"), None)):
        raise NegsumError(f"{model}: this is a folder of checkpoints. Name one, such as {checkpoint}")
    if (kind := _WITHOUT_MANIFEST if manifest is None else str(manifest.get("model"))) not in LOADERS:
        raise NegsumError(f"{model}: this fairseq_negsum knows no model of the kind {kind!r}. Upgrade it")
    return kind
