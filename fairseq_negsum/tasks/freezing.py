"""Leaves the embeddings and the lower layers as they are, which saves their gradients and Adam's states."""

from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError

_DEFAULTS = {"freeze_embeddings": False, "freeze_encoder_layers": 0, "freeze_decoder_layers": 0}


def freeze(model: Any, cfg: Any) -> None:
    for side in ("encoder", "decoder"):
        stack, count = getattr(model, side, None), getattr(cfg, f"freeze_{side}_layers")
        layers = list(getattr(stack, "layers", ()))
        if not 0 <= count <= len(layers):
            raise NegsumError(f"--freeze-{side}-layers must be from 0 to this model's {len(layers)}, not {count}")
        names = ("embed_tokens", "embed_positions", "layernorm_embedding") if cfg.freeze_embeddings else ()
        for module in (*layers[:count], *(getattr(stack, name, None) for name in names)):
            if module is not None:
                module.requires_grad_(False)
    if not any(parameter.requires_grad for parameter in model.parameters()):
        raise NegsumError("the --freeze flags leave nothing to train")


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
