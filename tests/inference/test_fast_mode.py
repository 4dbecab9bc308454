"""`--fast`: BART under CTranslate2."""

import json
import shutil

import pytest

from fairseq_negsum import NegsumError, Summarizer
from fairseq_negsum.cli import main
from fairseq_negsum.inference import shortlist
from tests.support import tiny
from tests.support.commands import shell, words

CHATS = [record["dialogue"] for record in tiny.errands(20, 2)]


@pytest.fixture(scope="module")
def fast_model(trained_bart, corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("fast") / "model"
    flags = ("--shortlist", corpus / "train.json", "--out", out)
    assert main(words("export", trained_bart / "checkpoint_last.pt", *flags)) == 0
    return out


@pytest.mark.parametrize("options", [{}, {"beam": 1}, {"max_len": 4}])
def test_it_agrees_with_the_exact_engine(fast_model, options):
    fast, exact = (Summarizer.load(fast_model, fast=fast)(CHATS, **options) for fast in (True, False))
    assert all(summary.summary for summary in exact)
    assert sum(a.summary == b.summary for a, b in zip(fast, exact, strict=True)) >= 16  # Rounding may tip a few.


def test_min_len_lengthens_a_summary(fast_model):
    summarize = Summarizer.load(fast_model, fast=True)
    usual, longer = (summarize(CHATS[0], beam=1, min_len=least).summary for least in (0, 20))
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
    summary, loaded = output.output.splitlines()
    assert "will bring the" in json.loads(summary)["summary"] and loaded == "[]"


def test_the_shortlist_allows_the_inputs_words_in_their_other_forms(monkeypatch):
    from tokenizers import ByteLevelBPETokenizer

    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(["we see Amanda paint or painting, a zebra, and more"] * 9, show_progress=False)
    monkeypatch.setattr(shortlist, "_FROM_VOCABULARY", 0)
    lines = [line.split("\t") for line in shortlist.shortlist_lines(tokenizer, ["we see"])]

    def ids(text):
        return list(map(str, tokenizer.encode(text).ids))

    source = f" {' '.join(ids('Amanda: a painting'))} "
    allowed = {id_ for given, own in lines if not given or f" {given} " in source for id_ in own.split()}
    assert len(ids("Amanda")) > len(ids(" Amanda")) == 1
    assert set(ids("we see Amanda paint")) <= allowed and not set(ids(" zebra")) & allowed


def test_mistakes(fast_model, trained_extractor, negsum, tmp_path, monkeypatch):
    for model in (None, trained_extractor / "model"):
        with pytest.raises(NegsumError, match="a BART only"):
            Summarizer.load(model, fast=True)
    export = ("export --fast", trained_extractor / "checkpoint_last.pt", "--out", tmp_path / "out")
    assert "a BART only" in negsum(*export).error()
    with pytest.raises(NegsumError, match="cannot run it on 'tpu'"):
        Summarizer.load(fast_model, fast=True, device="tpu")
    cut = shutil.copytree(fast_model, tmp_path / "cut")
    (cut / "ctranslate2/model.bin").write_bytes(b"")
    with pytest.raises(NegsumError, match=r"model\.bin: it has 0 bytes"):
        Summarizer.load(cut, fast=True)
    monkeypatch.setattr("fairseq_negsum.base.requirements.is_installed", lambda name: name != "ctranslate2")
    with pytest.raises(NegsumError, match="pip install ctranslate2"):
        Summarizer.load(fast_model, fast=True)
