"""Rounds an instruction model's weights to 8 bits, one matrix at a time, so that it needs next to no memory."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from fairseq_negsum.base import hub
from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.model_folder import WEIGHTS_FILE
from fairseq_negsum.writers.instruction.integers import quantized

logger = logging.getLogger(__name__)

SCALES = "_scales"
"""After a matrix's name."""
OTHER_WAY = "A server of your own may run it: see --endpoint"
_INDEX_FILE = f"{WEIGHTS_FILE}.index.json"
_FILE_BYTES, _ROWS_AT_ONCE = 2**26, 4096


def skeleton(config: Any, name: str) -> Any:
    """The model with no weights, if all that it remembers of a text is its attention's keys and values."""
    try:
        with torch.device("meta"):
            model = hub.quiet_transformers().AutoModelForCausalLM.from_config(config, trust_remote_code=False)
    except Exception as error:  # Each architecture has its own.
        raise NegsumError(f"{name}: its config.json gives no model that writes ({first_line(error)[:100]})") from error
    matrices = {f"{own}.weight" for own, layer in model.named_modules() if isinstance(layer, nn.Linear | nn.Embedding)}
    if (
        not model.is_backend_compatible()
        or any(weight.dim() > 1 and own not in matrices for own, weight in model.named_parameters())
        or not set(getattr(config, "layer_types", None) or ()) <= {"full_attention", "sliding_attention"}
        or any(getattr(config, own, None) for own in ("attn_logit_softcapping", "quantization_config", "text_config"))
    ):
        raise NegsumError(f"{name}: this {config.model_type} model is no plain, unquantized decoder. {OTHER_WAY}")
    return model


def _weight_files(name: str, revision: str | None) -> list[Path]:
    folder, names, size = hub.settings_folder(name, ("config.json", _INDEX_FILE), revision), [WEIGHTS_FILE], ""
    if (folder / _INDEX_FILE).exists():
        try:
            index = json.loads((folder / _INDEX_FILE).read_bytes())
            names = sorted({Path(own).name for own in index["weight_map"].values()})
            size = f" ({int(total) / 1e9:.1f} GB)" if (total := (index.get("metadata") or {}).get("total_size")) else ""
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise NegsumError(f"{folder / _INDEX_FILE}: it is no list of weights ({first_line(error)})") from error
    if Path(name).is_dir() or all((folder / own).exists() for own in names):
        return [folder / own for own in names]
    logger.info("Downloading %s%s from Hugging Face, once. Its converted copy takes half as much again", name, size)
    return [hub.download(name, own, folder.name) for own in names]


def convert(name: str, revision: str | None, folder: Path) -> None:
    config, tokenizer = hub.from_pretrained("AutoConfig", name, revision=revision), _tokenizer(name, revision)
    wanted = dict(skeleton(config, name).named_parameters())
    tensors, count = dict[str, Tensor](), 0
    for own, weight in _weights(_weight_files(name, revision), wanted):
        tensors |= _rounded(own, weight) if weight.dim() == 2 else {own: weight.to(torch.float32, copy=True)}
        del wanted[own]
        if sum(tensor.nbytes for tensor in tensors.values()) > _FILE_BYTES or not wanted:
            try:
                save_file(tensors, folder / f"weights-{(count := count + 1)}.safetensors")
            except SafetensorError as error:  # Its word for a full disk.
                raise OSError(first_line(error)) from error
            tensors = {}
    if wanted:
        raise NegsumError(f"{name}: {len(wanted)} of its weights are missing, first {next(iter(wanted))}")
    config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _tokenizer(name: str, revision: str | None) -> Any:
    if not (tokenizer := hub.load_tokenizer(name, revision=revision)).chat_template:
        raise NegsumError(f"{name}: it has no chat template, so it is no instruction model")
    return tokenizer


def _weights(files: list[Path], wanted: dict[str, Tensor]) -> Iterator[tuple[str, Tensor]]:
    """A file is opened anew for each, since what was read of it counts as memory until it is closed."""
    for file in files:
        try:
            for own in sorted(wanted.keys() & safe_open(file, "pt").keys()):
                if (weight := safe_open(file, "pt").get_tensor(own)).shape != wanted[own].shape:
                    raise NegsumError(f"{file}: {own} has not the size that config.json gives")
                yield own, weight
        except (OSError, SafetensorError) as error:
            raise NegsumError(f"{file}: these weights cannot be read ({first_line(error)})") from error


def _rounded(name: str, weight: Tensor) -> dict[str, Tensor]:
    numbers, scales = torch.empty(weight.shape, dtype=torch.int8), torch.empty(len(weight), 1)
    for rows in (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(weight), _ROWS_AT_ONCE)):
        numbers[rows], scales[rows] = quantized(weight[rows].float())
    return {name: numbers, name + SCALES: scales}
