"""`negsum export`: checkpoints to a model folder."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from fairseq.models import ARCH_MODEL_NAME_REGISTRY
from safetensors import SafetensorError

from fairseq_negsum.convert.from_fairseq import bart_of_state
from fairseq_negsum.convert.model_card import model_card
from fairseq_negsum.convert.to_huggingface import write_huggingface_bart
from fairseq_negsum.data import checkpoint
from fairseq_negsum.discourse.encoder_spec import TOKENIZER_FILE
from fairseq_negsum.errors import NegsumError, first_line
from fairseq_negsum.inference import fast_bart
from fairseq_negsum.inference.extractor_folder import ExtractorModel, require_published_encoder, write_extractor
from fairseq_negsum.inference.fast_export import write_fast_bart
from fairseq_negsum.inference.loading import FORMAT_VERSION
from fairseq_negsum.inference.options import BART_OPTIONS, EXTRACTOR_OPTIONS, Options
from fairseq_negsum.models import edu_gat
from fairseq_negsum.models.edu_gat_config import EduGatConfig
from fairseq_negsum.nn.text_encoder import TextEncoder
from fairseq_negsum.storage.manifest import MODEL_KIND, write_manifest
from fairseq_negsum.storage.staging import staged_folder

_BART_DECODING: dict[str, Any] = {"beam": 4, "lenpen": 1.0, "min_len": 3, "max_len": 100, "no_repeat_ngram_size": 3}
_EXTRACTOR_DECODING: dict[str, Any] = {"grammatical": True, "trigram_blocking": True}


def export(
    checkpoints: Sequence[Path],
    out: Path,
    options: Options,
    *,
    with_encoder: bool = True,
    notes: str = "",
    fast: bool = False,
    shortlist: Sequence[str] = (),
) -> None:
    """Several checkpoints' weights are averaged. `notes` go into the model card.

    `fast` adds a copy for CTranslate2, and `shortlist` holds the summaries for its shortlist.
    """
    with staged_folder(out, MODEL_KIND) as folder:
        state = _averaged(checkpoints)
        arch = checkpoint.architecture(checkpoint.model_settings(state))
        if arch == edu_gat.NAME:
            options.require_among(EXTRACTOR_OPTIONS, "an extractor")
            if fast:
                raise NegsumError("--fast applies to a BART only")
            kind, decoding = "extractor", _EXTRACTOR_DECODING | options.given()
            model = _extractor(state, checkpoints[0], decoding)
            if not with_encoder:
                require_published_encoder(model)
            write_extractor(model, folder, with_encoder)
            base = model.spec.name
        elif ARCH_MODEL_NAME_REGISTRY.get(arch) == "bart":
            options.require_among(BART_OPTIONS, "BART")
            if not with_encoder:
                raise NegsumError("--without-encoder applies to an extractor only")
            kind, decoding, base = "bart", _BART_DECODING | options.given(), None
            if options.min_len is None:
                decoding["min_len"] = min(decoding["min_len"], decoding["max_len"])
            try:
                write_huggingface_bart(bart_of_state(state, checkpoints[0]), folder, Options(**decoding))
            except SafetensorError as error:
                raise OSError(first_line(error)) from error
            if fast:
                write_fast_bart(str(folder), folder / fast_bart.FOLDER, shortlist)
        else:
            raise NegsumError(
                f"{checkpoints[0]}: its architecture is {arch}, and only BART and {edu_gat.NAME} run without "
                "fairseq. Use fairseq-generate or fairseq-interactive"
            )
        card = model_card(state, kind, base, len(checkpoints), decoding, notes)
        (folder / "README.md").write_text(card, encoding="utf-8")
        write_manifest(folder, MODEL_KIND, FORMAT_VERSION, {"model": kind})


def _averaged(paths: Sequence[Path]) -> dict[str, Any]:
    first = checkpoint.open_checkpoint(paths[0])
    totals = {name: x.float() if x.is_floating_point() else x for name, x in first["model"].items()}
    for path in paths[1:]:
        state = checkpoint.open_checkpoint(path)
        shapes = ({name: x.shape for name, x in weights.items()} for weights in (totals, state["model"]))
        if next(shapes) != next(shapes) or _vocabulary(state) != _vocabulary(first):
            raise NegsumError(f"{path} and {paths[0]} cannot be averaged: their shapes or vocabularies differ")
        totals = {name: x + state["model"][name] if x.is_floating_point() else x for name, x in totals.items()}
    weights = {name: x / len(paths) if x.is_floating_point() else x for name, x in totals.items()}
    if broken := next((n for n, x in weights.items() if "_float_tensor" not in n and not x.isfinite().all()), None):
        raise NegsumError(f"{paths[0]}: {broken} holds values that are not finite, so training diverged")
    return first | {"model": weights}


def _vocabulary(state: dict[str, Any]) -> object:
    saved = state.get("task_state") or {}
    return saved.get("vocabulary") or saved.get("encoder", {}).get(TOKENIZER_FILE)


def _extractor(state: dict[str, Any], path: Path, decoding: dict[str, Any]) -> ExtractorModel:
    spec, settings = checkpoint.saved_encoder(state.get("task_state"), str(path)), checkpoint.model_settings(state)
    cfg = EduGatConfig(**{field.name: settings[field.name] for field in fields(EduGatConfig) if field.name in settings})
    task = SimpleNamespace(build_encoder=lambda window: TextEncoder(spec, window, pretrained=False))
    model = edu_gat.EduGatModel.build_model(cfg, task)
    try:
        torch.nn.Module.load_state_dict(model, state["model"])
    except RuntimeError as error:
        raise NegsumError(f"{path}: its weights do not fit its settings ({first_line(error)})") from error
    return ExtractorModel(spec, model.encoder, model.extractor, decoding)
