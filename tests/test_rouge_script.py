"""Agreement with the real ROUGE-1.5.5, as the rouge-metric package ships it."""

import json
import random
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from fairseq_negsum import score
from fairseq_negsum.metrics.sentences import files2rouge_sentences, real_sentences

RELEASE = Path(find_spec("rouge_metric").origin).parent / "RELEASE-1.5.5"
WORDS = "the a cat cats running runs accidental agreement possibly 1990s well-known don't U.S. café , . . ( ) 3.5 Mr."


def run_script(folder, hypotheses, references, split):
    """With files2rouge's options, and its empty list of exceptions to the stemmer."""
    (folder / "smart_common_words.txt").write_text("")
    subprocess.run(["perl", "-MDB_File", "-e", 'tie my %h, "DB_File", "WordNet-2.0.exc.db"'], cwd=folder, check=True)
    entries = []
    for number, (hypothesis, own) in enumerate(zip(hypotheses, references, strict=True), 1):
        for n, text in enumerate([hypothesis, *own]):
            (folder / f"{number}.{n}").write_text("\n".join(split(text)) + "\n", encoding="utf-8")
        models = "".join(f'<M ID="{n}">{number}.{n}</M>' for n in range(1, len(own) + 1))
        entries.append(
            f'<EVAL ID="{number}"><PEER-ROOT>.</PEER-ROOT><MODEL-ROOT>.</MODEL-ROOT><INPUT-FORMAT TYPE="SPL"/>'
            f'<PEERS><P ID="1">{number}.0</P></PEERS><MODELS>{models}</MODELS></EVAL>'
        )
    (folder / "all.xml").write_text(f"<ROUGE-EVAL>{''.join(entries)}</ROUGE-EVAL>")
    command = [
        "perl",
        f"-I{RELEASE}",
        RELEASE / "ROUGE-1.5.5.pl",
        *["-e", ".", "-c", "95", "-r", "100", "-n", "2", "-a", "-m", "-d", "all.xml"],
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.fixture(autouse=True, scope="module")
def perl():
    if subprocess.run("perl -MXML::Parser -MDB_File -e1", shell=True, capture_output=True, check=False).returncode:
        pytest.skip("needs Perl with XML::Parser (Debian: libxml-parser-perl)")


def assert_agreement(folder, hypotheses, references):
    ours = score(hypotheses, references).examples
    for split, measures in ((files2rouge_sentences, ("rouge1", "rouge2", "rougeL")), (real_sentences, ("rougeLsum",))):
        output = run_script(folder, hypotheses, references, split)
        for measure in measures:
            found = re.findall(rf"ROUGE-{measure[5]} Eval (\d+)\.1 .* F:([\d.]+)", output)
            theirs = [100 * float(f) for _, f in sorted(found, key=lambda pair: int(pair[0]))]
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
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from tests.test_rouge_script import Path, files2rouge_sentences, run_script
references, summaries = (Path(name).read_text().splitlines() for name in sys.argv[1:])
print(run_script(Path(__file__).parent, summaries, [[r] for r in references], files2rouge_sentences))
"""
    )
    program.chmod(0o755)
    scores = json.loads(negsum(*command).ok().output)
    assert [scores["rouge1"][key] for key in ("precision", "recall", "f")] == pytest.approx([100, 50, 66.667])
    assert scores["signature"].startswith("rouge:files2rouge")
