"""Pretrained BARTs to fairseq checkpoints."""

import json
import shutil
from argparse import Namespace

import numpy as np
import pytest
import torch
from fairseq import checkpoint_utils
from fairseq.data import Dictionary
from fairseq.data.encoders.gpt2_bpe import GPT2BPE
from fairseq.logging import meters
from hypothesis import example, given
from hypothesis import strategies as st
from transformers import AutoTokenizer, BartForConditionalGeneration

from fairseq_negsum.plugin.data.dialogue_folder import DialogueFolder
from tests.support import tiny
from tests.support.commands import fairseq

TEXTS = ["Anna: I will bring the tent.\nBoris: Thanks, café at 9? 🙂", "Emma: Hello there!"]
SUMMARIES = ["Anna will bring the tent.", "Emma says hello to a few people."]


def prepare(negsum, splits, model, out):
    return negsum("prepare dialogues", *splits, "--cues none --pretrained", model, "--out", out)


def load(checkpoint):
    models, _, task = checkpoint_utils.load_model_ensemble_and_task([str(checkpoint)])
    return models[0].eval(), task


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"scale_embedding": True, "activation_function": "relu", "encoder_attention_heads": 8},
        {"tie_word_embeddings": False, "activation_function": "gelu_new"},
        {"specials": ("<pad>", "</s>", "<unk>", "<s>")},
    ],
    ids=["plain", "scaled", "untied", "other special ids"],
)
def test_logits_match_transformers(negsum, splits, tmp_path, settings):
    folder = tiny.save_huggingface_bart(tmp_path / "bart", **settings)
    prepare(negsum, splits, folder, tmp_path / "data").ok()
    model, task = load(tmp_path / "data" / "pretrained.pt")
    sources, targets = (
        task.get_interactive_tokens_and_lengths([t.replace("\n", "\t") for t in texts], None)[0]
        for texts in (TEXTS, SUMMARIES)
    )
    dataset = type(task.build_dataset_for_inference(sources, []))(sources, targets, pad=1)
    batch = dataset.collater([dataset[0], dataset[1]])

    tokenizer, original = AutoTokenizer.from_pretrained(folder), BartForConditionalGeneration.from_pretrained(folder)
    labels = tokenizer(SUMMARIES, padding=True, return_tensors="pt")
    previous = labels.input_ids.roll(1, dims=1)
    previous[:, 0] = tokenizer.eos_token_id
    expected = original(**tokenizer(TEXTS, padding=True, return_tensors="pt"), decoder_input_ids=previous).logits
    columns = [*tokenizer.convert_tokens_to_ids(["<s>", "<pad>", "</s>", "<unk>"]), *range(4, len(tokenizer) - 1)]
    real = labels.attention_mask.bool()
    torch.testing.assert_close(model(**batch["net_input"])[0][real], expected[..., columns][real], rtol=0, atol=1e-4)


def test_greedy_summaries_match_transformers_and_keep_their_first_word(bart_data, huggingface_bart):
    result = fairseq("generate", bart_data, tiny.TASK, "--beam 1 --max-len-b 6 --path", bart_data / "pretrained.pt")
    tokenizer = AutoTokenizer.from_pretrained(huggingface_bart)
    sources = tokenizer(
        [r["dialogue"].replace("\r", "") for r in tiny.errands(20, 2)], padding=True, return_tensors="pt"
    )
    model = BartForConditionalGeneration.from_pretrained(huggingface_bart)
    options = {"max_new_tokens": 7, "forced_bos_token_id": 0, "suppress_tokens": [1]}
    expected = tokenizer.batch_decode(model.generate(**sources, **options), skip_special_tokens=True)
    assert result.ok().lines("D") == [" ".join(text.replace("madeupword0000", "").split()) for text in expected]


@pytest.fixture(scope="module")
def encoders(bart_data):
    stock = GPT2BPE(
        Namespace(gpt2_encoder_json=str(bart_data / "encoder.json"), gpt2_vocab_bpe=str(bart_data / "vocab.bpe"))
    )
    return DialogueFolder(bart_data).vocabulary, stock, Dictionary.load(str(bart_data / "dict.txt"))


@given(st.text(st.characters(codec="utf-8")))
@example("a </s> <s> <pad> <unk> <mask> <3 madeupword0000")
def test_any_text_stays_text(encoders, text):
    vocabulary = encoders[0]
    (ids,) = vocabulary.encode([text])
    assert all(id_ > 3 for id_ in ids)
    assert vocabulary.decode([0, *ids, len(vocabulary) - 1, 2, 1]) == text  # The last id is a filler.


def test_fairseqs_own_bpe_reads_the_files(encoders):
    vocabulary, stock, dictionary = encoders
    for text in TEXTS:
        assert dictionary.encode_line(stock.encode(text), append_eos=False).tolist() == vocabulary.encode([text])[0]


def test_a_bart_with_another_kind_of_tokenizer(negsum, splits, tmp_path):
    from transformers import BertTokenizer

    folder = tiny.save_huggingface_bart(tmp_path / "bart", pad_token_id=0)
    for name in ("vocab.json", "merges.txt"):
        (folder / name).unlink()
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "anna", "will", "bring", "ten", "##t"]
    BertTokenizer({token: id_ for id_, token in enumerate(tokens)}).save_pretrained(folder)
    prepare(negsum, splits, folder, tmp_path / "data").ok()
    prepared = DialogueFolder(tmp_path / "data")
    assert prepared.manifest["pretrained"]["logit_difference"] < 1e-4
    (ids,) = prepared.vocabulary.encode(["Anna will bring a tent"])
    assert (ids, prepared.vocabulary.decode(ids)) == ([5, 6, 7, 3, 8, 9], "anna will bring tent")


def test_a_fairseq_folder_in_the_published_layout(negsum, splits, bart_data, tmp_path):
    """Flat arguments, half precision, a row for <mask>, no output projection, and meters in the extra state."""
    state, folder = torch.load(bart_data / "pretrained.pt"), tmp_path / "bart.tiny"
    weights = {key: value.half() for key, value in state["model"].items() if "output_projection" not in key}
    for key in ("encoder.embed_tokens.weight", "decoder.embed_tokens.weight"):
        weights[key] = torch.cat([weights[key], torch.ones(1, 32).half()])
    args = state["cfg"]["model"]
    args.task = "denoising"
    del args.no_scale_embedding, args.layernorm_embedding, args._name
    folder.mkdir()
    extra = {"train_meters": {"loss": meters.AverageMeter(), "wall": meters.TimeMeter()}, "best": np.float64(1)}
    torch.save(
        {"args": args, "model": weights, "extra_state": extra},
        folder / "model.pt",
        _use_new_zipfile_serialization=False,
    )
    for name in ("dict.txt", "encoder.json", "vocab.bpe"):
        shutil.copy(bart_data / name, folder)

    prepare(negsum, splits, folder, tmp_path / "data").ok()
    name = "valid.source-target.source.bin"
    assert (tmp_path / "data" / name).read_bytes() == (bart_data / name).read_bytes()
    assert DialogueFolder(tmp_path / "data").vocabulary.fingerprint == DialogueFolder(bart_data).vocabulary.fingerprint
    tokens = DialogueFolder(bart_data).sources("valid")[0][None]
    logits = [load(data / "pretrained.pt")[0](tokens, None, tokens)[0] for data in (tmp_path / "data", bart_data)]
    torch.testing.assert_close(*logits, rtol=0, atol=0.02)


def test_a_prepared_folder_serves_as_a_pretrained_model(negsum, splits, bart_data, tmp_path):
    prepare(negsum, splits, bart_data, tmp_path / "data").ok()
    torch.testing.assert_close(tiny.weights(tmp_path / "data/pretrained.pt"), tiny.weights(bart_data / "pretrained.pt"))


def test_models_that_cannot_be_converted_are_named(negsum, splits, huggingface_bart, tmp_path):
    def error(change):
        folder = shutil.copytree(huggingface_bart, tmp_path / "bart", dirs_exist_ok=True)
        change(folder)
        message = prepare(negsum, splits, folder, tmp_path / "data").error()
        assert str(folder) in message and not (tmp_path / "data").exists()
        return message

    def configure(**changes):
        config = json.loads((huggingface_bart / "config.json").read_text())
        return lambda folder: (folder / "config.json").write_text(json.dumps(config | changes))

    assert "weights are missing" in error(configure(model_type="mbart"))
    assert "weights are missing" in error(configure(encoder_layers=3))
    assert "whole Hugging Face model" in error(lambda folder: (folder / "model.safetensors").write_bytes(b"cut"))
    assert "no tokenizer" in error(lambda folder: [(folder / name).unlink() for name in ("vocab.json", "merges.txt")])


class RunsCode:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_checkpoint_cannot_run_code(negsum, splits, tmp_path):
    torch.save({"model": RunsCode(tmp_path / "ran")}, tmp_path / "model.pt")
    assert "could run code" in prepare(negsum, splits, tmp_path, tmp_path / "data").error()
    assert not (tmp_path / "ran").exists()
