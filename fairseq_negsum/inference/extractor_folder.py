"""An extractor's model folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.manifest import MODEL_KIND, checked_path, read_manifest
from fairseq_negsum.base.model_folder import FORMAT_VERSION, WEIGHTS_FILE
from fairseq_negsum.extractor import minilm
from fairseq_negsum.extractor.encoder_spec import SPEC_FILE, TOKENIZER_FILE, EncoderSpec
from fairseq_negsum.extractor.graph import Graph
from fairseq_negsum.extractor.network import Network
from fairseq_negsum.extractor.settings import ExtractorSettings
from fairseq_negsum.extractor.text_encoder import TextEncoder
from fairseq_negsum.writers.options import Options

_CONFIG, _DECODING, _ENCODER = "config.json", "decoding.json", "encoder.safetensors"


@dataclass(frozen=True)
class ExtractorModel:
    spec: EncoderSpec
    network: Network
    decoding: dict[str, Any]

    @torch.inference_mode()
    def logits(self, graph: Graph, places: tuple[int, int] | None = None) -> torch.Tensor:
        """Of one graph's units. With `places`, every node is told that its sentence and EDU have those numbers."""
        from fairseq_negsum.extractor.graph_batch import batch_graphs

        tokens, batch = torch.from_numpy(graph.tokens), batch_graphs([graph])
        if places:
            batch["sentence"].places[:, :2], batch["edu"].places[:, :2] = places[0], torch.tensor(places)
        tokens = tokens.to(self.network.extractor.prediction.weight.device)
        logits: torch.Tensor = self.network(tokens[None], tokens.new_tensor([len(tokens)]), batch)
        return logits


def write_extractor(model: ExtractorModel, folder: Path, with_encoder: bool) -> None:
    config: dict[str, Any] = {
        "encoder": model.spec.name,
        "encoder_window": model.network.encoder.window,
        "encoder_weights": model.network.encoder.fingerprint(),
        "encoder_vocabulary": model.spec.fingerprint,
        "extractor": asdict(model.network.extractor.settings),
    }
    if model.network.extractor.settings.layer == ExtractorSettings.layer:
        del config["extractor"]["layer"]  # So an earlier release can read it.
    files = {
        name: json.dumps(value, indent=1).encode() + b"\n"
        for name, value in ((_CONFIG, config), (_DECODING, model.decoding))
    }
    files[WEIGHTS_FILE] = _serialized(model.network.extractor)
    if with_encoder:
        files |= model.spec.files() | {_ENCODER: _serialized(model.network.encoder)}
    elif TextEncoder(model.spec, pretrained=True).fingerprint() != config["encoder_weights"]:
        raise NegsumError(f"--without-encoder: training changed the encoder, which is no longer {model.spec.name}")
    for name, content in files.items():
        (folder / name).write_bytes(content)


def read_extractor(folder: Path) -> ExtractorModel:
    manifest = read_manifest(folder, MODEL_KIND, FORMAT_VERSION)
    try:
        config, decoding = (json.loads((folder / name).read_bytes()) for name in (_CONFIG, _DECODING))
        Options(**decoding)
        with torch.random.fork_rng(devices=[]):  # Loading must not move the caller's random numbers.
            spec, encoder = _encoder(folder, manifest, config)
            network = Network(encoder, ExtractorSettings(**config["extractor"]))
        network.extractor.load_state_dict(load_file(checked_path(folder, manifest, WEIGHTS_FILE)))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise NegsumError(f"{folder}: this model folder is damaged ({first_line(error)}). Export it again") from error
    return ExtractorModel(spec, network.eval(), decoding)


def _encoder(folder: Path, manifest: dict[str, Any], config: dict[str, Any]) -> tuple[EncoderSpec, TextEncoder]:
    if _ENCODER in manifest["files"]:
        files = {name: checked_path(folder, manifest, name).read_bytes() for name in (SPEC_FILE, TOKENIZER_FILE)}
        spec = EncoderSpec.from_files(files)
        encoder = TextEncoder(spec, config["encoder_window"], pretrained=False)
        encoder.load_state_dict(load_file(checked_path(folder, manifest, _ENCODER)))
        return spec, encoder
    if config["encoder"] == minilm.NAME:
        spec, encoder = minilm.load(config["encoder_window"])
    else:
        spec = EncoderSpec.fetch(config["encoder"])
        encoder = TextEncoder(spec, config["encoder_window"], pretrained=True)
    if (encoder.fingerprint(), spec.fingerprint) != (config["encoder_weights"], config["encoder_vocabulary"]):
        raise NegsumError(f"{folder}: {spec.name} has changed since this model was trained over it")
    return spec, encoder


def _serialized(module: torch.nn.Module) -> bytes:
    return save({name: tensor.clone().contiguous() for name, tensor in module.state_dict().items()})
