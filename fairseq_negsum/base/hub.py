"""Loads from the Hugging Face hub, or a folder in its layout, with one clear line when that fails."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError, first_line

_CONFIG_FILE, _TOKENIZER_FILE = "config.json", "tokenizer.json"
# By a part of the class's name: the files that transformers does without, even if only the hub is down.
_OPTIONAL = {
    "Tokenizer": (
        _TOKENIZER_FILE, "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja",
    ),
    "Model": ("adapter_config.json",),
    "LM": ("generation_config.json",),
}  # fmt: skip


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
    folder = download(name, files[0], revision).parent
    for file in files[1:]:
        if not (folder / file).exists():
            _download_optional(name, file, folder)
    return folder


def _download_optional(name: str, file: str, snapshot: Path) -> None:
    """Only the hub's word, now or earlier, means that there is no such file."""
    import huggingface_hub

    mark = snapshot.parents[1] / ".no_exist" / snapshot.name / file  # As the hub's cache records it.
    if mark.exists():
        return
    with suppress(Exception):  # `hf download` keeps a list of the files, though not in older releases.
        if all(own.path != file for own in huggingface_hub.get_cached_repo_tree(name, revision=snapshot.name)):
            return
    try:
        download(name, file, snapshot.name)
    except NegsumError as error:
        if not _is_no_such_file(error):
            raise NegsumError(
                f"{name}: the hub cannot be asked for {file}, without which the model may give other results. Try "
                f"again when it answers, or name the folder {snapshot} to use only what is there"
            ) from error
        with suppress(OSError):  # A mirror's answer may lack the commit, and is then not recorded.
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()


def _is_no_such_file(error: BaseException | None) -> bool:
    """The hub's library takes a mirror's bare 404 for an outage, and keeps it only as the cause."""
    from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError, RevisionNotFoundError

    if isinstance(error, HfHubHTTPError):
        is_all_gone = isinstance(error, RepositoryNotFoundError | RevisionNotFoundError)
        return error.response.status_code == 404 and not is_all_gone
    return error is not None and _is_no_such_file(error.__cause__)


def from_pretrained(class_name: str, name: str, revision: str | None = None, **options: Any) -> Any:
    """`transformers.<class_name>.from_pretrained`, quietly, and never running code that the model ships."""
    loader = getattr(quiet_transformers(), class_name)

    def load() -> Any:
        try:
            return loader.from_pretrained(name, revision=revision, trust_remote_code=False, **options)
        except Exception as error:  # Its errors come from the hub, HTTP, JSON, safetensors and torch.
            raise _not_loaded(name, error) from error

    if Path(name).is_dir():
        return load()
    optional = [file for part, files in _OPTIONAL.items() if part in class_name for file in files]
    snapshot = settings_folder(name, [_CONFIG_FILE, *optional], revision)
    revision = snapshot.name
    if "Tokenizer" in class_name and not (snapshot / _TOKENIZER_FILE).exists():  # Each kind has its own files then.
        settings_folder(name, [_CONFIG_FILE, *load().vocab_files_names.values()], revision)
    return load()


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
