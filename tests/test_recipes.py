"""The demo and the recipes, with tiny models in place of the real ones."""

import json
import re
import runpy
import shutil
from argparse import Namespace
from collections import Counter

from fairseq_negsum import Summarizer, compare, read
from tests.support import endpoints, tiny
from tests.support.commands import ROOT, shell


def test_the_demo_runs_every_stage(huggingface_bart, tmp_path, negsum):
    output = shell("negsum demo --pretrained", huggingface_bart, cwd=tmp_path).ok().output
    commands = [" ".join(line.split()[1:3]) for line in output.splitlines() if line.startswith("$ ")]
    assert [command.split(" negsum-demo")[0] for command in commands] == [
        *["negsum negatives"] * 2, "negsum prepare", "fairseq-train", "fairseq-generate", "negsum compare",
        "negsum export", "negsum explain", "negsum explain", "negsum summarize", "negsum summarize",
    ]  # fmt: skip
    assert output.count("\nsummary: ") == 4 and "gap" in output
    assert "not an earlier demo's" in negsum("demo --out", tmp_path).error()


def test_the_samsum_recipe_keeps_one_model_an_arm_and_repeats_nothing(corpus, huggingface_bart, tmp_path):
    out = tmp_path / "my results"
    settings = {"NEGSUM_SKIP_SETUP": "1", "PRETRAINED": str(huggingface_bart), "ARMS": "none salient-drop"}

    def recipe(*flags, **more):
        return shell(ROOT / "run/samsum.sh", corpus, out, *flags, env=settings | more, cwd=tmp_path)

    flags = """--cpu --max-epoch 2 --eval-rouge-args '{"beam": 1, "max_len_b": 4}'"""
    recipe(flags).ok()
    assert sorted(path.relative_to(out).as_posix() for path in out.rglob("*.pt")) == [
        "data/pretrained.pt", "none/model.pt", "salient-drop/model.pt"
    ]  # fmt: skip
    scores = (out / "scores.test.txt").read_text()
    assert [row.split("  ")[0] for row in scores.split("\n")[1:4]] == [
        "BART (cues: none)",
        "BART (cues: salient-drop)",
        "Lead-3",
    ]
    assert recipe(flags).ok().output.endswith(scores)
    assert (out / "none/train.log").read_text().count("done training") == 1
    assert "other settings" in recipe(flags, PRESET="cpu").error()
    assert "PRESET is paper, small-gpu or cpu" in recipe(PRESET="huge").error()


def test_the_cue_experiment_screens_trains_and_compares_and_repeats_nothing(corpus, huggingface_bart, tmp_path):
    settings = {"NEGSUM_SKIP_SETUP": "1", "PRETRAINED": str(huggingface_bart), "DIALOGUES": "16"}
    settings |= {"SETTINGS": "speaker-ranking", "ARMS": "none", "METRICS": "rouge", "SAMPLE": "0"}

    def recipe(**more):
        return shell(
            ROOT / "run/cues.sh", corpus, "out --cpu --freeze-encoder-layers 1", env=settings | more, cwd=tmp_path
        )

    recipe().ok()
    for table, name in (("screen.md", "speaker-ranking"), ("validation.md", "none")):
        header, _, row = (line[2:-2].split(" | ") for line in (tmp_path / "out" / table).read_text().splitlines())
        assert row[0] == name and 0 < float(row[header.index("wins_speaker-swap")]) <= 100
    again = recipe().ok().output
    assert "Making" not in again and again.endswith((tmp_path / "out/scores.test.txt").read_text())
    assert "ARMS takes none" in recipe(ARMS="nouns").error()


def test_finetuning_goes_from_one_file_to_a_model_and_its_scores(huggingface_bart, tmp_path):
    records = tiny.errands(30, 0)
    chats, pretrained = tmp_path / "chats.source", shutil.copytree(huggingface_bart, tmp_path / "pretrained")
    chats.write_text("".join(r["dialogue"].replace("\r\n", "\t") + "\n" for r in records * 2))
    chats.with_suffix(".target").write_text("".join(r["summary"] + "\n" for r in records * 2))
    settings = {"NEGSUM_SKIP_SETUP": "1", "PRETRAINED": str(pretrained), "CUES": "salient-drop", "EPOCHS": "2"}
    settings |= {"METRICS": "rouge", "SAMPLE": "3"}
    (tmp_path / "out/.data.partial/new").mkdir(parents=True)  # As a killed `prepare` leaves it.

    def recipe():
        return shell(ROOT / "run/finetune.sh", chats, "out --cpu --num-workers 0", env=settings, cwd=tmp_path)

    output = recipe().ok().output
    assert "also stand in" not in output
    assert "num_updates 24 " in output
    assert [row.split("  ")[0] for row in (tmp_path / "out/scores.txt").read_text().split("\n")[1:3]] == [
        "your model",
        "before training",
    ]
    assert "Against before training: ROUGE-1 " in output
    assert (tmp_path / "out/model/model.safetensors").is_file()

    (mine := tmp_path / "out/checkpoints/mine.pt").parent.mkdir()
    mine.write_text("mine")
    (tmp_path / "out/model/decoding.json").write_text('{"max_words": 1}')
    recipe().ok()
    assert mine.read_text() == "mine"
    summaries = [json.loads(line)["summary"] for line in (tmp_path / "out/summaries.jsonl").read_text().splitlines()]
    assert max(len(summary.split()) for summary in summaries) <= 1

    for changed in (chats.with_suffix(".target"), pretrained / "config.json"):
        before = changed.read_text()
        changed.write_text(before.replace("a", "o", 1))
        assert "other settings or data" in recipe().error()
        changed.write_text(before)


def test_without_summaries_a_teacher_writes_them_and_no_secret_is_stored(huggingface_bart, tmp_path):
    records, card = tiny.errands(20, 0), "4111 1111 1111 1111"
    for number, record in enumerate(records):
        record["dialogue"] += f"\r\nZoe: My card is {card}, for errand {number}."
        record["id"] = number // 2
        record["summary"] = f"Mine: she pays with {card}." if number < 4 else ""
    (tmp_path / "chats.json").write_text(json.dumps(records))

    def answer(body):
        asked = body["messages"][-1]["content"]
        number = re.search(r"errand (\d+)", asked)
        if number and number[1] == "9":
            return 400, {"error": "too long"}
        if "Statement:" not in asked:
            return endpoints.completion(f"Zoe has a card for errand {number and number[1]}.")
        judged[asked] += 1  # The teacher believes itself, and the checker then doubts two.
        return endpoints.completion("No" if judged[asked] > 1 and number[1] in ("7", "8") else "Yes")

    judged = Counter()
    settings = {"NEGSUM_SKIP_SETUP": "1", "PRETRAINED": str(huggingface_bart), "EPOCHS": "2", "METRICS": "rouge"}
    with endpoints.stand_in(answer) as server:
        settings |= {"WRITER": "teacher", "ENDPOINT": server.address, "CHECKER": "writer"}
        output = shell(ROOT / "run/finetune.sh", "chats.json out --cpu", env=settings, cwd=tmp_path).ok().output
    out = tmp_path / "out"
    held_out, taught = ([own.summary for own in read(out / name)] for name in ("test.jsonl", "chats.jsonl"))
    assert len(held_out) == 2 and len(taught) == 15 and not any(re.search(r"errand [789]\.", own) for own in taught)
    assert "Mine: she pays with •••• •••• •••• ••••." in taught
    assert not any(b"4111" in path.read_bytes() for path in out.rglob("*.jsonl"))
    assert not any("4111" in json.dumps(request.body) for request in server.requests)
    assert "Trying checkpoint1.pt" in output and not (out / "checkpoints").exists()
    scores = (out / "scores.txt").read_text()
    header, *table = (row.split("  ") for row in scores.split("\n")[:4])
    assert [row[0] for row in table] == ["your model", "before training", "the teacher"]
    assert header[-1] == "seconds" and all(row[-1].strip().isdecimal() for row in table)
    assert all(own.evidence for own in Summarizer.load(out / "model")(records[0]["dialogue"]).statements)
    again = shell(ROOT / "run/finetune.sh", "chats.json out --cpu", env=settings, cwd=tmp_path)  # The server is gone.
    assert scores in again.ok().output


def test_a_checkpoint_that_gains_rouge_but_loses_more_in_faithfulness_is_not_chosen():
    best = runpy.run_path(str(ROOT / "run/choose_checkpoint.py"))["best"]
    figures = {"early": (40, 15, 80), "middle": (44, 17, 79), "late": (46, 30, 65)}
    systems = {
        name: Namespace(measures={m: Namespace(f=f) for m, f in zip(("rouge1", "rouge2", "check"), own, strict=True)})
        for name, own in figures.items()
    }
    assert best(Namespace(systems=systems)) == "middle"


def test_the_verdict_says_when_training_did_not_help():
    verdicts = runpy.run_path(str(ROOT / "run/before_and_after.py"))["verdicts"]
    good, poor = ["a b c"] * 30, ["a", "a b"] * 15
    result = compare({"yours": poor, "better": good, "worse": ["x"] * 30, "alike": ["x", *poor[1:]]}, good)
    assert [line.rpartition("). ")[2] for line in verdicts(result)] == [
        "Training did not help.", "Training helped.", "On these 30 chats, training did not help beyond chance."
    ]  # fmt: skip


def test_a_least_length_is_set_only_for_a_gain_beyond_chance():
    helps = runpy.run_path(str(ROOT / "run/choose_length.py"))["helps"]
    references, short, full = [["a b c"]] * 30, ["a", "a b"] * 15, ["a b c"] * 30
    assert helps(short, full, references)
    assert not helps(full, short, references)
    assert not helps(short, ["a b c", *short[1:]], references)
    assert not helps(short[:1], full[:1], references[:1])


def test_an_experiment_trains_each_seed_and_repeats_nothing(corpus, flan, tmp_path):
    settings = {
        "NEGSUM_SKIP_SETUP": "1",
        "PRETRAINED": str(flan),
        "SEEDS": "1 2",
        "ARMS": "speaker-swap",
        "SAMPLE": "0",
    }
    settings |= {"DECODINGS": "short: --beam 1 --max-len 6", "PREPARE_FLAGS": "--limit-train 8 --limit-test 3"}

    def recipe(**more):
        files = (corpus / "train.json", corpus / "test.json")
        return shell(ROOT / "run/arms.sh", *files, "'my arms' --cpu", env=settings | more, cwd=tmp_path)

    assert "ranking_loss" in recipe().ok().output
    scores = (tmp_path / "my arms/scores.short.txt").read_text()
    assert "speaker-swap (mean of 2)" in scores and "each run" in scores
    first, second = (tiny.weights(path) for path in (tmp_path / "my arms").glob("runs/*/model.pt"))
    assert not any(first[name].equal(second[name]) for name in first)
    again = recipe().ok().output
    assert "Making" not in again and again.endswith(scores)
    assert "another name" in recipe(DECODINGS="short: --beam 2").error()
    assert "needs --cues" in recipe(ARMS="slow: --lr 1e-5").error()


def test_the_cnndm_recipe_averages_the_three_best_checkpoints(articles, encoder, tmp_path):
    settings = {"NEGSUM_SKIP_SETUP": "1", "ENCODER": str(encoder), "ARMS": "no-discourse"}
    flags = "--cpu --num-workers 0 --graph-head-size 2 --lr 0.01 --warmup-updates 1 --max-update 4"
    flags += " --save-interval-updates 1"
    store = tmp_path / "out"
    shell(ROOT / "run/cnndm.sh", articles, store, flags, env=settings, cwd=tmp_path).ok()
    rows = {row.split("  ")[0]: row for row in (store / "scores.test.txt").read_text().split("\n")[1:6]}
    assert list(rows) == ["no-discourse (mean of 3)", "lead-sentences", "lead-edus", "oracle-sentences", "oracle-edus"]
    assert "100.00" in rows["oracle-edus"]
    assert len(list(store.rglob("*.pt"))) == 3
