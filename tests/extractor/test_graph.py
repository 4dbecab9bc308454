import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.extractor.graph import Graph, build_graph
from fairseq_negsum.extractor.oracle import oracle
from fairseq_negsum.extractor.selection import Selection, select
from fairseq_negsum.extractor.units import Units
from fairseq_negsum.metrics.rouge import score_pair
from tests.support import documents

WORDS = st.sampled_from(["The", "band", "Zoë", "stole", "x7y", "[SEP]", "</s>", "🙂", "well,", "\u00ad"])
ARTICLES = st.lists(st.tuples(WORDS, st.sampled_from([" ", "  ", "\n", "\xa0"])).map("".join), min_size=1).map("".join)


@pytest.fixture(scope="module", params=["bert", "roberta"])
def spec(request, tmp_path_factory):
    return EncoderSpec.fetch(str(documents.save_encoder(tmp_path_factory.mktemp("spec"), request.param)))


@given(text=ARTICLES, seed=st.integers(0, 99), limit=st.none() | st.integers(8, 60))
def test_invariants(spec, text, seed, limit):
    annotation = documents.random_annotation(text, random.Random(seed))
    graph, whole = build_graph(text, annotation, spec, limit), build_graph(text, annotation, spec)
    edus, tokens = len(graph.edu_spans), graph.tokens
    assert len(tokens) <= (limit or len(tokens))
    assert list(map(tuple, graph.edu_spans)) == annotation.edus[:edus]
    assert list(map(tuple, graph.sentence_spans)) == annotation.sentences[: len(graph.sentence_spans)]
    # A node is dropped only if the limit cuts it.
    assert (
        edus == len(annotation.edus)
        or whole.edu_tokens[edus, 1] >= limit
        or whole.sentence_starts[whole.edu_sentence[edus]] >= limit - 1
    )
    assert np.flatnonzero(tokens == spec.start_id).tolist() == graph.sentence_starts.tolist()
    assert (tokens == spec.end_id).sum() == len(graph.sentence_starts)
    assert graph.edu_head.tolist() == [-1 if h is None or h >= edus else h for h in annotation.heads[:edus]]
    assert (np.bincount(graph.mention_entity) > 1).all()
    for (start, end), (first, last) in zip(graph.edu_spans, graph.edu_tokens, strict=True):
        assert 0 <= first < last <= len(tokens)
        own = spec.tokenizer.encode(" ".join(text[start:end].split()), add_special_tokens=False).ids
        assert spec.tokenizer.decode(tokens[first:last].tolist()).split() == spec.tokenizer.decode(own).split()
    for (first, last), edu in zip(graph.mention_tokens, graph.mention_edu, strict=True):
        assert graph.edu_tokens[edu, 0] <= first < last <= graph.edu_tokens[edu, 1]
    again = Graph.unpack(tokens, graph.packed())
    assert all(np.array_equal(value, getattr(again, name)) for name, value in vars(graph).items())


UNITS = st.lists(st.sampled_from(["cat", "cats", "dog", "a", "ran", "!"]), max_size=4).map(" ".join)


@given(st.lists(UNITS, max_size=7), st.lists(UNITS, max_size=3).map(" ".join), st.integers(1, 5))
def test_the_oracle_equals_a_search_that_scores_each_extract_anew(units, reference, most):
    def score(chosen):
        scores = score_pair(" ".join(units[unit] for unit in sorted(chosen)), reference)
        return round(scores["rouge1"].f + scores["rouge2"].f, 9)

    chosen = []
    while len(chosen) < most:
        useful = (u for u in range(len(units)) if u not in chosen and score_pair(units[u], reference)["rouge1"].f)
        best = max(([*chosen, unit] for unit in useful), key=score, default=chosen)
        if score(best) <= score(chosen):
            break
        chosen = best
    assert oracle(units, reference, most) == sorted(chosen)


EDUS = ["The old bridge,", "which is unsafe,", "will close.", "The old bridge stays up", "if it is mended.", "--"]
TEXT = "  ".join(EDUS)
SPANS = [(TEXT.index(edu), TEXT.index(edu) + len(edu)) for edu in EDUS]
BRIDGE = Units(TEXT, SPANS, [0, 0, 0, 1, 1, 2], [(0, 2), (2, 0), (1, 0), (3, 4), (4, 3)], 2)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (Selection(), "will close. The old bridge stays up"),
        (Selection(max_units=3), "which is unsafe, will close. The old bridge stays up"),
        (Selection(max_units=3, block_trigrams=False), "The old bridge, will close. The old bridge stays up"),
        (Selection(max_words=9), "will close. The old bridge stays up"),
        (Selection(max_words=4), "will close."),
        (Selection(max_words=1), "The old bridge stays up"),
        (Selection(max_words=5, grammatical=True), "The old bridge will close."),
        (Selection(max_words=8, grammatical=True), "The old bridge, which is unsafe, will close."),
        (Selection(max_words=50, grammatical=True), "The old bridge stays up if it is mended."),
    ],
)
def test_selection(selection, expected):
    assert BRIDGE.extract(select(BRIDGE, [0.7, 0.3, 0.8, 0.9, 0.1, 1.0], selection), selection.grammatical) == expected


def test_an_extract_is_regrouped_by_sentence_for_rouge():
    assert BRIDGE.passages([0, 1, 3]) == [[(0, SPANS[1][1])], [SPANS[3]]]
    assert score_pair(BRIDGE.extract([1, 3]), "stays up which is")["rougeLsum"].recall == 1
