"""Loads from the Hugging Face hub, or a folder in its layout, with one clear line when that fails."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError, first_line


def quiet_transformers() -> Any:
    # Else it fetches a model that has only .bin weights a second time, as safetensors, in the background.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    _quiet_hub()
    return transformers


def _quiet_hub() -> None:
    for name in ("huggingface_hub", "httpx", "httpx2"):  # They would log each request, and each retry.
        logging.getLogger(name).setLevel(logging.ERROR)


def _not_loaded(name: str, error: Exception) -> NegsumError:
    what = (
        "this folder does not hold a whole Hugging Face model"
        if Path(name).is_dir()
        else "there is no such folder, and no model of this name could be downloaded"
    )
    return NegsumError(f"{name}: {what} ({first_line(error)})")


def download(name: str, file: str, revision: str | None = None) -> Path:
    """One file of a model, from the hub's own cache where it is there. A large one gets a progress bar."""
    from huggingface_hub import try_to_load_from_cache

    if revision and isinstance(cached := try_to_load_from_cache(name, file, revision=revision), str):
        return Path(cached)  # Without importing the HTTP client.
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

    _quiet_hub()
    (disable_progress_bars if file.endswith(".json") else enable_progress_bars)()
    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except Exception as error:  # Its errors come from HTTP, the disk and its check of the name.
        raise _not_loaded(name, error) from error


def settings_folder(name: str, files: Sequence[str], revision: str | None = None) -> Path:
    """The model's own folder, or its snapshot with those of `files` that it has. It must have the first."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub.errors import EntryNotFoundError

    folder = download(name, files[0], revision).parent
    for file in files[1:]:
        try:
            download(name, file, folder.name)
        except NegsumError as error:
            if not isinstance(error.__cause__, EntryNotFoundError):
                raise
    return folder


def from_pretrained(class_name: str, name: str, **options: Any) -> Any:
    """`transformers.<class_name>.from_pretrained`, quietly, and never running code that the model ships."""
    try:
        return getattr(quiet_transformers(), class_name).from_pretrained(name, trust_remote_code=False, **options)
    except Exception as error:  # Its errors come from the hub, HTTP, JSON, safetensors and torch.
        raise _not_loaded(name, error) from error


def load_model(class_name: str, name: str, unused: str = "final_logits_bias", **options: Any) -> Any:
    """In float32. transformers would fill in missing weights at random: only those that match `unused` may be."""
    import torch

    model, report = from_pretrained(class_name, name, dtype=torch.float32, output_loading_info=True, **options)
    if missing := sorted(key for key in report["missing_keys"] if not re.search(unused, key)):
        raise NegsumError(f"{name}: {len(missing)} of its weights are missing, first {missing[0]}")
    return model


def load_tokenizer(name: str, **options: Any) -> Any:
    tokenizer = from_pretrained("AutoTokenizer", name, **options)
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise NegsumError(
            f"{name}: it has no tokenizer of the fast kind (tokenizer.json, or vocab.json and merges.txt)"
        )
    return tokenizer


def public_name(name: str) -> str:
    """For signatures and cards: a hub's name as it is, but of a folder only its last part."""
    return Path(name).resolve().name if Path(name).is_absolute() or Path(name).is_dir() else name
