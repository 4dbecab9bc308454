"""An extractor's model folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from fairseq_negsum.discourse.encoder_spec import SPEC_FILE, TOKENIZER_FILE, EncoderSpec
from fairseq_negsum.errors import NegsumError, first_line
from fairseq_negsum.inference.options import Options
from fairseq_negsum.nn.extractor import Extractor, ExtractorSettings
from fairseq_negsum.nn.text_encoder import TextEncoder
from fairseq_negsum.storage.manifest import checked_path

BUNDLED = Path(__file__).with_name("bundled")
_CONFIG, _DECODING, _GRAPH, _ENCODER = "config.json", "decoding.json", "model.safetensors", "encoder.safetensors"


@dataclass(frozen=True)
class ExtractorModel:
    spec: EncoderSpec
    encoder: TextEncoder
    extractor: Extractor
    decoding: dict[str, Any]
    """Values for `options.EXTRACTOR_OPTIONS`."""


def write_extractor(model: ExtractorModel, folder: Path, with_encoder: bool) -> None:
    config = {
        "encoder": model.spec.name,
        "encoder_window": model.encoder.window,
        "encoder_weights": model.encoder.fingerprint(),
        "encoder_vocabulary": model.spec.fingerprint,
        "extractor": asdict(model.extractor.settings),
    }
    files = {
        name: json.dumps(value, indent=1).encode() + b"\n"
        for name, value in ((_CONFIG, config), (_DECODING, model.decoding))
    }
    files[_GRAPH] = _serialized(model.extractor)
    if with_encoder:
        files |= model.spec.files() | {_ENCODER: _serialized(model.encoder)}
    for name, content in files.items():
        (folder / name).write_bytes(content)


def read_extractor(folder: Path, manifest: dict[str, Any]) -> ExtractorModel:
    try:
        config, decoding = (json.loads((folder / name).read_bytes()) for name in (_CONFIG, _DECODING))
        Options(**decoding)
        with torch.random.fork_rng(devices=[]):  # Loading must not move the caller's random numbers.
            spec, encoder = _encoder(folder, manifest, config)
            extractor = Extractor(encoder.width, ExtractorSettings(**config["extractor"]))
        extractor.load_state_dict(load_file(checked_path(folder, manifest, _GRAPH)))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise NegsumError(f"{folder}: this model folder is damaged ({first_line(error)}). Export it again") from error
    return ExtractorModel(spec, encoder.eval(), extractor.eval(), decoding)


def require_published_encoder(model: ExtractorModel) -> None:
    if TextEncoder(model.spec, pretrained=True).fingerprint() != model.encoder.fingerprint():
        raise NegsumError(f"--without-encoder: training changed the encoder, which is no longer {model.spec.name}")


def _encoder(folder: Path, manifest: dict[str, Any], config: dict[str, Any]) -> tuple[EncoderSpec, TextEncoder]:
    if _ENCODER in manifest["files"]:
        files = {name: checked_path(folder, manifest, name).read_bytes() for name in (SPEC_FILE, TOKENIZER_FILE)}
        spec = EncoderSpec.from_files(files)
        encoder = TextEncoder(spec, config["encoder_window"], pretrained=False)
        encoder.load_state_dict(load_file(checked_path(folder, manifest, _ENCODER)))
        return spec, encoder
    spec = EncoderSpec.fetch(config["encoder"])
    encoder = TextEncoder(spec, config["encoder_window"], pretrained=True)
    if (encoder.fingerprint(), spec.fingerprint) != (config["encoder_weights"], config["encoder_vocabulary"]):
        raise NegsumError(f"{folder}: {spec.name} has changed since this model was trained over it")
    return spec, encoder


def _serialized(module: torch.nn.Module) -> bytes:
    return save({name: tensor.clone().contiguous() for name, tensor in module.state_dict().items()})
