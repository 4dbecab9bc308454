"""Everything that needs the hub, spaCy or a corpus. It holds no weights of a real size, and so is small."""

import json

from benchmarks.gpu.commands import negsum
from fairseq_negsum.base.hub import from_pretrained, load_tokenizer, quiet_transformers
from tests.support import documents, seq2seq, tiny

DIALOGUES, ARTICLES, TESTED = 512, 64, 128


def prepare(data, work):
    (work / "tiny").mkdir(parents=True)
    _tiny(work / "tiny")
    for name, count in (("train", DIALOGUES), ("val", 1), ("test", TESTED)):
        tiny.write_json(work / f"{name}.json", json.loads((data / f"samsum/{name}.json").read_bytes())[:count])
    for name, source in (("bart", "facebook/bart-base"), ("t5", "google/flan-t5-large")):
        from_pretrained("AutoConfig", source).save_pretrained(work / name)
        load_tokenizer(source).save_pretrained(work / name)
    # Longformer-base has BART's subwords.
    sizes = {"vocab_size": 50265, "max_position_embeddings": 4098, "type_vocab_size": 1, "attention_window": 512}
    quiet_transformers().LongformerConfig(**sizes).save_pretrained(work / "longformer")
    load_tokenizer(str(work / "bart")).save_pretrained(work / "longformer")
    files = ("--train", data / "cnn/train.jsonl", "--valid", data / "cnn/valid.jsonl")
    limits = f"--limit-train {ARTICLES} --limit-valid 1 --workers 1"
    negsum("prepare documents", *files, limits, "--encoder", work / "longformer", "--out", work / "articles")


def _tiny(work):
    from safetensors.torch import load_file, save_file

    chats, articles = [], []
    for seed, (name, count) in enumerate({"train": 240, "valid": 20, "test": 20}.items()):
        chats += [f"--{name}", tiny.write_json(work / f"{name}.json", tiny.errands(count, seed))]
        articles += [f"--{name}", documents.write_lines(work / f"{name}.jsonl", documents.reports(count // 2, seed))]
    tiny.save_huggingface_bart(work / "bart")
    # As in a real T5, a layer's output is beyond float16.
    file = seq2seq.save_model(work / "t5", "flan-t5") / "model.safetensors"
    weights = {
        name: x * (1e5 if name.startswith("encoder") and ".wo." in name else 1) for name, x in load_file(file).items()
    }
    save_file(weights, file, {"format": "pt"})
    for name in ("bart", "t5"):
        flags = ("--keep-overlap --cues noun-drop --pretrained", work / name, "--out", work / f"{name}-data")
        negsum("prepare dialogues", *chats, *flags)
    encoder = documents.save_encoder(work / "encoder")
    negsum("prepare documents", *articles, "--keep-overlap --workers 1 --encoder", encoder, "--out", work / "graphs")
