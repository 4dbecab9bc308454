import csv
import html
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy.stats import ttest_rel

from fairseq_negsum import NegsumError, compare, score
from fairseq_negsum.metrics.statistics import paired_bootstrap, paired_test
from fairseq_negsum.metrics.tables import spreadsheet
from tests.support.documents import write_lines

REFERENCES = [f"a b c d{n}" for n in range(30)]
GOOD, POOR = ["a b c"] * 30, ["a", "a b"] * 15


def test_the_paired_bootstrap_is_near_the_t_test_and_holds_its_level():
    random = np.random.RandomState(0)
    first = random.normal(40, 15, size=(300, 200))
    second = first + random.normal(0, 5, size=first.shape)
    p_values = paired_bootstrap(first, second, seed=0)
    assert np.abs(p_values - ttest_rel(first, second).pvalue).max() < 0.07
    assert 0.01 < (p_values < 0.05).mean() < 0.1
    assert (paired_bootstrap(first, second + 2, seed=0) < 0.01).all()
    assert (paired_bootstrap(first, first, seed=0) == 1).all()


def test_runs_are_averaged_and_tested_against_the_first():
    result = compare({"poor": POOR, "both": [GOOD, POOR], "same": POOR}, REFERENCES)
    good, poor = (score(run, REFERENCES)["rouge1"].f for run in (GOOD, POOR))
    assert result.systems["both"]["rouge1"].f == pytest.approx((good + poor) / 2)
    assert result.systems["poor"] == score(POOR, REFERENCES)
    assert result.systems["both"].by_run["rouge1"] == pytest.approx([good, poor])
    assert result.p_values["both"]["rouge1"] > 0.4 and result.p_values["same"]["rouge1"] == 1


def test_one_lucky_seed_earns_no_star_and_seeds_that_agree_do():
    references = [" ".join(f"w{n}" for n in range(100))] * 40

    def runs(*lengths):
        return [[" ".join(f"w{n}" for n in range(length + k % 3)) for k in range(40)] for length in lengths]

    result = compare({"base": runs(6, 11, 4), "noisy": runs(9, 10, 9), "clear": runs(30, 31, 29)}, references)
    assert result.p_values["noisy"]["rouge1"] > 0.2 > 0.05 > result.p_values["clear"]["rouge1"]
    base = result.systems["base"]
    assert base["rouge1"].low < min(base.by_run["rouge1"]) and base.words == pytest.approx(7.975)
    each = ", ".join(f"{run:.2f}" for run in base.by_run["rouge1"])
    assert all(f"{each} (sd 6.11)" in result.table(name) for name in ("text", "markdown", "latex"))
    assert json.loads(result.table("json"))["systems"][0]["rouge1"]["each_run"] == base.by_run["rouge1"]
    assert next(csv.DictReader(io.StringIO(result.table("csv"))))["words"] == "7.975"


def test_the_test_holds_its_level_where_seeds_differ():
    random = np.random.RandomState(0)
    first, second = (random.normal(0, 2, (3, 1, 600)) + random.normal(0, 5, (3, 50, 600)) for _ in range(2))
    arguments = (first.mean(axis=0), second.mean(axis=0))
    assert (paired_bootstrap(*arguments, seed=0) < 0.05).mean() > 0.3
    assert 0.01 < (paired_test(*arguments, first.mean(axis=1), second.mean(axis=1), seed=0) < 0.05).mean() < 0.07


def test_every_format_holds_the_same_figures_and_escapes_names():
    result = compare({"=a_b|c&": POOR, "good": GOOD}, REFERENCES)
    for format_, name, star in (
        ("text", "=a_b|c&", "*"),
        ("markdown", r"=a\_b\|c\&", r"\*"),
        ("latex", r"=a\_b\textbar{}c\&", "$^{*}$"),
    ):
        assert all(part in result.table(format_) for part in (name, f"85.71{star}", result.signature))
    rows = list(csv.DictReader(io.StringIO(result.table("csv"))))
    assert (rows[0]["system"], rows[4]["f"], rows[4]["p"]) == ("'=a_b|c&", "85.7143", "0.001")
    assert json.loads(result.table("json"))["systems"][1]["rouge1"]["f"] == pytest.approx(600 / 7)


def test_the_command_matches_by_id_and_adds_the_lead(negsum, tmp_path):
    corpus = [{"id": f"0{n}", "dialogue": f"A: x{n}\nB: y\nA: z\nB: w", "summary": f"A x{n} B y A z"} for n in range(4)]
    references = ("compare --json --references", write_lines(tmp_path / "r.jsonl", corpus))
    write_lines(tmp_path / "run1.jsonl", corpus[::-1])
    write_lines(tmp_path / "run2.jsonl", [record | {"summary": "q"} for record in corpus])
    result = negsum(*references, tmp_path / "run1.jsonl", f"mean={tmp_path}/run*.jsonl").ok()
    systems = json.loads(result.output)["systems"]
    assert [(s["name"], s["runs"], s["rouge2"]["f"]) for s in systems] == [
        ("run1", 1, 100),
        ("mean", 2, 50),
        ("Lead-3", 1, 100),
    ]

    error = negsum(*references, write_lines(tmp_path / "short.jsonl", corpus[:3])).error()
    assert all(part in error for part in ("short.jsonl has 3", "r.jsonl has 4"))
    error = negsum(
        *references, write_lines(tmp_path / "other.jsonl", [*corpus[:3], {"id": "3", "summary": ""}])
    ).error()
    assert all(part in error for part in ("other.jsonl (4 summaries)", "the 4 ids in", "r.jsonl", "'03'"))


def test_several_references_and_scores_for_each_example(negsum, tmp_path):
    for name, text in {"h": "a b\n", "r1": "a b\n", "r2": "a c d e\n"}.items():
        (tmp_path / name).write_text(text)
    listed = write_lines(tmp_path / "r.jsonl", [{"id": "0", "references": ["a b", "a c d e"]}])
    command = ("score --per-example --hypotheses", tmp_path / "h", "--references")
    pooled = json.loads(negsum(*command, tmp_path / "r1", "--references", tmp_path / "r2").ok().output)
    assert pooled == json.loads(negsum(*command, listed).ok().output)
    assert (pooled["id"], pooled["rouge1"]) == ("0", pytest.approx(60))
    assert "refs:2" in pooled["signature"]
    assert json.loads(negsum(*command, listed, "--best-reference").ok().output)["rouge1"] == 100


@pytest.mark.parametrize(
    ("hypothesis", "reference"), [("Кот спит", "кот ест"), ("猫睡", "猫吃"), ("नमस्ते दोस्त", "नमस्ते भाई")]
)
def test_other_scripts_get_a_warning_and_a_tokenizer(caplog, hypothesis, reference):
    assert score([hypothesis], [reference])["rouge1"].f == 0
    assert "--tokenizer unicode" in caplog.text
    scores = score([hypothesis], [reference], tokenizer="unicode")
    assert scores["rouge1"].f == 50
    assert "tokenizer:unicode" in scores.signature


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hypotheses": ["a", "b"]}, "2 hypotheses, but 1 references"),
        ({"hypotheses": "a"}, "must be a list of texts"),
        ({"metrics": ["bleu"]}, "'bleu' is not a metric"),
        ({"metrics": ["entailment"]}, "needs the sources"),
        ({"models": {"bertscore": "x"}}, "not among the chosen metrics"),
    ],
)
def test_mistakes_in_python(arguments, message):
    with pytest.raises(NegsumError, match=message):
        score(**{"hypotheses": ["a"], "references": ["a"]} | arguments)


def test_usual_layouts_of_system_output(negsum, tmp_path):
    def rouge1(hypotheses, references="r.csv", *flags):
        result = negsum(
            "score --json --hypotheses", tmp_path / hypotheses, "--references", tmp_path / references, *flags
        )
        return json.loads(result.ok().output)["rouge1"]["f"], result.messages

    words = [f"w{n}" for n in range(1, 12)]
    (tmp_path / "r.csv").write_text("uid,summary\n" + "".join(f"{word},{word}\n" for word in words))
    (tmp_path / "both.csv").write_text("summary,generated\n" + "".join(f"{word},other\n" for word in words))
    (tmp_path / "turned.csv").write_text("uid,output\n" + "".join(f"{word},{word}\n" for word in words[::-1]))
    (tmp_path / "array.json").write_text(json.dumps(words))
    (tmp_path / "lines.txt").write_text("\n".join(words) + "\n\n")
    assert rouge1("both.csv")[0] == 0
    assert (
        rouge1("turned.csv", "r.csv", "--id-field uid")[0] == rouge1("array.json")[0] == rouge1("lines.txt")[0] == 100
    )
    assert "every summary equals its reference" in rouge1("r.csv")[1]
    (tmp_path / "folder").mkdir()
    for number, word in enumerate(words, 1):
        (tmp_path / f"folder/{number}.txt").write_text(word)
    assert rouge1("folder")[0] == 100


def test_dictionaries_are_matched_by_id():
    hypotheses, references = {"a": "cats sleep", "b": "dogs bark"}, {"b": "birds sing", "a": ["cats sleep"]}
    assert score(hypotheses, references).examples["rouge1"] == [0, 100]
    assert compare({"one": hypotheses, "two": [hypotheses] * 2}, references).systems["two"]["rouge1"].f == 50
    for others, message in (({"a": "x", "c": "x"}, "differ in 2 ids, first 'b'"), (["x", "y"], "both as dictionaries")):
        with pytest.raises(NegsumError, match=message):
            score(others, references)
    with pytest.raises(NegsumError, match="not a set"):
        score({"x", "y"}, ["x", "y"])


def test_a_blank_reference_counts_for_nothing():
    assert score(["a b c"], [["a b", " ", ""]]) == score(["a b c"], ["a b"])


@pytest.mark.parametrize(("differing", "equal"), [(1, 0), (2, 0), (5, 0), (5, 200)])
def test_a_few_examples_are_never_significant(differing, equal):
    systems = {"one": ["x"] * differing + ["a"] * equal, "two": ["a"] * (differing + equal)}
    assert compare(systems, ["a"] * (differing + equal)).p_values["two"]["rouge1"] == 2 / 2**differing


def test_a_name_stays_text_in_markdown():
    name = "~~old~~ $x$ ![a](b) <i> `c` *d* &amp;"
    page = MarkdownIt().enable(["table", "strikethrough"]).render(compare({name: ["a"]}, ["a"]).table("markdown"))
    assert f"<td>{html.escape(name)}</td>" in page and r"\$x\$" in compare({name: ["a"]}, ["a"]).table("markdown")


@given(st.lists(st.text('a=+-@;\t\n ",', max_size=8), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_under_any_separator(cells, separator):
    rows = csv.reader(io.StringIO(spreadsheet([cells])), delimiter=separator)
    assert not any(cell.lstrip(" ").startswith(tuple("=+-@")) for row in rows for cell in row)
