"""The model's forward pass, in which each text attends to a memory of its own. So a batch needs no padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.hub import from_pretrained, quiet_transformers
from fairseq_negsum.base.pausing import on_pause, pause
from fairseq_negsum.writers.instruction.conversion import SCALES, skeleton
from fairseq_negsum.writers.instruction.integers import Linear, RowByRow, Table

ROWS = 64
"""The most texts in one step."""
_ATTENTION, _READ_AT_ONCE, _GROWTH = "negsum", 320, 32


@dataclass(eq=False)
class Memory:
    """The keys and values of a stretch of tokens. Texts that begin alike share what stands `before`."""

    before: "Memory | None"
    states: Tensor
    """[layers, 2, heads, room, size]."""
    length: int = 0
    last: Tensor | None = None
    """The last token's hidden state."""

    @property
    def chain(self) -> "list[Memory]":
        return [*self.before.chain, self] if self.before else [self]

    @property
    def position(self) -> int:
        return sum(own.length for own in self.chain)

    def extended(self, layer: int, new: Tensor) -> Tensor:
        """Stores a layer's new keys and values, and gives all so far. `length` grows only after the last layer."""
        end = self.length + new.size(2)
        if end > self.states.size(3):
            self.states = nn.functional.pad(self.states, (0, 0, 0, end - self.states.size(3) + _GROWTH))
        self.states[layer, :, :, self.length : end] = new
        parts = [own.states[layer, :, :, : end if own is self else own.length] for own in self.chain]
        whole = new.new_empty(*new.shape[:2], sum(part.size(2) for part in parts), new.size(3))
        for part, place in zip(parts, whole.split([part.size(2) for part in parts], 2), strict=True):
            place.copy_(part)
        return whole


def _attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _: object, *, memories: Sequence[Memory], **given: Any
) -> tuple[Tensor, None]:
    """`query` is [texts, heads, tokens, size]. The heads that share their keys count as more tokens of one head."""
    if any(given.get(own) is not None for own in ("softcap", "s_aux", "position_bias")):
        raise NegsumError("its attention is not the plain kind")
    window, count, new = given.get("sliding_window"), query.size(2), torch.stack((key, value), 1)
    grouped = query.reshape(len(query), 1, key.size(1), -1, query.size(3))
    attended = torch.zeros_like(grouped)
    for row, memory in enumerate(memories):
        keys, values = memory.extended(module.layer_idx, new[row])[:, None]
        mask, earlier = None, keys.size(2) - count
        if count > 1 or window:
            mask = torch.ones(count, keys.size(2), dtype=torch.bool, device=keys.device).tril(earlier)
            mask = (mask.triu(earlier - window + 1) if window else mask).repeat(query.size(1) // key.size(1), 1)
        attended[row] = scaled_dot_product_attention(grouped[row], keys, values, mask, scale=given.get("scaling"))
    return attended.view(query.shape).transpose(1, 2), None


@dataclass
class _Output:
    last_hidden_state: Tensor

    def __getattr__(self, name: str) -> None:
        """Which other fields there are depends on the model, and on transformers' version."""


class _Given(nn.Module):
    """In place of a model's body, so that its own forward pass is only its head, with any scaling of the logits."""

    def forward(self, inputs_embeds: Tensor, **_: object) -> _Output:
        return _Output(inputs_embeds)


class Network:
    def __init__(self, folder: Path, device: torch.device) -> None:
        quiet_transformers().AttentionInterface.register(_ATTENTION, _attend)
        self.config, self._device = from_pretrained("AutoConfig", str(folder)), device
        self._head = model = _filled(skeleton(self.config, str(folder)), folder, device)
        self._body, model.config._attn_implementation = model.base_model, _ATTENTION
        setattr(model, model.base_model_prefix, _Given())
        config, heads = self.config, self.config.num_attention_heads
        self._shape = (config.num_hidden_layers, 2, getattr(config, "num_key_value_heads", None) or heads)
        self._size = getattr(config, "head_dim", None) or config.hidden_size // heads
        self.context = _context(config)
        with on_pause(lambda: None):  # An odd model fails now, and not for each input.
            if not self.logits(self.read(self.memory(None, 1), [0])).isfinite().all():
                raise NegsumError("it computes no finite numbers")

    def memory(self, before: Memory | None, tokens: int) -> Memory:
        states = torch.empty(*self._shape, tokens, self._size, dtype=torch.bfloat16, device=self._device)
        return Memory(before, states, last=before.last if before else None)

    def read(self, memory: Memory, ids: Sequence[int]) -> Tensor:
        """Each token's hidden state. The passes are of one size, since a short last one would cost as much."""
        size = -(-len(ids) // -(-len(ids) // _READ_AT_ONCE))
        return torch.cat([self._forward([memory], [ids[at : at + size]])[0] for at in range(0, len(ids), size)])

    def step(self, memories: Sequence[Memory], ids: Sequence[int]) -> Tensor:
        """One more token of each text. A GPU adds in another order for each size of batch, so it gets one size."""
        filling = [0] * (ROWS - len(ids)) * (self._device.type == "cuda")
        return self._forward(memories, [[id_] for id_ in (*ids, *filling)])[: len(ids), 0]

    @torch.inference_mode()
    def logits(self, hidden: Tensor) -> Tensor:
        logits: Tensor = self._head(inputs_embeds=hidden[None]).logits[0]
        return logits

    @torch.inference_mode()
    def _forward(self, memories: Sequence[Memory], ids: Sequence[Sequence[int]]) -> Tensor:
        pause()
        tokens = torch.tensor(ids, device=self._device)
        starts = [memory.position for memory in memories] + [0] * (len(ids) - len(memories))
        if max(starts) + tokens.size(1) > self.context:
            raise NegsumError(f"the prompt is longer than the {self.context:,} tokens that the writer reads")
        positions = (torch.tensor(starts)[:, None] + torch.arange(tokens.size(1))).to(self._device)
        found = self._body(input_ids=tokens, position_ids=positions, use_cache=False, memories=memories)
        hidden: Tensor = found.last_hidden_state
        for memory, last in zip(memories, hidden[:, -1].clone(), strict=False):
            memory.length, memory.last = memory.length + tokens.size(1), last
        return hidden


def _context(config: Any) -> int:
    """Past its first context, LongRoPE rotates all of a batch in another way, which the remembered keys do not fit."""
    rope = getattr(config, "rope_parameters", None) or {}
    is_long = rope.get("rope_type") == "longrope"
    return int(rope["original_max_position_embeddings"] if is_long else config.max_position_embeddings)


def _filled(model: Any, folder: Path, device: torch.device) -> Any:
    files = {name: file for file in folder.glob("*.safetensors") for name in safe_open(file, "pt").keys()}  # noqa: SIM118
    stored = {id(weight): name for name, weight in model.named_parameters()}  # Tied weights are stored once.

    def tensor(weight: Tensor, suffix: str = "") -> Tensor:
        found: Tensor = safe_open(files[name := stored[id(weight)] + suffix], "pt").get_tensor(name).to(device)
        return found

    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear):
            bias = None if layer.bias is None else tensor(layer.bias).clone()
            model.set_submodule(name, Linear(tensor(layer.weight), tensor(layer.weight, SCALES), bias))
        elif isinstance(layer, nn.Embedding):
            factor = getattr(layer, "scalar_embed_scale", 1.0)
            model.set_submodule(name, Table(tensor(layer.weight), tensor(layer.weight, SCALES), factor))
        elif name.endswith(("act_fn", "activation_fn")):
            model.set_submodule(name, RowByRow(layer))
        elif name.endswith("rotary_emb"):  # Its frequencies are computed, not stored.
            model.set_submodule(name, type(layer)(model.config).to(device))
        else:
            for own, weight in list(layer.named_parameters(recurse=False)):
                setattr(layer, own, nn.Parameter(tensor(weight).clone(), requires_grad=False))
    return model.eval()
