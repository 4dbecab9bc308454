"""Tiny encoder-decoders of other architectures than BART, with random weights."""

import string

import torch

from tests.support import tiny

_BART_SIZES = {"d_model": 16, "init_std": 0.3, "decoder_start_token_id": 0} | {
    f"{stack}_{name}": size
    for stack in ("encoder", "decoder")
    for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 16))
}
_T5_SIZES = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
SETTINGS = {
    "t5": ("t5", _T5_SIZES | {"n_positions": 64, "task_specific_params": {"summarization": {"prefix": "summarize: "}}}),
    "flan-t5": ("t5", _T5_SIZES | {"n_positions": 64, "feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}),
    "pegasus": ("pegasus", _BART_SIZES | {"max_position_embeddings": 64, "scale_embedding": True}),
    "led": (
        "led",
        _BART_SIZES
        | {"max_encoder_position_embeddings": 64, "max_decoder_position_embeddings": 32, "attention_window": 8},
    ),
}


def save_model(folder, name):
    """Its tokenizer is of T5's kind: no line break, nothing but ASCII, and an end token alone."""
    import transformers

    words = {
        word.strip(".!?") for record in tiny.errands(50, 0) for word in record["dialogue"].replace(":", "").split()
    }
    pieces = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *((f"▁{word}", -1.0) for word in sorted(words))]
    pieces += [(letter, -5.0) for letter in f"▁{string.ascii_letters}{string.digits}.,:!?#$'"]
    transformers.T5Tokenizer(vocab=pieces, extra_ids=0).save_pretrained(folder)
    kind, settings = SETTINGS[name]
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(pieces), pad_token_id=0, eos_token_id=1, **settings)
    torch.manual_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    return folder


def script(model, monkeypatch, write):
    """The model's beam is then `write(source, start)`, a list of texts. Returns the sources that it is given."""
    sources = []

    def generate(requests):
        asked = [(model.decode(request.source), model.decode(list(request.start))) for request in requests]
        sources.extend(source for source, _ in asked)
        beams = (map(model.encode, write(*pair)) for pair in asked)
        return [[ids[: request.search.max_len] for ids in beam] for request, beam in zip(requests, beams, strict=True)]

    monkeypatch.setattr(model, "generate", generate)
    return sources


def engine_of(summarizer):
    """Inside those that check, answer and choose."""
    engine = summarizer._engine
    while hasattr(engine, "engine"):
        engine = engine.engine
    return next(iter(engine._engines.values())) if hasattr(engine, "_engines") else engine


def model_of(summarizer):
    return engine_of(summarizer).writer.model
