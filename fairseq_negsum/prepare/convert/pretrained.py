"""A pretrained BART from any source, and its fairseq checkpoint."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from fairseq import options
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.models.bart import BARTModel
from omegaconf import OmegaConf
from torch import Tensor

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.plugin.criterions import unlikelihood_cross_entropy
from fairseq_negsum.plugin.data import checkpoint
from fairseq_negsum.plugin.data.dictionary import fairseq_dictionary
from fairseq_negsum.tasks import negcue_summarization
from fairseq_negsum.text.vocabulary import Vocabulary

_PROBE = ("Ann: Is the 9:15 train late again?\nBob: Yes, so start without me.", "Bob's train is late.")
_WRONG_CONVERSION = 1e-2  # Rounding gives 1e-5 to 1e-4, and a misread setting gives 0.1 or more.


@dataclass(frozen=True)
class PretrainedBart:
    name: str
    vocabulary: Vocabulary
    shape: dict[str, Any]
    """Values for `checkpoint.BART_SHAPE`."""
    weights: dict[str, Tensor]
    """Under fairseq's names."""
    original_logits: Callable[[Tensor, Tensor], Tensor] | None = None
    """The original model on (source, decoder input), where it can be run to check the conversion."""

    @property
    def arch(self) -> str:
        return "bart_large" if self.shape["encoder_embed_dim"] >= 1024 else "bart_base"


def write_checkpoint(bart: PretrainedBart, path: Path) -> float | None:
    """Returns the largest difference from the original's logits on one example, if that can be run."""
    args = _training_arguments(bart)
    dictionary = fairseq_dictionary(bart.vocabulary)
    model = BARTModel.build_model(args, SimpleNamespace(source_dictionary=dictionary, target_dictionary=dictionary))
    try:
        model.load_state_dict(dict(bart.weights))
    except (RuntimeError, KeyError) as error:
        detail = " ".join(str(error).split())[:300]
        raise NegsumError(f"{bart.name}: its weights do not fit its settings and dictionary ({detail})") from error
    difference = _logit_difference(bart, model.eval())
    state = {
        "args": None,
        "cfg": OmegaConf.to_container(convert_namespace_to_omegaconf(args), resolve=True, enum_to_str=True),
        "model": model.state_dict(),
        "task_state": checkpoint.task_state(bart.vocabulary),
        "optimizer_history": [
            {
                "criterion_name": "",
                "optimizer_name": "",
                "lr_scheduler_state": {"best": None},
                "num_updates": 0,
            }
        ],
        "extra_state": {"train_iterator": {"epoch": 1, "iterations_in_epoch": 0}},
    }
    checkpoint.save_checkpoint(state, path)
    return difference


def _training_arguments(bart: PretrainedBart) -> Namespace:
    flags = [".", "--task", negcue_summarization.NAME, "--criterion", unlikelihood_cross_entropy.NAME]
    args: Namespace = options.parse_args_and_arch(options.get_training_parser(), [*flags, "--arch", bart.arch])
    vars(args).update(bart.shape)
    return args


@torch.no_grad()
def _logit_difference(bart: PretrainedBart, model: BARTModel) -> float | None:
    if bart.original_logits is None:
        return None
    room = min(model.max_positions()) - 1
    source, target = (torch.tensor([[*ids[:-1][:room], ids[-1]]]) for ids in bart.vocabulary.targets(_PROBE))
    previous = target.roll(1, dims=1)
    logits = model(source, torch.tensor([source.size(1)]), previous)[0]
    difference = float((logits - bart.original_logits(source, previous)).abs().max())
    if not difference < _WRONG_CONVERSION:
        raise NegsumError(f"{bart.name}: fairseq's BART cannot reproduce it: the logits differ by {difference:.2g}")
    return difference
