"""`--arch hf_seq2seq`, with and without adapters, over tiny models of several architectures."""

import json
import shutil

import pytest
import torch

from fairseq_negsum import Summarizer, register
from fairseq_negsum.cli import main
from fairseq_negsum.cues import CUES
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.seq2seq.settings import Settings
from tests.support import seq2seq, tiny
from tests.support.commands import fairseq, words

ARCH, PROMPT = "--arch hf_seq2seq --batch-size 8 --disable-validation", "Chat: {text} Who brings what?"


def prepare(splits, model, out, *flags):
    limits = "--limit-train 48 --limit-valid 4 --limit-test 6 --cues none"
    assert main(words("prepare dialogues", *splits, limits, "--pretrained", model, "--out", out, *flags)) == 0
    return out


@pytest.fixture(scope="module")
def data(tmp_path_factory, splits, flan):
    return prepare(
        splits, flan, tmp_path_factory.mktemp("flan-data") / "data", f"--prompt '{PROMPT}' --cues", ",".join(CUES)
    )


@pytest.mark.parametrize(("name", "rank"), [("flan-t5", 2), ("flan-t5", 0), ("led", 2), ("pegasus", 0), ("bart", 2)])
def test_transformers_gives_fairseqs_greedy_summaries_from_the_export(splits, tmp_path, negsum, name, rank):
    import transformers

    base = tmp_path / "base"
    if name == "bart":  # Its specials are not where fairseq has them.
        tiny.save_huggingface_bart(base, specials=("<pad>", "<unk>", "</s>", "<s>"))
    else:
        seq2seq.save_model(base, name)
    data = prepare(splits, base, tmp_path / "data", *[f"--prompt '{PROMPT}'"] * (name == "flan-t5"))
    log = tiny.train(data, tmp_path, ARCH, f"--cues none --lora-rank {rank} --lr 0.02 --max-epoch 5 --save-interval 5")
    losses = [epoch["nll_loss"] for epoch in log.ok().logs("train")]
    assert losses[-1] < losses[0]
    checkpoint = tmp_path / "checkpoint_last.pt"
    assert all("lora_" in key for key in tiny.weights(checkpoint)) == bool(rank)
    if not rank:
        shutil.rmtree(base)
    decoded = fairseq("generate", data, tiny.TASK, "--path", checkpoint, "--beam 1 --max-len-b 12 --batch-size 4").ok()
    records = [json.loads(line) for line in (data / "test.jsonl").read_text().splitlines()]
    shutil.rmtree(data)
    flags = "--beam 1 --min-len 1 --max-len 12 --no-repeat-ngram-size 0"
    negsum("export", checkpoint, flags, "--out", model := tmp_path / "model").ok()

    prompt = Settings.read(model, name).options.prompt or "{text}"
    assert (prompt == PROMPT) == (name == "flan-t5")
    network, tokenizer = (
        kind.from_pretrained(model) for kind in (transformers.AutoModelForSeq2SeqLM, transformers.AutoTokenizer)
    )
    for record, expected in zip(records, decoded.lines("D"), strict=True):
        text = "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in record["turns"])
        inputs = dict(tokenizer(prompt.replace("{text}", text), return_tensors="pt"))
        if name == "led":
            inputs["global_attention_mask"] = (torch.arange(inputs["input_ids"].size(1)) == 0).long()[None]
        assert tokenizer.decode(network.generate(**inputs)[0], skip_special_tokens=True).split() == expected.split()
    assert any(decoded.lines("D"))


def test_it_starts_from_the_models_own_likelihood_and_a_cut_keeps_the_prompt(data, flan):
    import transformers

    register()
    from fairseq_negsum.plugin.data.dialogue_folder import DialogueFolder
    from fairseq_negsum.plugin.data.paired_negative_dataset import PairedNegativeDataset
    from fairseq_negsum.plugin.models.hf_seq2seq import HfSeq2SeqConfig, HfSeq2SeqModel

    folder = DialogueFolder(data)
    base, vocabulary = folder.base_model, folder.vocabulary
    dataset = PairedNegativeDataset(folder.sources("test"), folder.targets("test"), pad=1, closing=vocabulary.closing)
    batch = dataset.collater([dataset[n] for n in range(4)])
    ours = HfSeq2SeqModel(base.pretrained(), base, HfSeq2SeqConfig(lora_rank=2)).eval()
    log_probs = ours(**batch["net_input"])[0].log_softmax(2).gather(2, batch["target"][..., None])[..., 0]
    network, tokenizer = (
        transformers.AutoModelForSeq2SeqLM.from_pretrained(flan),
        transformers.AutoTokenizer.from_pretrained(flan),
    )
    records = tiny.errands(20, 2)
    for row, number in enumerate(batch["id"].tolist()):
        inputs = tokenizer(PROMPT.replace("{text}", records[number]["dialogue"]), return_tensors="pt")
        labels = tokenizer(records[number]["summary"], return_tensors="pt").input_ids
        own = -log_probs[row, : labels.size(1)].mean()
        torch.testing.assert_close(own, network(**inputs, labels=labels).loss)
    dataset.truncate(vocabulary.closing + 7, 20)
    assert vocabulary.decode(dataset[0].source.tolist()).endswith(" Who brings what?")


def test_every_cue_and_loss_trains_and_a_resumed_run_is_the_same_run(data, tmp_path):
    flags = f"{ARCH} --lora-rank 2 --cues {','.join(CUES)} --unlikelihood-scope grounded --unlikelihood-level token"
    flags += """ --ranking-weight 1 --label-smoothing 0.1 --freeze-encoder-layers 1"""
    whole = tiny.train(data, tmp_path / "whole", flags, "--max-update 4").ok()
    assert all(step["ul_loss"] > 0 and step["ranking_loss"] > 0 for step in whole.logs("train_inner"))
    for updates in (2, 4):
        tiny.train(data, tmp_path / "parts", flags, f"--max-update {updates}").ok()
    tiny.assert_same_weights(tmp_path / "whole", tmp_path / "parts")
    learned = {
        key for key, value in tiny.weights(tmp_path / "whole/checkpoint_last.pt").items() if "_B" in key and value.any()
    }
    assert learned and all(".decoder." in key for key in learned)
    assert "--lora-rank 2. Keep that" in tiny.train(data, tmp_path / "parts", flags, "--lora-rank 4").error()
    assert (
        "Use --arch hf_seq2seq"
        in tiny.train(data, tmp_path, "--arch bart_base --batch-size 1 --encoder-layers 1 --decoder-layers 1").error()
    )


def test_beams_get_the_scores_that_a_whole_pass_gives_them(data, tmp_path):
    tiny.train(data, tmp_path, ARCH, "--cues none --lr 0.02 --max-epoch 4 --save-interval 4").ok()
    register()
    from fairseq import checkpoint_utils
    from fairseq.dataclass.configs import GenerationConfig

    (model,), _, task = checkpoint_utils.load_model_ensemble_and_task([str(tmp_path / "checkpoint_last.pt")])
    task.load_dataset("test")
    batch = task.dataset("test").collater([task.dataset("test")[n] for n in range(6)])
    found = task.inference_step(
        task.build_generator([model.eval()], GenerationConfig(beam=3, max_len_b=30)), [model], batch
    )
    assert len({len(beam["tokens"]) for beams in found for beam in beams}) > 1
    for source, beams in zip(batch["net_input"]["src_tokens"], found, strict=True):
        for tokens, scores in ((beam["tokens"], beam["positional_scores"]) for beam in beams):
            whole = model(source[None], None, tokens.roll(1)[None])[0][0].log_softmax(1)
            torch.testing.assert_close(whole[range(len(tokens)), tokens], scores, atol=1e-4, rtol=0)


def test_adapters_are_never_set_over_other_weights(splits, flan, tmp_path, negsum):
    base = shutil.copytree(flan, tmp_path / "base")
    tiny.train(
        prepare(splits, base, tmp_path / "data"), tmp_path, ARCH, "--cues none --lora-rank 2 --max-update 2"
    ).ok()
    export = ("export", tmp_path / "checkpoint_last.pt", "--out")
    assert (
        negsum(*export, base).error()
        and (base / "model.safetensors").read_bytes() == (flan / "model.safetensors").read_bytes()
    )
    base.rename(tmp_path / "moved")
    assert "--base-model" in negsum(*export, tmp_path / "model").error()
    negsum(*export, tmp_path / "model", "--base-model", tmp_path / "moved").ok()
    assert str(tmp_path) not in "".join(path.read_text() for path in (tmp_path / "model").glob("*.[jm][sd]*"))
    shutil.copytree(tmp_path / "model", base)
    assert "not the weights" in negsum(*export, tmp_path / "other").error()


def test_a_ready_model_passes_on_its_prompt_and_guards_and_names_are_spelled(
    ready_models, tmp_path, negsum, monkeypatch
):
    records = [
        {"dialogue": f"Łukasz: I bring {n}.\n#Person2#: ok", "summary": "Łukasz tells #Person2#."} for n in range(10)
    ]
    corpus = ("prepare dialogues --cues none --hold-out 0.1 --train", tiny.write_json(tmp_path / "c.json", records))
    assert "no encoder-decoder" in negsum(*corpus, "--pretrained extract --out", tmp_path / "data").error()
    assert (
        "What was going on"
        in negsum(*corpus, "--pretrained chat-small --name-speakers --out", tmp_path / "data").ok().output
    )
    tiny.train(tmp_path / "data", tmp_path, ARCH, "--cues none --lora-rank 2 --max-update 1").ok()
    from fairseq_negsum.plugin.data.dialogue_folder import DialogueFolder

    folder = DialogueFolder(tmp_path / "data")
    assert folder.vocabulary.decode(folder.targets("train")[0].tolist()) == "Lukasz tells Alex."
    summarizer = Summarizer.load(tmp_path / "checkpoint_last.pt")
    sources = seq2seq.script(seq2seq.model_of(summarizer), monkeypatch, lambda *_: ["Lukasz lost his car."])
    assert summarizer("Łukasz: hello?\n#Person2#: hi").summary.endswith(' #Person2# says only "hi".')
    assert sources == ["Dialogue: Lukasz: hello? Alex: hi What was going on in that conversation?"]


def test_the_least_length_grows_with_the_source_and_asks_little_of_a_short_one(flan):
    settings = Settings.read(flan, "flan")
    lengths = [settings.search(Options(min_len_factor=2), tokens).min_len for tokens in (10, 100, 400)]
    assert lengths == [4, 21, 40]


def test_averaged_adapters_give_the_mean_of_their_merged_weights(data, tmp_path, negsum):
    from safetensors.torch import load_file

    for seed in "12":
        tiny.train(data, tmp_path / seed, ARCH, f"--cues none --lora-rank 2 --lr 0.1 --max-update 2 --seed {seed}").ok()
    for name in ("1", "2", "12"):
        negsum(
            "export", *(tmp_path / seed / "checkpoint_last.pt" for seed in name), "--out", tmp_path / f"m{name}"
        ).ok()
    first, second, mean = (load_file(tmp_path / f"m{name}/model.safetensors") for name in ("1", "2", "12"))
    torch.testing.assert_close(mean, {name: (first[name] + second[name]) / 2 for name in first})
