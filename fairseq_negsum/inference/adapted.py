"""A model folder from `hf_seq2seq`. One that started from a ready model keeps that model's guards."""

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference import abstractive
from fairseq_negsum.inference.model_folder import model_manifest
from fairseq_negsum.inference.ready import Guarded
from fairseq_negsum.inference.seq2seq.loading import load_seq2seq
from fairseq_negsum.inference.seq2seq.settings import LENGTH_STEP


def load(model: str, hardware: Hardware, fast: bool) -> abstractive.Abstractive:
    if not (model_manifest(model) or {}).get("ready"):
        return abstractive.load(model, hardware, fast)
    return Guarded(load_seq2seq(model, hardware, fast, LENGTH_STEP), hardware)
