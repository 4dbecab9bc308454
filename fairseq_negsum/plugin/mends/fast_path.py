"""fairseq 0.12.2's encoder layers keep a second copy of their weights for an inference fast path.

The copies give BART-base 182M parameters instead of 139M, never get a gradient (which stops torch's DDP),
and make fairseq 0.12.3 refuse the checkpoint. The path itself crashes on left padding.
"""

from typing import Any

import torch
from fairseq.modules.transformer_layer import TransformerEncoderLayerBase

_COPIES = [f"{part}_{kind}" for part in ("in_proj", "out_proj", "fc1", "fc2") for kind in ("weight", "bias")]


def remove_weight_copies() -> None:
    initialize = TransformerEncoderLayerBase.__init__

    def initialize_without_copies(self: Any, *args: Any, **kwargs: Any) -> None:
        initialize(self, *args, **kwargs)
        for name in _COPIES:
            if hasattr(self, name):
                delattr(self, name)
        self.can_use_fastpath = False

    def load_without_copies(self: Any, state_dict: dict[str, Any], prefix: str, *args: Any) -> None:
        for name in _COPIES:
            state_dict.pop(prefix + name, None)
        torch.nn.Module._load_from_state_dict(self, state_dict, prefix, *args)

    TransformerEncoderLayerBase.__init__ = initialize_without_copies
    TransformerEncoderLayerBase._load_from_state_dict = load_without_copies
