"""A run that resumes must be the run that was saved."""

import logging
from argparse import Namespace
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq import checkpoint_utils
from omegaconf import OmegaConf

from fairseq_negsum.base.errors import NegsumError

logger = logging.getLogger(__name__)

# By the section of fairseq's configuration. None stands for all of its settings.
Settings = Mapping[str, tuple[str, ...] | None]
_LOSS: Settings = {"criterion": None, "task": ("cues", "sample_cues")}
_LEARNING: Settings = {
    "optimization": ("lr", "clip_norm"),
    "optimizer": None,
    "lr_scheduler": None,
    "model": None,
    "task": ("max_source_positions", "max_target_positions"),
}
_BATCHES: Settings = {"dataset": ("max_tokens", "batch_size"), "optimization": ("update_freq",)}
_BEST: Settings = {
    "checkpoint": ("best_checkpoint_metric", "maximize_best_checkpoint_metric"),
    "dataset": ("valid_subset",),
    "task": ("eval_rouge_args", "max_edus", "max_words", "no_trigram_blocking", "grammatical"),
}
_OF_OLDER_MODELS = ("arch", "dropout", "attention_dropout", "activation_dropout")  # Their section holds every flag.


@dataclass(frozen=True)
class Saved:
    path: Path
    cfg: Mapping[str, Any]
    data: Mapping[str, Any]
    """The checksums of `SummarizationTask.checksums`."""


def require_same_data(cfg: Any, saved: Saved, checksum: int) -> None:
    """fairseq would resume at the same batch number of other data, without a word."""
    resumes = not cfg.reset_dataloader and saved.path != Path(cfg.finetune_from_model or "")
    if resumes and saved.data.get("training_data") not in (None, checksum):
        raise NegsumError(
            f"{saved.path}: the training data has changed since this was saved. Choose another --save-dir, or go on "
            "with the new data by adding --reset-dataloader"
        )


def require_same_run(cfg: Any, saved: Saved, data: Mapping[str, int], updates: int, next_epoch: int) -> None:
    """Other settings are an error, unless the user has asked for more training, or named the checkpoint."""
    if cfg.checkpoint.reset_optimizer or saved.path == Path(cfg.checkpoint.finetune_from_model or ""):
        return
    now: Any = OmegaConf.to_container(cfg, resolve=True, enum_to_str=True)
    other_data = [name for name in data if saved.data.get(name, data[name]) != data[name]]
    negatives = [f"other {name}" for name in other_data if name.startswith("negatives")]
    loss = [*_changes(saved.cfg, now, _LOSS), *negatives]
    best = [*_changes(saved.cfg, now, _BEST), *["other validation data"] * ("validation_data" in other_data)]
    learning = [*loss, *_changes(saved.cfg, now, _LEARNING)]
    fixed = list(_changes(saved.cfg, now, {"common": ("seed",)}))
    if cfg.checkpoint.finetune_from_model and (saved.cfg.get("checkpoint") or {}).get("finetune_from_model"):
        starts = (Path(own["checkpoint"]["finetune_from_model"]) for own in (saved.cfg, now))
        # A start that is gone has only been moved.
        if (before := next(starts)).exists() and (after := next(starts)).exists() and not before.samefile(after):
            fixed.append(f"--finetune-from-model {before}, not {after}")

    limits = cfg.optimization
    if 0 < limits.max_update <= updates or 0 < limits.max_epoch < next_epoch:
        refused = [*fixed, *learning, *best, *_changes(saved.cfg, now, _BATCHES)]
        refused += ["other training data"] * ("training_data" in other_data)
    elif saved.path.parent != Path(cfg.checkpoint.save_dir) or cfg.checkpoint.restore_file != "checkpoint_last.pt":
        refused = []
    else:
        refused = (
            fixed if any(_changes(saved.cfg, now, {"optimization": ("max_update", "max_epoch")})) else fixed + learning
        )
    if refused:
        raise NegsumError(
            f"{saved.path} is of another run, which had {'; '.join(refused)}. Choose another --save-dir. To start "
            "there from this run's weights, name them with --finetune-from-model"
        )
    if 0 < limits.max_update <= updates:  # fairseq would make one more update at each start.
        logger.info("done training: %s has had its %d updates", saved.path, updates)
        raise SystemExit(0)
    if changes := [*fixed, *learning]:
        logger.warning("training goes on from %s, which had %s", saved.path, "; ".join(changes))
    if (best or loss) and hasattr(checkpoint_utils.save_checkpoint, "best"):
        if ranked := next(Path(cfg.checkpoint.save_dir).glob("checkpoint.best_*.pt"), None):
            raise NegsumError(
                f"{ranked} was ranked with {'; '.join(best + loss)}, so its score cannot be compared with new ones. "
                "Move it and its like away"
            )
        logger.warning("the best score so far no longer counts, since it was measured with %s", "; ".join(best + loss))
        del checkpoint_utils.save_checkpoint.best


def _changes(before: Mapping[str, Any], after: Mapping[str, Any], settings: Settings) -> Iterator[str]:
    """A setting that one side lacks is of another release, and counts for nothing."""
    for section, names in settings.items():
        old, new = before.get(section) or {}, after.get(section) or {}
        if isinstance(old, Namespace) or isinstance(new, Namespace):
            old, new = (vars(own) if isinstance(own, Namespace) else own for own in (old, new))
            names = names or (_OF_OLDER_MODELS if section == "model" else (section,))
        for name in names or sorted(old.keys() - {"lr", "tpu", "report_accuracy"}):
            if name in old and name in new and old[name] != new[name]:
                yield f"--{(section if name == '_name' else name).replace('_', '-')} {old[name]}, not {new[name]}"
