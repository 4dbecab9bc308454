"""Leaves the embeddings and the lower layers as they are, which saves their gradients and Adam's states."""

from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.plugin.models.hf_seq2seq import HfSeq2SeqModel

_DEFAULTS = {"freeze_embeddings": False, "freeze_encoder_layers": 0, "freeze_decoder_layers": 0}


def freeze(model: Any, cfg: Any) -> None:
    for side in ("encoder", "decoder"):
        count, (layers, embeddings) = getattr(cfg, f"freeze_{side}_layers"), _parts(model, side)
        if not 0 <= count <= len(layers):
            raise NegsumError(f"--freeze-{side}-layers must be from 0 to this model's {len(layers)}, not {count}")
        for module in layers[:count] + embeddings * cfg.freeze_embeddings:
            module.requires_grad_(False)
    if not any(parameter.requires_grad for parameter in model.parameters()):
        raise NegsumError("the --freeze flags leave nothing to train")


def _parts(model: Any, side: str) -> tuple[list[Any], list[Any]]:
    """A stack's layers, and its embeddings."""
    if isinstance(model, HfSeq2SeqModel):
        return model.layers(side), model.embeddings()
    stack = getattr(model, side, None)
    embeddings = (getattr(stack, name, None) for name in ("embed_tokens", "embed_positions", "layernorm_embedding"))
    return list(getattr(stack, "layers", ())), [module for module in embeddings if module is not None]


def require_same_freezing(cfg: Any, path: Path, state: dict[str, Any]) -> None:
    """The optimizer's saved state fits only the weights that it trained."""
    if cfg.reset_optimizer or path == Path(cfg.finetune_from_model or "") or "last_optimizer_state" not in state:
        return
    saved = (state.get("cfg") or {}).get("task") or {}
    for name, default in _DEFAULTS.items():
        before = saved.get(name, default) if isinstance(saved, dict) else getattr(saved, name, default)
        if before != getattr(cfg, name):
            raise NegsumError(
                f"{path} was trained with --{name.replace('_', '-')} {before}. Keep that, or add --reset-optimizer"
            )
