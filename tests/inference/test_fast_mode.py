"""`--fast`: BART under CTranslate2."""

import json
import os
import shutil

import ctranslate2
import pytest
from safetensors.torch import load, save_file

from fairseq_negsum import NegsumError, Summarizer
from fairseq_negsum.cli import main
from tests.support import tiny
from tests.support.commands import shell, words

CHATS = [record["dialogue"] for record in tiny.errands(20, 2)]


@pytest.fixture(scope="module")
def fast_model(trained_bart, tmp_path_factory):
    out = tmp_path_factory.mktemp("fast") / "model"
    flags = ("--fast --out", out)
    assert main(words("export", trained_bart / "checkpoint_last.pt", *flags)) == 0
    return out


@pytest.mark.parametrize("options", [{}, {"beam": 1}, {"max_len": 4}])
def test_it_agrees_with_the_exact_engine(fast_model, options):
    fast, exact = (Summarizer.load(fast_model, fast=fast)(CHATS, **options) for fast in (True, False))
    assert all(summary.summary for summary in exact)
    assert sum(a.summary == b.summary for a, b in zip(fast, exact, strict=True)) >= 16  # Rounding may tip a few.


def test_sources_of_unequal_lengths_share_a_batch_whose_width_follows_from_each_alone(fast_model, monkeypatch):
    batches, translate = [], ctranslate2.Translator.translate_batch

    def recorded(self, sources, *args, **kwargs):
        batches.append(list(map(len, sources)))
        return translate(self, sources, *args, **kwargs)

    monkeypatch.setattr(ctranslate2.Translator, "translate_batch", recorded)
    summarize, chats = Summarizer.load(fast_model, fast=True), [chat + " ok" * n for n, chat in enumerate(CHATS[:6])]
    together, (shared,) = summarize(chats), batches
    assert len(set(shared)) > 3
    assert [summarize(chat) for chat in chats] == together and {*map(max, batches)} == {max(shared)}


def test_min_len_lengthens_a_summary(fast_model):
    summarize = Summarizer.load(fast_model, fast=True)
    usual, longer = (summarize(CHATS[0], beam=1, min_len=least, max_len=max(least, 19)).summary for least in (0, 20))
    assert longer.startswith(usual) and len(longer) > len(usual)


def test_a_plain_folder_is_converted_when_it_is_loaded(trained_bart, fast_model):
    converted, exported = (Summarizer.load(model, fast=True) for model in (trained_bart / "model", fast_model))
    assert converted(CHATS) == exported(CHATS)


def test_the_command_loads_neither_torch_nor_transformers(fast_model):
    program = (
        "import sys; from fairseq_negsum.cli import main; main(sys.argv[1:]); "
        "print(sorted({'torch', 'transformers', 'spacy'} & set(sys.modules)))"
    )
    output = shell("python -c", f'"{program}"', "summarize --fast --json --model", fast_model, stdin=CHATS[0]).ok()
    summary, loaded = (line for line in output.output.splitlines() if line.startswith(("{", "[")))
    assert "will bring the" in json.loads(summary)["summary"] and loaded == "[]"


def test_a_shortlist_of_an_earlier_release_is_left_unused(fast_model, tmp_path):
    folder = shutil.copytree(fast_model, tmp_path / "model")
    (folder / "ctranslate2/vmap.txt").write_text("\t0 2 5\n")
    assert Summarizer.load(folder, fast=True)(CHATS) == Summarizer.load(fast_model, fast=True)(CHATS)


def test_weights_that_were_replaced_are_converted_anew(fast_model, tmp_path):
    folder = shutil.copytree(fast_model, tmp_path / "model")
    weights = load((folder / "model.safetensors").read_bytes())
    save_file({name: x.flip(0) for name, x in weights.items()}, folder / "model.safetensors", {"format": "pt"})
    os.utime(folder / "model.safetensors", (1000, 1000))
    assert Summarizer.load(folder, fast=True)(CHATS[0]) != Summarizer.load(fast_model, fast=True)(CHATS[0])


def test_a_gpu_that_ctranslate2_cannot_use_is_left(fast_model, monkeypatch, caplog):
    if ctranslate2.get_cuda_device_count():
        pytest.skip("needs a machine whose GPU does not work")
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    assert "will bring" in Summarizer.load(fast_model, fast=True)(CHATS[0]).summary and "runs on the CPU" in caplog.text


def test_mistakes(fast_model, trained_extractor, negsum, tmp_path):
    for model in ("extract", trained_extractor / "model"):
        with pytest.raises(NegsumError, match="not apply to an extractor"):
            Summarizer.load(model, fast=True)
    export = ("export --fast", trained_extractor / "checkpoint_last.pt", "--out", tmp_path / "out")
    assert "not apply to an extractor" in negsum(*export).error()
    with pytest.raises(NegsumError, match="cannot run it on 'tpu'"):
        Summarizer.load(fast_model, fast=True, device="tpu")
