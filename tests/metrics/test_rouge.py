import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.evaluation.summary_files import in_order_of, read_hypotheses, read_references
from fairseq_negsum.metrics.rouge import MEASURES, score_pair
from fairseq_negsum.metrics.statistics import bootstrap_interval
from fairseq_negsum.metrics.summary_sentences import real_sentences
from fairseq_negsum.text.porter import stem


@pytest.mark.parametrize(
    ("hypothesis", "reference", "expected"),
    [
        ("The cat sat.", "the CAT sat", (1, 1, 1, 1)),
        ("", "a b", (0, 0, 0, 0)),
        ("a a a b", "a b", (2 / 3, 1 / 2, 2 / 3, 2 / 3)),
        ("well-known meetings", "well known meeting", (1, 1, 1, 1)),
        ("c d. a b.", "a b. c d.", (1, 2 / 3, 1 / 2, 1)),
        ("c d . a b .", "a b . c d .", (1, 2 / 3, 1, 1)),
        ("c d\na b", "a b\nc d", (1, 2 / 3, 1 / 2, 1)),
        ("i <3 you", "i 3 you", (1, 1, 1, 1)),
    ],
)
def test_exact_values(hypothesis, reference, expected):
    scores = score_pair(hypothesis, reference)
    assert [scores[measure].f for measure in MEASURES] == pytest.approx(expected)


def test_precision_is_over_the_hypothesis():
    assert score_pair("a", "a b c d")["rouge1"][:2] == (1, 0.25)


def test_stems():
    pairs = "was:was ponies:poni agreed:agre hoping:hope hopping:hop happy:happi relational:relat accidental:accid "
    pairs += "possibly:possibl adoption:adopt controlling:control saying:sai cease:ceas 1990s:1990"
    assert {word: stem(word) for word in dict(p.split(":") for p in pairs.split())} == dict(
        p.split(":") for p in pairs.split()
    )


def test_real_sentences():
    text = 'Dr. Lee met J. Doe at 9.30. "Late!" he said... Fine?\nyes'
    assert [s.strip() for s in real_sentences(text) if s.strip()] == [
        "Dr. Lee met J. Doe at 9.30.", '"Late!"', "he said...", "Fine?", "yes"
    ]  # fmt: skip


def lcs_by_table(reference, hypothesis):
    table = np.zeros((len(reference) + 1, len(hypothesis) + 1), int)
    for i, first in enumerate(reference):
        for j, second in enumerate(hypothesis):
            table[i + 1, j + 1] = table[i, j] + 1 if first == second else max(table[i, j + 1], table[i + 1, j])
    i, j = len(reference), len(hypothesis)
    while i and j:
        if reference[i - 1] == hypothesis[j - 1]:
            i, j = i - 1, j - 1
            yield i
        elif table[i - 1, j] >= table[i, j - 1]:
            i -= 1
        else:
            j -= 1


summaries = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=9), min_size=1, max_size=3)


@given(summaries, summaries)
def test_union_lcs_matches_the_plain_table(hypothesis, reference):
    available, hits = Counter(word for sentence in hypothesis for word in sentence), 0
    for sentence in reference:
        for position in {position for other in hypothesis for position in lcs_by_table(sentence, other)}:
            hits += available[sentence[position]] > 0
            available[sentence[position]] -= 1
    scores = score_pair(*("\n".join(map(" ".join, summary)) for summary in (hypothesis, reference)))
    assert scores["rougeLsum"].recall == pytest.approx(hits / sum(map(len, reference)))
    assert max(scores["rougeL"].f, scores["rougeLsum"].f) <= scores["rouge1"].f


def test_the_interval_is_about_two_standard_errors_wide_each_way():
    values = np.random.RandomState(1).normal(50, 10, size=(400, 1))
    low, high = bootstrap_interval(values, seed=0)[:, 0]
    assert (low + high) / 2 == pytest.approx(values.mean(), abs=0.1)
    assert (high - low) / 2 == pytest.approx(1.96 * values.std() / 20, rel=0.1)


@pytest.mark.parametrize("system", ["multiview_bart", "structure_aware_baseline_bart"])
def test_every_pair_equals_files2rouge(samsum, system):
    outputs = samsum / "outputs"
    hypotheses, references = read_hypotheses(str(outputs / f"{system}.txt")), read_references(str(samsum / "test.json"))
    pairs = list(zip(in_order_of(references, hypotheses, hypotheses.texts), references.texts, strict=True))
    ours = [[scores[measure].f for measure in MEASURES[:3]] for scores in (score_pair(*pair) for pair in pairs)]
    # The script rounds precision and recall to five places before it computes F, and then F.
    np.testing.assert_allclose(ours, np.loadtxt(outputs / f"{system}.rouge155.tsv", skiprows=1), rtol=0, atol=1.5e-5)


def test_the_published_figures_of_multiview_bart(samsum, negsum):
    result = negsum(
        "score --json --hypotheses", samsum / "outputs/multiview_bart.txt", "--references", samsum / "test.json"
    )
    scores = json.loads(result.ok().output)
    assert [round(scores[measure]["f"], 1) for measure in MEASURES] == [53.9, 28.4, 44.4, 49.3]
