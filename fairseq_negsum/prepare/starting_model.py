"""Writes into a prepared folder what training needs in order to start from `--pretrained`."""

import logging
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.plugin.data import base_model
from fairseq_negsum.plugin.data.dialogue_folder import PRETRAINED_FILE
from fairseq_negsum.plugin.models import hf_seq2seq
from fairseq_negsum.prepare.convert.from_fairseq import find_checkpoint, read_fairseq_bart
from fairseq_negsum.prepare.convert.from_huggingface import read_huggingface_bart
from fairseq_negsum.prepare.convert.pretrained import PretrainedBart, write_checkpoint
from fairseq_negsum.prepare.convert.wrapped import Wrapped
from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

Start = tuple[Vocabulary, int, dict[str, Any]]
"""With the limit on a source's tokens, and the manifest's description."""


def write_starting_model(name: str, prompt: str | None, names_speakers: bool, folder: Path) -> Start:
    """Any Hugging Face model serves `hf_seq2seq`. A BART with no prompt also becomes a checkpoint of fairseq's own."""
    logger.info("Fetching %s", name)
    if (checkpoint := find_checkpoint(name)) is not None:
        if prompt is not None or names_speakers:
            raise NegsumError(f"--prompt and --name-speakers need a Hugging Face model, and {name} is fairseq's")
        return _write_bart(read_fairseq_bart(checkpoint), folder)
    wrapped, start = Wrapped(name), None
    prompt, rows = prompt or wrapped.settings.options.prompt, list[int | None]()
    if wrapped.settings.architecture == "bart" and prompt is None and not names_speakers:
        try:
            bart, own_rows = read_huggingface_bart(name, wrapped.network, wrapped.tokenizer)
            start, rows = _write_bart(bart, folder), list(own_rows)
        except NegsumError as error:
            logger.warning("%s. So it can be trained only as --arch %s", error, hf_seq2seq.NAME)
    if start is None:
        vocabulary = wrapped.vocabulary(prompt or TEXT)
        description = {"name": name, "arch": hf_seq2seq.NAME, "prompt": vocabulary.prompt}
        start, rows = (vocabulary, wrapped.settings.source_positions, description), vocabulary.rows
    (folder / base_model.FILE).write_text(wrapped.base_model(rows, names_speakers).to_json(), encoding="utf-8")
    return start


def _write_bart(bart: PretrainedBart, folder: Path) -> Start:
    description = {
        "name": bart.name,
        "arch": bart.arch,
        "width": bart.shape["encoder_embed_dim"],
        "layers": bart.shape["encoder_layers"],
        "logit_difference": write_checkpoint(bart, folder / PRETRAINED_FILE),
    }
    return bart.vocabulary, min(bart.shape["max_source_positions"], bart.shape["max_target_positions"]), description
