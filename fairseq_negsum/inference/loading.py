"""From what the user names as the model to its engine."""

from importlib import import_module
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.model_folder import model_manifest
from fairseq_negsum.inference.automatic import ANY_FORM, WRITTEN, Automatic
from fairseq_negsum.inference.bundles import BUNDLED, BUNDLED_FOR_MEETINGS
from fairseq_negsum.inference.engine import Engine
from fairseq_negsum.inference.questioned import Questioned
from fairseq_negsum.writers.loading import Writers, is_decoder

LOADERS = {"extractor": "extractive", "bart": "abstractive", "encoder-decoder": "adapted", "taught": "taught"}
"""For each kind of model that needs no writer, the module here whose `load(model, hardware, fast)` gives its engine."""
READY = (*WRITTEN, "meeting", "extract")
"""The user's own model folder of such a name comes first."""
_FOLDERS = {"extract": BUNDLED, "meeting": BUNDLED_FOR_MEETINGS}
_WITHOUT_MANIFEST = "bart"


def load_engine(model: str | None, writers: Writers, fast: bool = False) -> Engine:
    """`model` is a ready model, a folder or a name on the hub. Only the module that it needs is imported."""
    if model is None or (model in WRITTEN and not _is_model_folder(model)):
        return Questioned(Automatic(model, writers, lambda name: _load(name, writers)), writers)
    if _kind(folder := _folder(model)) == "meeting":
        return Questioned(_load(model, writers), writers)
    if writers.name is not None:
        raise NegsumError(f"--writer is for the ready models that write, and not for --model {model}")
    if model_manifest(folder) is None and is_decoder(model):
        own = Writers(model, None, writers.hardware)
        return Questioned(Automatic(ANY_FORM, own, lambda name: _load(name, own)), own)
    return _load(model, writers, fast)


def _load(model: str, writers: Writers, fast: bool = False) -> Engine:
    if (kind := _kind(folder := _folder(model))) == "meeting":
        from fairseq_negsum.inference.minutes.engine import Minutes

        return Minutes(Path(folder), writers)
    engine: Engine = import_module(f"{__package__}.{LOADERS[kind]}").load(folder, writers.hardware, fast)
    return engine


def _folder(model: str) -> str:
    return model if _is_model_folder(model) else str(_FOLDERS.get(model, model))


def published_name(model: str) -> str | None:
    """The published encoder-decoder that a ready model stands for in training. None for a folder or a hub's name."""
    if model not in READY or _is_model_folder(model):
        return None
    if model not in (names := ("chat", "chat-small", "ticket")):
        raise NegsumError(f"{model}: this ready model is no encoder-decoder. Those are {', '.join(names)}")
    return "chat" if model == "ticket" else model


def _is_model_folder(model: str) -> bool:
    return Path(model, "config.json").is_file()


def _kind(model: str) -> str:
    manifest = model_manifest(model)
    if manifest is None and (checkpoint := next(Path(model).glob("checkpoint*.pt"), None)):
        raise NegsumError(f"{model}: this is a folder of checkpoints. Name one, such as {checkpoint}")
    if (kind := _WITHOUT_MANIFEST if manifest is None else str(manifest.get("model"))) not in (*LOADERS, "meeting"):
        raise NegsumError(f"{model}: this fairseq_negsum knows no model of the kind {kind!r}. Upgrade it")
    return kind
