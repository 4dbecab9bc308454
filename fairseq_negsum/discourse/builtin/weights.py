"""The built-in annotators' weights: one safetensors file, in half precision."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import SPACY_MODEL, spacy_pipeline
from fairseq_negsum.base.version import require_known_format
from fairseq_negsum.discourse.builtin.chooser import Chooser, Ensemble

FORMAT_VERSION = 1
CREDIT = (
    "Trained on the Georgetown University Multilayer corpus (GUM) and OntoGUM, by Amir Zeldes and Georgetown "
    "University's annotators. Its annotations are CC BY 4.0."
)


def save_weights(choosers: dict[str, Ensemble], path: Path) -> None:
    tensors = {
        f"{name}.{number}.{key}": tensor.half() if tensor.is_floating_point() else tensor
        for name, ensemble in choosers.items()
        for number, member in enumerate(ensemble.members)
        for key, tensor in member.state_dict().items()
    }
    about = {"format_version": str(FORMAT_VERSION), SPACY_MODEL: spacy_pipeline().meta["version"], "credit": CREDIT}
    path.write_bytes(save(tensors, about))


def load_weights(path: Path) -> dict[str, Ensemble]:
    members: dict[str, dict[str, dict[str, torch.Tensor]]] = {}
    try:
        with safe_open(path, "pt") as file:
            about = file.metadata() or {}
            if SPACY_MODEL not in about:
                raise NegsumError(f"{path}: these are not weights that run/annotators.sh wrote")
            for key in file.keys():  # noqa: SIM118
                name, number, part = key.split(".", 2)
                members.setdefault(name, {}).setdefault(number, {})[part] = file.get_tensor(key)
    except (OSError, SafetensorError) as error:
        raise NegsumError(f"{path}: cannot be read as weights ({error})") from error
    require_known_format(path, int(about["format_version"]), FORMAT_VERSION)
    # They read spaCy's own vectors, which mean nothing in another release of its model.
    if about[SPACY_MODEL] != (installed := spacy_pipeline().meta["version"]):
        raise NegsumError(
            f"{path}: trained over {SPACY_MODEL} {about[SPACY_MODEL]}, but {installed} is installed. "
            f"Run `pip uninstall {SPACY_MODEL}` and `negsum setup`"
        )
    return {name: Ensemble(list(map(Chooser.from_weights, found.values()))) for name, found in members.items()}
