"""Reads a fairseq BART folder, such as the unpacked `bart.large.tar.gz`."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from fairseq.models import ARCH_CONFIG_REGISTRY, ARCH_MODEL_NAME_REGISTRY

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.hub import from_pretrained
from fairseq_negsum.plugin.data import checkpoint
from fairseq_negsum.prepare.convert import gpt2_bpe
from fairseq_negsum.prepare.convert.from_huggingface import tokenizer_spec
from fairseq_negsum.prepare.convert.pretrained import PretrainedBart
from fairseq_negsum.text.vocabulary import Vocabulary
from fairseq_negsum.text.vocabulary.base import dictionary_symbols
from fairseq_negsum.text.vocabulary.pretrained import PretrainedVocabulary

_CHECKPOINTS = ("model.pt", "pretrained.pt", "checkpoint_best.pt", "checkpoint_last.pt")
_DICTIONARIES = ("dict.txt", "dict.source.txt")
_MERGES_SOURCE = "facebook/bart-base"  # The published folders hold no BPE files. All of them use GPT-2's.


def find_checkpoint(name: str) -> Path | None:
    """The checkpoint that `name` is or holds, or None if it is no fairseq model."""
    path = Path(name)
    if path.is_file():
        return path
    if (path / "config.json").is_file():
        return None
    return next((path / file for file in _CHECKPOINTS if (path / file).is_file()), None)


def read_fairseq_bart(path: Path) -> PretrainedBart:
    return bart_of_state(checkpoint.open_checkpoint(path), path)


def bart_of_state(state: dict[str, Any], path: Path) -> PretrainedBart:
    args = Namespace(**checkpoint.model_settings(state))
    arch = checkpoint.architecture(vars(args))
    if ARCH_MODEL_NAME_REGISTRY.get(arch) != "bart":
        raise NegsumError(f"{path}: its architecture is {arch}, but --pretrained needs a BART")
    ARCH_CONFIG_REGISTRY[arch](args)  # Fills in the settings that an older fairseq did not save.
    shape = {key: getattr(args, key) for key in checkpoint.BART_SHAPE}
    vocabulary = checkpoint.saved_vocabulary(state.get("task_state"), str(path)) or _vocabulary(path.parent)

    weights = dict(state["model"])
    if shape["share_decoder_input_output_embed"] and "decoder.embed_tokens.weight" in weights:
        weights["decoder.output_projection.weight"] = weights["decoder.embed_tokens.weight"]
    return PretrainedBart(str(path), vocabulary, shape, weights)


def _vocabulary(folder: Path) -> Vocabulary:
    dictionary = next((folder / file for file in _DICTIONARIES if (folder / file).is_file()), None)
    if dictionary is None:
        raise NegsumError(f"{folder}: there is no {' or '.join(_DICTIONARIES)} beside the checkpoint")
    encoder, merges_file = folder / gpt2_bpe.ENCODER_FILE, folder / gpt2_bpe.MERGES_FILE
    try:
        symbols = dictionary_symbols(dictionary.read_bytes())
        if encoder.is_file() and merges_file.is_file():
            lines = merges_file.read_text(encoding="utf-8").split("\n")[1:]
            merges = [(left, right) for left, right in (line.split() for line in lines if line)]
            numbers = json.loads(encoder.read_bytes())
        else:
            merges = gpt2_bpe.merges_of(tokenizer_spec(from_pretrained("AutoTokenizer", _MERGES_SOURCE)))
            numbers = gpt2_bpe.gpt2_numbers(merges, ["<|endoftext|>"])
    except ValueError as error:
        raise NegsumError(f"{folder}: its dictionary or BPE files are damaged ({first_line(error)})") from error
    if not set(map(str, numbers.values())) <= set(symbols):
        raise NegsumError(
            f"{dictionary}: it does not list every subword of the BPE, so the two do not belong together. "
            f"Put the model's own {gpt2_bpe.ENCODER_FILE} and {gpt2_bpe.MERGES_FILE} beside it"
        )
    return PretrainedVocabulary(gpt2_bpe.tokenizer_json(numbers, merges), symbols)
