"""A model folder from `hf_seq2seq`. One that started from a ready model keeps that model's guards."""

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.model_folder import model_manifest
from fairseq_negsum.inference.abstractive import Abstractive
from fairseq_negsum.inference.ready import Guarded
from fairseq_negsum.writers.seq2seq.loading import load_seq2seq
from fairseq_negsum.writers.seq2seq.settings import LENGTH_STEP
from fairseq_negsum.writers.seq2seq.writer import EncoderDecoder


def load(model: str, hardware: Hardware, fast: bool) -> Abstractive:
    manifest = model_manifest(model) or {}
    kind, step = (Guarded, LENGTH_STEP) if manifest.get("ready") else (Abstractive, 1)
    engine = kind(EncoderDecoder(model, load_seq2seq(model, hardware, fast, step)), hardware)
    engine.names_speakers = bool(manifest.get("names_speakers"))
    return engine
