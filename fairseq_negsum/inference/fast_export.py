"""Converts a Hugging Face BART for `FastBart`."""

import json
import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.hub import load_bart
from fairseq_negsum.base.manifest import checked_path
from fairseq_negsum.base.requirements import require_ctranslate2
from fairseq_negsum.inference.fast_bart import FOLDER, SETTINGS_FILE, SHORTLIST_FILE, TOKENIZER_FILE, FastBart
from fairseq_negsum.inference.model_folder import model_manifest
from fairseq_negsum.inference.shortlist import shortlist_lines

logger = logging.getLogger(__name__)

_MODEL = ("bos_token_id", "eos_token_id", "max_position_embeddings")
_GENERATION = ("num_beams", "length_penalty", "no_repeat_ngram_size", "min_length", "max_length", "forced_bos_token_id")


def load_fast_bart(model: str, hardware: Hardware) -> FastBart:
    require_ctranslate2()
    manifest = model_manifest(model) or {"files": {}}
    if [checked_path(Path(model), manifest, name) for name in manifest["files"] if name.startswith(f"{FOLDER}/")]:
        return FastBart(Path(model, FOLDER), hardware)
    logger.info("Converting %s for CTranslate2. A folder from `negsum export --fast` starts at once", model)
    with tempfile.TemporaryDirectory() as folder:
        write_fast_bart(model, Path(folder, FOLDER))
        return FastBart(Path(folder, FOLDER), hardware)


def write_fast_bart(name: str, folder: Path, summaries: Sequence[str] = ()) -> None:
    """With `summaries`, it gets a shortlist that holds their frequent words."""
    model, tokenizer = load_bart(name)
    from ctranslate2.converters.transformers import BartLoader

    config, loader = model.config, BartLoader()
    config.normalize_before = False  # The converter asks for it, and transformers' BART has no such setting.
    try:
        spec = loader.get_model_spec(model)
        loader.set_vocabulary(spec, list(map(str, range(config.vocab_size))))
        spec.config.bos_token, spec.config.eos_token = str(config.bos_token_id), str(config.eos_token_id)
        spec.config.unk_token = str(config.pad_token_id)
        spec.config.decoder_start_token = str(config.decoder_start_token_id)
        spec.validate()
    except (KeyError, ValueError) as error:
        raise NegsumError(f"{name}: CTranslate2 cannot convert this BART ({first_line(error)})") from error
    spec.optimize(quantization="int8")
    folder.mkdir()
    spec.save(str(folder))
    (folder / TOKENIZER_FILE).write_text(tokenizer.backend_tokenizer.to_str(), encoding="utf-8")
    settings = {
        "model": {key: getattr(config, key) for key in _MODEL},
        "generation": {key: getattr(model.generation_config, key) for key in _GENERATION},
    }
    (folder / SETTINGS_FILE).write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")
    if summaries:
        lines = shortlist_lines(tokenizer.backend_tokenizer, summaries)
        (folder / SHORTLIST_FILE).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
