"""The demo and run/samsum.sh, with a tiny BART in place of the real one."""

from tests.support.commands import ROOT, shell


def test_the_demo_runs_every_stage(huggingface_bart, tmp_path, negsum):
    output = shell("negsum demo --pretrained", huggingface_bart, cwd=tmp_path).ok().output
    commands = [" ".join(line.split()[1:3]) for line in output.splitlines() if line.startswith("$ ")]
    assert [command.split(" negsum-demo")[0] for command in commands] == [
        *["negsum negatives"] * 2, "negsum prepare", "fairseq-train", "fairseq-generate", "negsum score",
        "fairseq-interactive",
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
    assert scores.count("pairs:20") == 3 and scores.startswith("Lead-3")
    assert recipe(flags).ok().output == scores
    assert "other settings" in recipe(flags, PRESET="cpu").error()
    assert "PRESET is paper, small-gpu or cpu" in recipe(PRESET="huge").error()
