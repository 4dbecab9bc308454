"""Checks the weights that training is about to start from, before any time is spent on it."""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from fairseq.models import ARCH_MODEL_NAME_REGISTRY
from filelock import FileLock, Timeout
from omegaconf import DictConfig, open_dict

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.plugin.data import checkpoint
from fairseq_negsum.plugin.data.dialogue_folder import PRETRAINED_FILE, DialogueFolder
from fairseq_negsum.plugin.models import hf_seq2seq

logger = logging.getLogger(__name__)

_LAST = "checkpoint_last.pt"
_PUBLISHED_SIZES = {(768, 6), (1024, 12)}  # The encoder's width and depth in BART-base and BART-large.


def starting_checkpoint(cfg: Any) -> Path | None:
    """The file that fairseq will load, by its own rules. It may not exist."""
    if cfg.restore_file.startswith("${"):
        return None  # A config built in Python, with no checkpoint section around it.
    suffix = cfg.checkpoint_suffix or ""
    if cfg.restore_file != _LAST:
        return Path(cfg.restore_file.replace(".pt", f"{suffix}.pt"))
    last = Path(cfg.save_dir, f"checkpoint_last{suffix}.pt")
    if last.exists():
        return last
    first = cfg.continue_once or cfg.finetune_from_model
    return Path(first) if first else None


def lock_save_dir(cfg: Any) -> FileLock | None:
    """Two runs in one folder would overwrite each other's checkpoints. Keep the result while this one lasts."""
    if cfg.save_dir.startswith("${") or (torch.distributed.is_initialized() and torch.distributed.get_rank() > 0):
        return None
    lock = FileLock(Path(cfg.save_dir, f".training{cfg.checkpoint_suffix or ''}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise NegsumError(f"--save-dir {cfg.save_dir}: another run is training in this folder") from error
    except (OSError, NotImplementedError):
        return None  # A file system without locks. fairseq reports one that cannot be written.
    return lock


def fit_to_checkpoint(model_cfg: Any, path: Path, state: dict[str, Any], folder: DialogueFolder) -> None:
    """Refuse a checkpoint of another vocabulary, and give a BART the shape of the weights it will load."""
    vocabulary = checkpoint.saved_vocabulary(state.get("task_state"), str(path))
    if vocabulary is not None:
        checkpoint.require_same_vocabulary(vocabulary, str(path), folder.vocabulary, str(folder.path))
    saved, asked = checkpoint.model_settings(state), _settings(model_cfg)
    if hf_seq2seq.NAME in map(checkpoint.architecture, (saved, asked)):
        _require_same_wrapping(saved, asked, path, state, folder)
    if not _is_bart(saved):
        return
    if not _is_bart(asked):
        raise NegsumError(
            f"{path} holds a BART, but --arch is {checkpoint.architecture(asked)}. "
            f"Use --arch {checkpoint.architecture(saved)}"
        )
    shape = {key: saved[key] for key in checkpoint.BART_SHAPE if key in saved}
    changes = [
        f"{key} {value} (not {asked[key]})"
        for key, value in shape.items()
        if key in asked and str(asked[key]) != str(value) and not key.endswith("_positions")
    ]
    if changes:
        logger.warning("the model takes its shape from %s: %s", path, ", ".join(changes))
    _set_settings(model_cfg, shape)


def _require_same_wrapping(
    saved: dict[str, Any], asked: dict[str, Any], path: Path, state: dict[str, Any], folder: DialogueFolder
) -> None:
    if (arch := checkpoint.architecture(saved)) != checkpoint.architecture(asked):
        raise NegsumError(
            f"{path} is of --arch {arch}, not {checkpoint.architecture(asked)}. {hf_seq2seq.NAME} starts from the "
            "prepared folder's model, with no checkpoint"
        )
    if saved["lora_rank"] != asked["lora_rank"]:
        raise NegsumError(
            f"{path} was trained with --lora-rank {saved['lora_rank']}. Keep that, or export it and prepare the data "
            "with its folder as --pretrained"
        )
    base = checkpoint.saved_base_model(state.get("task_state"), str(path))
    if base is not None and base.checksum != folder.base_model.checksum:
        raise NegsumError(
            f"{path} started from {base.name}, but {folder.path} was prepared with other weights. Choose another "
            "--save-dir"
        )


def check_random_start(cfg: Any, model_cfg: Any, folder: DialogueFolder) -> None:
    """fairseq starts from random weights, with one line of log, when there is nothing to load."""
    if starting_checkpoint(cfg) is not None:
        return
    settings, pretrained = _settings(model_cfg), folder.manifest["pretrained"]
    arch = checkpoint.architecture(settings)
    if cfg.from_scratch or arch == hf_seq2seq.NAME or not (pretrained or _is_bart(settings)):
        return
    if pretrained and _is_bart(settings):
        if pretrained["arch"] == hf_seq2seq.NAME:
            raise NegsumError(
                f"--arch {arch} would start from random weights. Use --arch {hf_seq2seq.NAME} to start from "
                f"{pretrained['name']}, or --from-scratch if that is what you want"
            )
        size = (settings["encoder_embed_dim"], settings["encoder_layers"])
        if size in _PUBLISHED_SIZES or size == (pretrained["width"], pretrained["layers"]):
            raise NegsumError(
                f"--arch {arch} would start from random weights. Add --finetune-from-model "
                f"{folder.path / PRETRAINED_FILE}, or --from-scratch if that is what you want"
            )
    logger.warning("--arch %s starts from random weights (--from-scratch hides this warning)", arch)


def _set_settings(model_cfg: Any, settings: dict[str, Any]) -> None:
    """In place, so that they reach the checkpoint. Flags give a Namespace, and Hydra a DictConfig."""
    with open_dict(model_cfg) if isinstance(model_cfg, DictConfig) else nullcontext():
        for key, value in settings.items():
            setattr(model_cfg, key, value)


def _is_bart(settings: dict[str, Any]) -> bool:
    return bool(ARCH_MODEL_NAME_REGISTRY.get(checkpoint.architecture(settings)) == "bart")


def _settings(model_cfg: Any) -> dict[str, Any]:
    return dict(model_cfg if isinstance(model_cfg, DictConfig) else vars(model_cfg))
