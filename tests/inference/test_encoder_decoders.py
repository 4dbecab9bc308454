"""Any Hugging Face encoder-decoder, under both engines."""

import json
import shutil

import pytest
import transformers

from fairseq_negsum import NegsumError, Summarizer
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.seq2seq import conversion
from fairseq_negsum.writers.seq2seq.model import Request
from tests.support import seq2seq, tiny

CHATS = [record["dialogue"].replace("\r", "") for record in tiny.errands(6, 2)]


@pytest.fixture(scope="module", params=seq2seq.SETTINGS)
def folder(request, tmp_path_factory):
    return seq2seq.save_model(tmp_path_factory.mktemp(request.param), request.param)


def test_the_exact_engine_writes_what_transformers_does(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    theirs, model = (
        transformers.AutoModelForSeq2SeqLM.from_pretrained(folder),
        seq2seq.model_of(Summarizer.load(folder)),
    )
    inputs = tokenizer([f"Sum up: {chat} Now" for chat in CHATS], padding=True, return_tensors="pt")
    if theirs.config.model_type == "led":
        inputs["global_attention_mask"] = inputs["attention_mask"] * (inputs["attention_mask"].cumsum(1) == 1)
    expected = theirs.generate(**inputs, num_beams=2, max_length=8, min_length=7, forced_eos_token_id=1)[
        :, 1:-1
    ].tolist()
    search = model.settings.search(Options(beam=2, min_len=6, max_len=6), 99)
    requests = [Request(model.source("Sum up: {text} Now", chat), search, ()) for chat in CHATS]
    assert [beam[0] for beam in model.generate(requests)] == expected


def test_both_engines_give_the_same_likelihoods_and_explain_their_own_summary(folder, caplog, monkeypatch):
    monkeypatch.setattr(conversion, "_WEIGHTS", "float32")  # Rounding would hide a small fault in the conversion.
    summarizers = [Summarizer.load(folder, fast=fast) for fast in (False, True)]
    assert ("runs under transformers" in caplog.text) == ("led" in folder.name)
    exact, fast = (
        dict(model.log_probabilities([model.source("{text}", chat) for chat in CHATS], model.encode("Anna will bring")))
        for model in (seq2seq.model_of(summarizer) for summarizer in summarizers)
    )
    assert [x for n in range(6) for x in fast[n]] == pytest.approx([x for n in range(6) for x in exact[n]], abs=1e-3)
    for summarizer in summarizers:
        options = {"min_len": 5, "max_len": 9, "beam": 3}
        for chat, summary in zip(CHATS, summarizer(CHATS, **options), strict=True):
            explanation = summarizer.explain(chat, **options)
            assert explanation.summary == summary
            assert " ".join(sentence.text for sentence in explanation.parts[0].sentences) == summary.summary


@pytest.mark.parametrize("how", ["parts", "truncate"])
def test_a_long_input_never_costs_the_prompt(flan, monkeypatch, how):
    summarizer = Summarizer.load(flan)
    sources = seq2seq.script(model := seq2seq.model_of(summarizer), monkeypatch, lambda *_: ["Hello."])
    summarizer("\n".join(CHATS * 4), prompt="Hello {text} Thanks a lot", long_inputs=how)
    assert (len(sources) > 1) == (how == "parts")
    assert all(source.startswith("Hello ") and source.endswith(" Thanks a lot") for source in sources)
    cut = model.source("Hello {text} Thanks a lot", "tent " * 99)
    assert len(cut) == 64 and model.decode(cut).endswith("tent Thanks a lot")
    with pytest.raises(NegsumError, match="leaves no room"):
        summarizer(CHATS[0], prompt="tent " * 60 + "{text}")
    with pytest.raises(NegsumError, match=r"must hold \{text\} once"):
        summarizer(CHATS[0], prompt="summarize:")


def test_the_prompt_is_the_flags_or_else_the_folders(tmp_path, monkeypatch):
    def source(**options):
        summarizer = Summarizer.load(tmp_path)
        sources = seq2seq.script(seq2seq.model_of(summarizer), monkeypatch, lambda *_: ["Hello."])
        summarizer("Al: a </s> b", **options)
        return sources[0]

    seq2seq.save_model(tmp_path, "t5")
    assert source() == "summarize: Al: a b"
    (tmp_path / "decoding.json").write_text('{"prompt": "{text} Why?"}')
    assert (source(), source(prompt="So: {text}")) == ("Al: a b Why?", "So: Al: a b")
    (tmp_path / "decoding.json").write_text('{"promt": "{text}"}')
    with pytest.raises(NegsumError, match="promt"):
        source()


def test_export_stores_a_prompt_and_a_budget(trained_bart, negsum, tmp_path):
    negsum("export", trained_bart / "checkpoint_last.pt", "--prompt '{text} ' --max-words 2 --out", tmp_path / "m").ok()
    summarizer = Summarizer.load(tmp_path / "m")
    assert (
        seq2seq.model_of(summarizer).settings.options.prompt == "{text} "
        and len(summarizer(CHATS[0]).summary.split()) == 2
    )


@pytest.mark.parametrize("fast", [False, True])
def test_a_models_settings_are_defaults_and_never_beat_the_flags(trained_bart, negsum, tmp_path, fast):
    negsum("export --fast", trained_bart / "checkpoint_last.pt", "--out", plain := tmp_path / "plain").ok()
    edited = shutil.copytree(plain, tmp_path / "edited")
    settings = json.loads((edited / "generation_config.json").read_bytes())
    settings |= {
        "do_sample": True,
        "temperature": 9.0,
        "num_return_sequences": 3,
        "min_new_tokens": 2,
        "max_new_tokens": 4,
    }
    (edited / "generation_config.json").write_text(json.dumps(settings))
    before, after = (Summarizer.load(model, fast=fast) for model in (plain, edited))
    assert after(CHATS) == before(CHATS, min_len=2, max_len=3) != before(CHATS)
    assert after(CHATS, min_len=12, max_len=30) == before(CHATS, min_len=12, max_len=30)


def test_an_encoder_alone_is_refused(encoder):
    with pytest.raises(NegsumError, match="a bert model, but this needs an encoder-decoder"):
        Summarizer.load(encoder)
