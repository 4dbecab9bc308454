import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

from fairseq_negsum import Summarizer
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.text.turns import source_text
from tests.support import documents, tiny
from tests.support.commands import fairseq, shell

LAST = "checkpoint_last.pt"
GREEDY = "--beam 1 --min-len 3 --no-repeat-ngram-size 3"


def in_transformers(folder, sources, **options):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSeq2SeqLM.from_pretrained(folder)
    output = model.generate(**tokenizer(sources, padding=True, return_tensors="pt"), **{"num_beams": 1} | options)
    return [" ".join(text.split()) for text in tokenizer.batch_decode(output, skip_special_tokens=True)]


@pytest.fixture(scope="module")
def sources(corpus):
    return [source_text(dialogue.turns) for dialogue in read_dialogues(str(corpus / "test.json"))]


@pytest.mark.parametrize("length", [5, 100])
def test_greedy_summaries_are_the_same_everywhere(trained_bart, corpus, sources, negsum, length):
    decoded = fairseq(
        "generate",
        trained_bart / "data",
        tiny.TASK,
        GREEDY,
        f"--max-len-b {length} --restore-file not-for-decoding.pt --path",
        trained_bart / LAST,
    )
    expected = decoded.ok().lines("D")
    assert len(set(expected)) > 3
    assert in_transformers(trained_bart / "model", sources, max_length=length + 2) == expected
    summarizer = Summarizer.load(trained_bart / "model")
    assert [result.summary for result in summarizer(sources, beam=1, max_len=length)] == expected
    command = negsum("summarize", corpus / "test.json", GREEDY, f"--max-len {length} --model", trained_bart / LAST)
    assert command.ok().output.splitlines() == expected


def test_beams_give_transformers_own_summaries(trained_bart, sources):
    ours = Summarizer.load(trained_bart / "model")(sources, min_len=20)
    assert list(map(str, ours)) == in_transformers(trained_bart / "model", sources, num_beams=4, min_length=21)


def test_an_exported_bart_loads_in_fairseq_again(trained_bart, splits, negsum, tmp_path):
    negsum(
        "prepare dialogues", *splits, "--cues none --pretrained", trained_bart / "model", "--out", tmp_path / "again"
    ).ok()
    torch.testing.assert_close(tiny.weights(tmp_path / "again/pretrained.pt"), tiny.weights(trained_bart / LAST))
    name = "test.source-target.source.bin"
    assert (tmp_path / "again" / name).read_bytes() == (trained_bart / "data" / name).read_bytes()


def test_a_bart_from_scratch_keeps_its_vocabulary(scratch_data, sources, negsum, tmp_path):
    small = tiny.TRANSFORMER.replace("transformer", "bart_base")
    tiny.train(scratch_data, tmp_path, small, "--from-scratch --cues none --batch-size 16 --max-update 40").ok()
    negsum("export", tmp_path / LAST, "--max-len 12 --out", tmp_path / "model").ok()
    decoded = fairseq("generate", scratch_data, tiny.TASK, GREEDY, "--max-len-b 12 --path", tmp_path / LAST)
    assert in_transformers(tmp_path / "model", sources) == decoded.ok().lines("D")

    from transformers import AutoTokenizer

    from fairseq_negsum.plugin.data.dialogue_folder import DialogueFolder

    stored = DialogueFolder(scratch_data).sources("test")
    assert AutoTokenizer.from_pretrained(tmp_path / "model")(sources).input_ids == [
        stored[n].tolist() for n in range(20)
    ]


def test_several_checkpoints_are_averaged(trained_bart, trained_extractor, negsum, tmp_path):
    pair = (trained_bart / LAST, trained_bart / "data/pretrained.pt")
    negsum("export", *pair, "--out", tmp_path / "mean").ok()
    name = "encoder.layers.0.fc1.weight"
    mean = sum(tiny.weights(path)[name] for path in pair) / 2
    torch.testing.assert_close(load_file(tmp_path / "mean/model.safetensors")[f"model.{name}"], mean)
    assert (
        "cannot be averaged" in negsum("export", pair[0], trained_extractor / LAST, "--out", tmp_path / "mean").error()
    )
    assert (tmp_path / "mean/README.md").is_file()


def test_moved_folders_work_offline_and_without_fairseq(trained_bart, trained_extractor, tmp_path):
    for name, folder in (("bart", trained_bart), ("extractor", trained_extractor)):
        shutil.copytree(folder / "model", tmp_path / name)
        assert str(folder.parent) not in (tmp_path / name / "README.md").read_text()
    record = documents.reports(1, 5)[0]
    (tmp_path / "use.py").write_text(
        f"""
import socket, sys
sys.modules["fairseq"] = None
def refuse(*args): raise SystemExit("it used the network")
socket.socket.connect = socket.getaddrinfo = refuse
from fairseq_negsum import Summarizer, score
from fairseq_negsum.cli import main
print("=>", Summarizer.load("bart")("Anna: I will bring the map."))
print("=>", Summarizer.load("extractor")({record["article"]!r}))
print("=>", score(["a b"], ["a b"])["rouge2"].f)
sys.exit(main(["explain", "use.py", "--model", "extractor", "--out", "page.html"]) or main(["annotate", "use.py"]))
"""
    )
    output = shell("python use.py", cwd=tmp_path, env={"HF_HUB_OFFLINE": "1"}).ok().output
    summary, extract, rouge = (line[3:] for line in output.splitlines() if line.startswith("=> "))
    assert "will bring" in summary
    assert (extract, rouge) == (record["highlights"], "100.0")


def test_only_an_unchanged_encoder_can_be_left_out(graph_data, trained_extractor, articles, negsum, tmp_path):
    refused = negsum("export", trained_extractor / LAST, "--without-encoder --out", tmp_path / "small")
    assert "training changed the encoder" in refused.error()
    frozen = "--freeze-encoder --encoder-cache none --max-update 2 --save-dir"
    fairseq("train", graph_data, documents.EXTRACTOR, frozen, tmp_path).ok()
    negsum("export", tmp_path / LAST, "--without-encoder --out", tmp_path / "small").ok()
    assert not (tmp_path / "small/encoder.safetensors").exists()
    small, whole = (
        negsum("summarize", articles / "test.jsonl", "--model", tmp_path / name) for name in ("small", LAST)
    )
    assert small.ok().output == whole.ok().output


@pytest.mark.parametrize("trained", ["trained_bart", "trained_extractor"])
def test_damaged_and_newer_folders_are_named(trained, request, negsum, articles, tmp_path):
    folder = shutil.copytree(request.getfixturevalue(trained) / "model", tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"cut")
    assert (
        "model.safetensors: it has 3 bytes" in negsum("summarize", articles / "test.jsonl", "--model", folder).error()
    )
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    assert "version 99 is newer" in negsum("summarize", articles / "test.jsonl", "--model", folder).error()
