"""Looks into checkpoints: the model's configuration, and the state that our tasks save."""

import zipfile
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.version import require_known_format
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.plugin.data.base_model import BaseModel
from fairseq_negsum.text.vocabulary import Vocabulary, load_vocabulary

FORMAT_VERSION = 2

BART_SHAPE = (
    *(
        f"{stack}_{setting}"
        for stack in ("encoder", "decoder")
        for setting in ("layers", "embed_dim", "ffn_embed_dim", "attention_heads", "normalize_before", "learned_pos")
    ),
    "decoder_input_dim",
    "decoder_output_dim",
    "activation_fn",
    "layernorm_embedding",
    "no_scale_embedding",
    "share_all_embeddings",
    "share_decoder_input_output_embed",
    "max_source_positions",
    "max_target_positions",
)  # fmt: skip
"""The settings that a BART's weights are bound to. Some, such as the heads, show in no tensor's shape."""


def open_checkpoint(path: Path) -> dict[str, Any]:
    """Through torch's safe loader, and without reading the weights where the file's format allows."""
    if not path.is_file():
        raise NegsumError(f"{path}: {'this is a folder, not a' if path.is_dir() else 'there is no such'} checkpoint")
    try:
        state = torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except Exception as error:  # The unpickler raises whatever a damaged file leads it to.
        refused = "Unsupported global" in str(error)
        cause = "it holds objects that could run code" if refused else first_line(error).split(". ")[0]
        raise NegsumError(f"{path}: cannot be loaded as a checkpoint ({cause})") from error
    if not isinstance(state, dict) or "model" not in state or not (state.get("args") or state.get("cfg")):
        raise NegsumError(f"{path}: this is not a fairseq checkpoint")
    return state


def save_checkpoint(state: Any, path: Path) -> None:
    with path.open("wb") as file:
        try:
            torch.save(state, file)
        except RuntimeError as error:  # torch's writer hides a full disk behind an error of its own.
            raise OSError(getattr(error.__context__, "strerror", None) or first_line(error)) from error


def model_settings(state: Mapping[str, Any]) -> dict[str, Any]:
    config = state.get("args") or state["cfg"]["model"]
    return dict(vars(config) if isinstance(config, Namespace) else config)


def architecture(settings: Mapping[str, Any]) -> str:
    return str(settings.get("arch") or settings.get("_name"))


def task_state(vocabulary: Vocabulary, base: BaseModel | None = None) -> dict[str, Any]:
    wrapped = {} if base is None else {"base_model": base.to_json()}
    return {"format_version": FORMAT_VERSION, "vocabulary": vocabulary.files(), **wrapped}


def extraction_state(encoder: EncoderSpec) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "encoder": encoder.files()}


def saved_vocabulary(state: Mapping[str, Any] | None, checkpoint: str) -> Vocabulary | None:
    """The vocabulary in a task's state, or None if the checkpoint is not the plugin's."""
    ours = _our_state(state, checkpoint)
    if "encoder" in ours:
        raise NegsumError(f"{checkpoint} holds an extractor, whose task is edu_extraction")
    return load_vocabulary(ours["vocabulary"]) if ours else None


def saved_base_model(state: Mapping[str, Any] | None, checkpoint: str) -> BaseModel | None:
    text = _our_state(state, checkpoint).get("base_model")
    return None if text is None else BaseModel.from_json(text)


def saved_encoder(state: Mapping[str, Any] | None, checkpoint: str) -> EncoderSpec:
    ours = _our_state(state, checkpoint)
    if "encoder" not in ours:
        raise NegsumError(f"{checkpoint} was not trained with --task edu_extraction")
    return EncoderSpec.from_files(ours["encoder"])


def _our_state(state: Mapping[str, Any] | None, checkpoint: str) -> Mapping[str, Any]:
    if not state or "format_version" not in state:
        return {}
    require_known_format(checkpoint, state["format_version"], FORMAT_VERSION)
    return state


def require_same_vocabulary(first: Vocabulary, first_name: str, second: Vocabulary, second_name: str) -> None:
    if first.fingerprint != second.fingerprint:
        raise NegsumError(
            f"{first_name} ({len(first):,} entries) and {second_name} ({len(second):,} entries) have different "
            "vocabularies or prompts. Prepare the data with the same --pretrained and --prompt as the model's"
        )
