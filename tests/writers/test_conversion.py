"""What CTranslate2 gets is the model that transformers runs, and a copy that is not is made again."""

import json
import os
import shutil

import ctranslate2
import pytest
import torch
import transformers

from fairseq_negsum import NegsumError
from fairseq_negsum.base import cache, manifest
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.model_folder import FORMAT_VERSION
from fairseq_negsum.writers.seq2seq import conversion, loading
from tests.support import seq2seq

SOURCE, TARGET = [*range(10, 30), 1], [40, 41, 42, 43, 44]


@pytest.fixture(autouse=True)
def exactly(tmp_path, monkeypatch):
    monkeypatch.setenv("NEGSUM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(conversion, "_WEIGHTS", "float32")  # Rounding would hide a small fault.


def save(folder, flan, kind, tied=True, **settings):
    shutil.copytree(flan, folder)
    sizes = seq2seq.SETTINGS["t5" if "t5" in kind else "pegasus"][1] | settings
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=128, pad_token_id=0, eos_token_id=1, tie_word_embeddings=tied, **sizes
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if not tied:
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight))
    model.config.tie_word_embeddings = tied
    for name, weight in model.state_dict().items():
        if "norm" in name or name.endswith("bias"):  # They start as ones and zeros, which would hide their loss.
            weight += 0.3 * torch.randn_like(weight)
    model.save_pretrained(folder)
    return folder


def export(folder):
    conversion.convert(str(folder), folder / conversion.FOLDER)
    manifest.write_manifest(folder, manifest.MODEL_KIND, FORMAT_VERSION, {"model": "encoder-decoder"})
    return folder


def scores(name, fast=True, device="cpu"):
    return next(loading.load_seq2seq(str(name), Hardware(device), fast).log_probabilities([SOURCE], TARGET))[1]


def exact(name):
    return pytest.approx(scores(name, fast=False), abs=1e-3)


@pytest.fixture(params=["exported", "cached"])
def stored(request, flan, tmp_path, monkeypatch):
    """Converts a tiny mT5. Gives the name to load, the conversion's folder, and the model's own."""

    def store():
        folder = save(tmp_path / "model", flan, "mt5", tied=False)
        if request.param == "exported":
            return export(folder), folder / conversion.FOLDER, folder
        convert = conversion.convert
        for module in (loading, conversion):
            monkeypatch.setattr(module, "settings_folder", lambda *_: folder)
        monkeypatch.setattr(conversion, "convert", lambda _, out, revision: convert(str(folder), out))
        scores("me/mt5")
        return "me/mt5", tmp_path / "cache/me--mt5--model" / conversion.FOLDER, folder

    return store


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize("kind", conversion.ARCHITECTURES)
def test_each_architecture_has_the_same_likelihoods_under_both_engines(flan, tmp_path, kind, tied, caplog):
    folder = save(tmp_path / "model", flan, kind, tied)
    assert scores(folder) == exact(folder) and "under transformers" not in caplog.text


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("bart", {"decoder_attention_heads": 4}),
        ("bart", {"scale_embedding": False, "decoder_layers": 2, "activation_function": "relu"}),
        ("t5", {"d_kv": 4, "num_decoder_layers": 2, "relative_attention_num_buckets": 8}),
        ("t5", {"layer_norm_epsilon": 0.1}),
    ],
)
def test_so_has_one_of_an_unusual_shape(flan, tmp_path, kind, settings):
    folder = save(tmp_path / "model", flan, kind, **settings)
    assert scores(folder) == exact(folder)


def test_the_wrong_mt5_of_an_earlier_release_is_converted_again(stored, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(conversion.ARCHITECTURES, "mt5", ("T5Loader", {}))
        earlier.setattr(conversion, "_REVISIONS", {})
        earlier.setattr(conversion, "_REVISION_KEY", "unread")
        name, _, folder = stored()
        assert scores(name) != exact(folder)
    assert scores(name) == exact(folder)


def flip(file):
    times, data = file.stat(), file.read_bytes()
    file.write_bytes(data[:-900] + bytes(x ^ 64 for x in data[-900:-400]) + data[-400:])
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))


@pytest.mark.parametrize("damage", [flip, lambda file: file.write_bytes(b""), lambda file: file.unlink()])
def test_a_damaged_conversion_is_made_again(stored, damage, caplog):
    name, converted, folder = stored()
    assert scores(name) == exact(folder) and "again" not in caplog.text
    damage(converted / "model.bin")
    assert scores(name) == exact(folder) and "model.bin" in caplog.text


def test_checksums_are_read_only_after_a_change_a_failure_or_a_week(stored, monkeypatch):
    name, converted, folder = stored()
    scores(name)
    read, checksum = [], manifest.checksum
    monkeypatch.setattr(manifest, "checksum", lambda path: read.append(path) or checksum(path))
    assert scores(name) and not read
    with pytest.raises(NegsumError, match="cannot run it on 'tpu'"):
        scores(name, device="tpu")
    assert converted / "model.bin" in read
    read.clear()
    monkeypatch.setattr(cache, "_TRUSTED_SECONDS", -1)
    assert scores(name) == exact(folder) and converted / "model.bin" in read


def test_kinds_are_kept_apart_and_a_full_disk_is_named(tmp_path):
    def text(kind, make):
        return cache.cached("me/model", "1", kind, make, lambda folder: (folder / "file").read_text())

    def full(_):
        raise OSError(28, "No space left on device")

    for kind in ("conversion", "other"):
        assert text(kind, lambda folder, kind=kind: (folder / "file").write_text(kind)) == kind == text(kind, full)
    assert json.loads((tmp_path / "cache/me--model--1/manifest.json").read_text())["kind"] == "conversion"
    with pytest.raises(NegsumError, match=r"No space left on device\)\. Name another place in NEGSUM_CACHE"):
        text("third", full)


def test_a_gpu_without_cublas_is_left_before_the_first_input(flan, monkeypatch, caplog):
    class Translator(ctranslate2.Translator):
        def __init__(self, folder, device, **options):
            super().__init__(folder, "cpu", **options)
            self.lacks_cublas = device == "cuda"

        def translate_batch(self, *arguments, **options):
            results = super().translate_batch(*arguments, **options)
            if self.lacks_cublas and results[0].hypotheses[0]:
                raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")
            return results

    monkeypatch.setattr(ctranslate2, "Translator", Translator)
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    assert scores(flan, device=None) == exact(flan)
    assert "pip install nvidia-cublas-cu12), so this runs on the CPU" in caplog.text
    with pytest.raises(NegsumError, match="pip install nvidia-cublas-cu12"):
        scores(flan, device="cuda")
