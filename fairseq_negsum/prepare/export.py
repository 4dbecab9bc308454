"""`negsum export`: checkpoints to a model folder."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from fairseq.dataclass.configs import GenerationConfig
from fairseq.models import ARCH_MODEL_NAME_REGISTRY
from safetensors import SafetensorError

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.hub import public_name
from fairseq_negsum.base.manifest import MODEL_KIND, own_manifest, write_manifest
from fairseq_negsum.base.model_folder import FORMAT_VERSION
from fairseq_negsum.base.staging import require_outside, staged_folder
from fairseq_negsum.extractor.encoder_spec import TOKENIZER_FILE
from fairseq_negsum.extractor.text_encoder import TextEncoder
from fairseq_negsum.inference.abstractive import Abstractive
from fairseq_negsum.inference.extractive import Extractive
from fairseq_negsum.inference.extractor_folder import ExtractorModel, write_extractor
from fairseq_negsum.plugin.data import checkpoint
from fairseq_negsum.plugin.models import edu_gat, hf_seq2seq
from fairseq_negsum.plugin.models.edu_gat_config import EduGatConfig
from fairseq_negsum.plugin.models.hf_seq2seq_config import HfSeq2SeqConfig
from fairseq_negsum.prepare.convert.from_fairseq import bart_of_state
from fairseq_negsum.prepare.convert.to_huggingface import write_huggingface_bart
from fairseq_negsum.prepare.convert.unwrapped import write_unwrapped
from fairseq_negsum.prepare.model_card import Card
from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.seq2seq import conversion
from fairseq_negsum.writers.seq2seq.settings import CONFIG_FILE, DECODING_FILE, Search
from fairseq_negsum.writers.seq2seq.writer import EncoderDecoder

_ABOUT = (
    "that summarizes dialogues of `Name: text` turns, joined by line breaks. It can state what the dialogue does not, "
    "and can repeat text that it was trained on. It is a transformers folder too."
)


@dataclass(frozen=True)
class Request:
    checkpoints: Sequence[Path]
    """Several are averaged."""
    options: Options = field(default_factory=Options)
    with_encoder: bool = True
    notes: str = ""
    """For the model card."""
    fast: bool = False
    base_model: str | None = None
    """Where the weights under a checkpoint's adapters are now."""
    revise: bool = False
    """Its summaries are to be revised against their sources."""


def export(request: Request, out: Path) -> None:
    require_outside(out, request.checkpoints)
    with staged_folder(out, MODEL_KIND) as folder:
        state = _averaged(request.checkpoints)
        arch = checkpoint.architecture(checkpoint.model_settings(state))
        if (write := _WRITERS.get(ARCH_MODEL_NAME_REGISTRY.get(arch))) is None:
            raise NegsumError(
                f"{request.checkpoints[0]}: its architecture is {arch}, and only BART, {hf_seq2seq.NAME} and "
                f"{edu_gat.NAME} run without fairseq. Use fairseq-generate or fairseq-interactive"
            )
        if request.revise and write is not _write_wrapped:
            raise NegsumError(f"--revise applies to {hf_seq2seq.NAME} only, and this is {arch}")
        base = checkpoint.saved_base_model(state.get("task_state"), str(request.checkpoints[0]))
        require_outside(out, [request.base_model, base.name if base else None])
        card = write(state, folder, request)
        if (earlier := own_manifest(out, MODEL_KIND)) and earlier.get("model") != card.kind:
            raise NegsumError(
                f"--out {out}: it holds another kind of model ({earlier.get('model')}, not {card.kind}), so it is left "
                "as it is. Choose a new or empty folder"
            )
        (folder / "README.md").write_text(card.text(state, len(request.checkpoints), request.notes), encoding="utf-8")
        write_manifest(folder, MODEL_KIND, FORMAT_VERSION, {"model": card.kind} | card.manifest)


def _write_bart(state: dict[str, Any], folder: Path, request: Request) -> Card:
    decoding = _decoding(state, request, repeats=3)
    _write_seq2seq(
        partial(write_huggingface_bart, bart_of_state(state, request.checkpoints[0])), folder, request, decoding
    )
    return Card("bart", f"A BART {_ABOUT}", decoding, header="library_name: transformers\n")


def _write_wrapped(state: dict[str, Any], folder: Path, request: Request) -> Card:
    path, saved = str(request.checkpoints[0]), state.get("task_state")
    vocabulary, base = checkpoint.saved_vocabulary(saved, path), checkpoint.saved_base_model(saved, path)
    if vocabulary is None or base is None:
        raise NegsumError(f"{path} was not trained with --task negcue_summarization")
    # T5 needs up to five tokens for a name, which must be free to stand twice.
    decoding = ({} if vocabulary.prompt == TEXT else {"prompt": vocabulary.prompt}) | _decoding(
        state, request, repeats=8
    )
    rank = checkpoint.model_settings(state)["lora_rank"]
    model = hf_seq2seq.HfSeq2SeqModel(
        base.pretrained(request.base_model) if rank else base.blank(),
        base,
        HfSeq2SeqConfig(lora_rank=rank * len(request.checkpoints)),
    )
    model.load_weights(state["model"])
    _write_seq2seq(partial(write_unwrapped, model.merged(), base, vocabulary), folder, request, decoding)
    facts = {"started from": public_name(base.name), **({"lora_rank": rank} if rank else {})}
    about = f"An encoder-decoder {_ABOUT}" + " There, put each dialogue into the prompt below." * ("prompt" in decoding)
    return Card(
        "taught" if request.revise else "encoder-decoder",
        about + " Only `negsum` revises its drafts against the dialogue." * request.revise,
        decoding,
        "library_name: transformers\n",
        facts,
        {"ready": base.ready, "names_speakers": base.names_speakers},
    )


def _decoding(state: dict[str, Any], request: Request, repeats: int) -> dict[str, Any]:
    request.options.require_among((*Abstractive.own_options, *EncoderDecoder.options), Abstractive.name)
    if not request.with_encoder:
        raise NegsumError("--without-encoder applies to an extractor only")
    most = max(100, (state.get("task_state") or {}).get("longest_summary", 0))
    decoding: dict[str, Any] = {
        "beam": 4,
        "lenpen": 1.0,
        "min_len": 3,
        "max_len": most,
        "no_repeat_ngram_size": repeats,
    }
    if validation := _validation_settings(state):
        own = GenerationConfig(**json.loads(validation["eval_rouge_args"]))
        decoding = {name: getattr(own, "max_len_b" if name == "max_len" else name) for name in decoding}
    return Options(**decoding).updated(request.options).given()


def _write_seq2seq(
    write: Callable[[Path, Search], None], folder: Path, request: Request, decoding: dict[str, Any]
) -> None:
    search = Search(**{field.name: decoding[field.name] for field in fields(Search)})
    try:
        write(folder, search)
    except SafetensorError as error:
        raise OSError(first_line(error)) from error
    for file in folder.iterdir():  # safetensors writes for its owner only.
        file.chmod((folder / CONFIG_FILE).stat().st_mode)
    if ours := {name: value for name, value in decoding.items() if not hasattr(search, name)}:
        (folder / DECODING_FILE).write_text(json.dumps(ours, indent=1) + "\n", encoding="utf-8")
    if request.fast:
        conversion.convert(str(folder), folder / conversion.FOLDER)


def _write_extractor(state: dict[str, Any], folder: Path, request: Request) -> Card:
    request.options.require_among(Extractive.options, Extractive.name)
    if request.fast:
        raise NegsumError("--fast does not apply to an extractor")
    path, settings = request.checkpoints[0], checkpoint.model_settings(state)
    spec = checkpoint.saved_encoder(state.get("task_state"), str(path))
    cfg = EduGatConfig(**{field.name: settings[field.name] for field in fields(EduGatConfig) if field.name in settings})
    task = SimpleNamespace(build_encoder=lambda window: TextEncoder(spec, window, pretrained=False))
    network = edu_gat.EduGatModel.build_model(cfg, task)
    try:
        torch.nn.Module.load_state_dict(network, state["model"])
    except RuntimeError as error:
        raise NegsumError(f"{path}: its weights do not fit its settings ({first_line(error)})") from error
    validation, given, facts = _validation_settings(state), request.options.given(), {"encoder": public_name(spec.name)}
    if cfg.sections:
        request.options.require_among(("max_words",), "a model for meetings")
        write_extractor(ExtractorModel(spec, network, given), folder, request.with_encoder)
        about = "A graph attention network that picks the lines of a meeting's minutes, on which a writer takes notes."
        return Card("meeting", about, given, facts=facts)
    decoding: dict[str, Any] = {"grammatical": True, "trigram_blocking": not validation.get("no_trigram_blocking")}
    if not given.keys() & (lengths := ("max_words", "max_edus", "usual_words")):
        decoding |= {name: validation[name] for name in lengths if validation.get(name)}
    model = ExtractorModel(spec, network, decoding | given)
    write_extractor(model, folder, request.with_encoder)
    about = (
        "A graph attention network that picks an English article's best clauses. It copies the article's own words, "
        "but a clause out of its context can still mislead."
    )
    return Card("extractor", about, model.decoding, facts=facts)


_WRITERS = {"bart": _write_bart, hf_seq2seq.NAME: _write_wrapped, edu_gat.NAME: _write_extractor}


def _validation_settings(state: dict[str, Any]) -> dict[str, Any]:
    """The task's, if validation decoded. The model is then to decode as it did when it was chosen."""
    task = (state.get("cfg") or {}).get("task")
    return task if isinstance(task, dict) and task.get("eval_rouge") else {}


def _averaged(paths: Sequence[Path]) -> dict[str, Any]:
    first = checkpoint.open_checkpoint(paths[0])
    totals = {name: x.float() if x.is_floating_point() else x for name, x in first["model"].items()}
    adapters = {name: [x] for name, x in totals.items() if hf_seq2seq.ADAPTER in name}
    for path in paths[1:]:
        state = checkpoint.open_checkpoint(path)
        shapes = ({name: x.shape for name, x in weights.items()} for weights in (totals, state["model"]))
        if next(shapes) != next(shapes) or _vocabulary(state) != _vocabulary(first):
            raise NegsumError(
                f"{path} and {paths[0]} cannot be averaged: their shapes, vocabularies or base models differ"
            )
        totals = {name: x + state["model"][name] if x.is_floating_point() else x for name, x in totals.items()}
        adapters = {name: [*own, state["model"][name].float()] for name, own in adapters.items()}
    weights = {name: x / len(paths) if x.is_floating_point() else x for name, x in totals.items()}
    # The mean of the products BA is no product of means. Set side by side, they are one adapter of a higher rank.
    weights |= {n: torch.cat(own) if "lora_A" in n else torch.cat(own, 1) / len(paths) for n, own in adapters.items()}
    if broken := next((n for n, x in weights.items() if "_float_tensor" not in n and not x.isfinite().all()), None):
        raise NegsumError(f"{paths[0]}: {broken} holds values that are not finite, so training diverged")
    return first | {"model": weights}


def _vocabulary(state: dict[str, Any]) -> object:
    saved = state.get("task_state") or {}
    base = checkpoint.saved_base_model(saved, "the checkpoint")
    return saved.get("vocabulary") or saved.get("encoder", {}).get(TOKENIZER_FILE), base and base.checksum
