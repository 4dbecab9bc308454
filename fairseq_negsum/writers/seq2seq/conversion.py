"""Converts an encoder-decoder for CTranslate2."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from fairseq_negsum.base.cache import PLAIN_KIND, UnfitError, cached
from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.hub import load_model, load_tokenizer, settings_folder
from fairseq_negsum.writers.seq2seq.fast import TOKENIZER_FILE
from fairseq_negsum.writers.seq2seq.settings import CONFIG_FILE, FILES, Settings

T = TypeVar("T")

FOLDER = "ctranslate2"
"""Within a model folder."""
# By transformers' name for the architecture: CTranslate2's loader, and the settings that it asks for and no model has.
ARCHITECTURES: dict[str, tuple[str, dict[str, bool]]] = {
    "bart": ("BartLoader", {"normalize_before": False, "normalize_embedding": True}),
    "mbart": ("MBartLoader", {"normalize_before": True, "normalize_embedding": True}),
    "pegasus": ("PegasusLoader", {"normalize_before": True, "normalize_embedding": False}),
    "t5": ("T5Loader", {}),
    "mt5": ("MT5Loader", {}),
}
_WEIGHTS = "int8"
_REVISION_KEY, _REVISIONS = "negsum_revision", {"mt5": 2}
"""Raised for an architecture whose earlier conversions are wrong."""


def unsupported(folder: Path) -> str | None:
    """What this model is, if CTranslate2 has none like it. Its loaders would pass over the difference."""
    config = json.loads((folder / CONFIG_FILE).read_bytes())
    if config["model_type"] not in ARCHITECTURES:
        return f"{config['model_type']} model"
    if config.get("encoder_attention_heads") != config.get("decoder_attention_heads"):
        return "model whose encoder and decoder differ in their heads"
    if config.get("layer_norm_epsilon", 1e-6) != 1e-6:
        return "model with this layer_norm_epsilon"
    return None


def convert(name: str, folder: Path, revision: str | None = None) -> None:
    settings = Settings.read(source := settings_folder(name, FILES, revision), name)
    if lacking := unsupported(source):
        raise NegsumError(f"CTranslate2 has no {lacking}. Leave out --fast")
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
        spec.config.add_attribute(_REVISION_KEY, _REVISIONS.get(settings.architecture, 1))
        spec.validate()
    except (KeyError, ValueError) as error:
        raise NegsumError(f"{name}: CTranslate2 cannot convert it ({first_line(error)})") from error
    spec.optimize(quantization=_WEIGHTS)
    folder.mkdir()
    spec.save(str(folder))
    (folder / TOKENIZER_FILE).write_text(tokenizer.backend_tokenizer.to_str(), encoding="utf-8")


def require_current(folder: Path, settings: Settings) -> None:
    revision = json.loads((folder / "config.json").read_bytes()).get(_REVISION_KEY, 1)
    if revision < _REVISIONS.get(settings.architecture, 1):
        raise UnfitError(f"{folder} was converted wrongly by an earlier release")


def converted(name: str, revision: str, load: Callable[[Path], T], fetch: Callable[[], object] = lambda: None) -> T:
    """`load` of the cache's folder with a hub model's settings and its conversion."""

    def make(folder: Path) -> None:
        convert(name, folder / FOLDER, revision)
        for file in filter(Path.exists, map(settings_folder(name, FILES, revision).joinpath, FILES)):
            shutil.copyfile(file, folder / file.name)

    return cached(name, revision, PLAIN_KIND, make, load, fetch)
