"""Agreement with the real ROUGE-1.5.5, as the rouge-metric package ships it."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest

from benchmarks import rouge_script
from fairseq_negsum import score
from fairseq_negsum.metrics.summary_sentences import files2rouge_sentences, real_sentences
from tests.support.commands import ROOT
from tests.support.perl import run_script

WORDS = "the a cat cats running runs accidental agreement possibly 1990s well-known don't U.S. café , . . ( ) 3.5 Mr."


@pytest.fixture(autouse=True, scope="module")
def perl():
    if subprocess.run("perl -MXML::Parser -MDB_File -e1", shell=True, capture_output=True, check=False).returncode:
        pytest.skip("needs Perl with XML::Parser (Debian: libxml-parser-perl)")


def assert_agreement(folder, hypotheses, references):
    ours = score(hypotheses, references).examples
    for split, measures in ((files2rouge_sentences, ("rouge1", "rouge2", "rougeL")), (real_sentences, ("rougeLsum",))):
        output = run_script(folder, hypotheses, references, split)
        for measure in measures:
            theirs = rouge_script.f_scores(output, measure)
            np.testing.assert_allclose(ours[measure], theirs, rtol=0, atol=2e-3, err_msg=measure)


def test_random_texts_with_one_to_three_references(tmp_path):
    chance = random.Random(0)

    def text():
        return " ".join(chance.choices(WORDS.split(), k=chance.randint(3, 30)))

    assert_agreement(tmp_path, [text() for _ in range(90)], [[text() for _ in range(n % 3 + 1)] for n in range(90)])


@pytest.mark.parametrize("name", ["train_tokenized", "test"])
def test_tokenized_and_raw_articles(real_data, tmp_path, name):
    with (real_data("cnn") / f"{name}.jsonl").open() as file:
        records = [json.loads(next(file)) for _ in range(60)]
    assert_agreement(tmp_path, [r["article"][:500] for r in records], [[r["highlights"]] for r in records])


def test_generated_summaries(samsum, tmp_path):
    with (samsum / "dialsummeval.jsonl").open() as file:
        rows = [json.loads(next(file)) for _ in range(140)]
    references = {row["id"]: [row["summary"]] for row in rows if row["model_id"] == "A"}
    assert_agreement(tmp_path, [row["summary"] for row in rows], [references[row["id"]] for row in rows])


def test_the_files2rouge_backend(negsum, tmp_path, monkeypatch):
    """files2rouge is on no registry, so a program with its arguments and output stands in, over the real script."""
    (tmp_path / "h").write_text("the cat\n" * 3)
    (tmp_path / "r").write_text("the cat sat down\n" * 3)
    command = ("score --json --backend files2rouge --hypotheses", tmp_path / "h", "--references", tmp_path / "r")
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")
    assert "files2rouge is not on PATH" in negsum(*command).error()
    program = tmp_path / "files2rouge"
    program.write_text(
        f"""#!{sys.executable}
import sys
sys.path.insert(0, {str(ROOT)!r})
from pathlib import Path
from fairseq_negsum.metrics.summary_sentences import files2rouge_sentences
from tests.support.perl import run_script
references, summaries = (Path(name).read_text().splitlines() for name in sys.argv[1:])
assert all(references + summaries), "Empty line"
print(run_script(Path(__file__).parent, summaries, [[r] for r in references], files2rouge_sentences))
"""
    )
    program.chmod(0o755)
    scores = json.loads(negsum(*command).ok().output)
    assert [scores["rouge1"][key] for key in ("precision", "recall", "f")] == pytest.approx([100, 50, 66.667])
    assert scores["signature"].startswith("rouge:files2rouge")
    (tmp_path / "h").write_text("\n" * 3)
    assert json.loads(negsum(*command).ok().output)["rouge1"]["f"] == 0
