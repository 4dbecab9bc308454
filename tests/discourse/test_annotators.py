import json
import random
import shutil
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.discourse import pipeline
from fairseq_negsum.discourse.annotation import require_no_cycle
from fairseq_negsum.discourse.annotator import Annotator
from fairseq_negsum.discourse.builtin.trees import best_tree
from fairseq_negsum.discourse.pipeline import BUNDLED_WEIGHTS, Annotators, Article
from fairseq_negsum.discourse.stanza_annotator import StanzaAnnotator
from fairseq_negsum.discourse.training import __main__ as training
from fairseq_negsum.discourse.training.gum import read_gum
from fairseq_negsum.discourse.training.measures import coreference_scores
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.text.plain_text import plain_text

TEXT = (
    "(CNN)Maria Lopez, who leads the council, said that the bridge would close because it is unsafe. "
    '"Why wait?" she asked. The bridge was built in 1902.'
)
TREEBANK = "-LRB- CNN -RRB- -- `` It 's worth $ 5 , '' he said .\n\nThey do n't agree ."


def annotate(text):
    annotation = Annotators().annotate(Article(text_record(text, 0)))
    assert not isinstance(annotation, str), annotation
    return annotation


def texts(text, spans):
    return [text[start:end] for start, end in spans]


def assert_well_formed(text, annotation):
    edus = annotation.edus
    assert all(a < b <= c for (a, b), (c, _) in pairwise([*edus, (len(text), 0)]))
    assert "".join(filter(str.isalnum, "".join(texts(text, edus)))) == "".join(filter(str.isalnum, text))
    assert {s for s, _ in annotation.sentences} <= {s for s, _ in edus}
    assert {e for _, e in annotation.sentences} <= {e for _, e in edus}
    assert annotation.heads.count(None) == min(1, len(edus))
    require_no_cycle(annotation.heads, "")
    assert all(len(chain) > 1 and all(0 <= a < b <= len(text) for a, b in chain) for chain in annotation.entities)


def test_a_news_paragraph():
    annotation = annotate(TEXT)
    assert texts(TEXT, annotation.sentences)[1:] == ['"Why wait?" she asked.', "The bridge was built in 1902."]
    edus = texts(TEXT, annotation.edus)
    assert edus[annotation.heads[edus.index("because it is unsafe.")]] == "that the bridge would close"
    assert (edus.index("because it is unsafe."), edus.index("that the bridge would close")) in annotation.needs
    assert any({"the bridge", "The bridge"} <= set(texts(TEXT, chain)) for chain in annotation.entities)
    assert_well_formed(TEXT, annotation)


def test_treebank_tokens_are_read_as_text_and_keep_their_offsets():
    assert plain_text(TREEBANK).text == "(CNN) -- \"It's worth $5,\" he said. They don't agree."
    annotation = annotate(TREEBANK)
    assert texts(TREEBANK, annotation.sentences) == TREEBANK.split("\n\n")


def test_a_margin_ends_no_sentence_but_a_headline_does():
    wrapped = "The council met on\nMonday and voted to\nclose the bridge for\ngood."
    assert len(annotate(wrapped).sentences) == 1
    assert len(annotate("Bridge to close\nThe council met on Monday.").sentences) == 2


PIECES = [
    "He",
    "said",
    "Ann",
    "it",
    "and",
    "runs",
    " ",
    " ",
    " ",
    "\n",
    ".",
    ",",
    '"',
    "``",
    " -LRB- ",
    "é",
    "\u200b",
    "🙂",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gets_a_well_formed_annotation(text):
    assert_well_formed(text, annotate(text))


def test_a_long_text_is_one_tree():
    text = "It rained, so they left. " * 850
    annotation = annotate(text)
    assert len(annotation.edus) > 600
    assert_well_formed(text, annotation)


@pytest.mark.parametrize("seed", range(10))
def test_the_tree_is_the_best_without_crossing_arcs(seed):
    count = seed % 5 + 1
    scores = np.random.RandomState(seed).rand(count, count).astype(np.float32)

    def is_tree(heads):
        try:
            require_no_cycle(heads, "")
        except NegsumError:
            return False
        arcs = [sorted((edu, -1 if head is None else head)) for edu, head in enumerate(heads)]
        return heads.count(None) == 1 and not any(a < c < b < d for a, b in arcs for c, d in arcs)

    trees = filter(is_tree, map(list, product([None, *range(count)], repeat=count)))
    best = max(trees, key=lambda heads: sum(scores[e, e if h is None else h] for e, h in enumerate(heads)))
    assert best_tree(np.tile(np.arange(count), (count, 1)), scores) == best


def test_coreference_measures_on_the_example_of_pradhan_et_al():
    scores = coreference_scores([(["ab", "cd", "fghi"], ["abc", "defg"])])
    assert [scores[name] for name in ("MUC", "B3", "CEAFe")] == pytest.approx([40, 100 * 5 / 11, 52])


def test_the_bundled_weights_hold_their_documented_scores(real_data):
    documents = [gold for gold in read_gum(real_data("gum") / "dev") if gold.genre in training.TRAINING_GENRES]
    scores = training.evaluate(Annotator(BUNDLED_WEIGHTS), documents)
    least = {"EDU F1": 87.5, "attachment": 59, "MUC": 58, "CoNLL": 50}
    assert {name: scores[name] for name in least if scores[name] < least[name]} == {}
    assert BUNDLED_WEIGHTS.stat().st_size < 10**7


def test_the_recipe_replaces_no_weights_unasked(tmp_path, capsys):
    (out := tmp_path / "model.safetensors").write_text("mine")
    with pytest.raises(SystemExit):
        training.main([str(tmp_path), str(out)])
    assert "add --overwrite" in capsys.readouterr().err and out.read_text() == "mine"


def test_the_recipe_learns_its_training_documents(real_data, tmp_path, capsys, negsum):
    for split, file in product(("train", "dev"), (real_data("gum") / "train").glob("GUM_news_[a-e]*")):
        (tmp_path / split).mkdir(exist_ok=True)
        shutil.copyfile(file, tmp_path / split / file.name)
    training.main([str(tmp_path), str(tmp_path / "own.safetensors")])
    assert float(capsys.readouterr().out.split("EDU F1 ")[1].split(",")[0]) > 70
    (tmp_path / "a.txt").write_text(TEXT)
    assert negsum("annotate", tmp_path / "a.txt", "--annotator-weights", tmp_path / "own.safetensors").ok().output
    assert (
        "cannot be read as weights"
        in negsum("annotate", tmp_path / "a.txt", "--annotator-weights", tmp_path / "a.txt").error()
    )


def test_stanza_objects_become_offsets_in_the_article():
    from stanza import Document
    from stanza.models.coref.coref_chain import CorefChain, CorefMention

    article = "Ann  Lee\n\nShe won't\tgo."

    def pipeline(text):
        assert text == "Ann Lee\n\nShe won't go."

        def token(id_, word):
            return {"id": id_, "text": word, "start_char": text.index(word), "end_char": text.index(word) + len(word)}

        second = [token(1, "She"), token((2, 3), "won't"), {"id": 2, "text": "will"}, {"id": 3, "text": "not"}]
        document = Document([[token(1, "Ann"), token(2, "Lee")], [*second, token(4, "go"), token(5, ".")]], text=text)
        chains = [[CorefMention(0, 0, 2), CorefMention(1, 0, 1)], [CorefMention(1, 2, 3)]]
        document.coref = [CorefChain(n, mentions, "", 0) for n, mentions in enumerate(chains)]
        return document

    layers = StanzaAnnotator(pipeline)(article)
    assert texts(article, layers.sentences) == ["Ann  Lee", "She won't\tgo."]
    assert [texts(article, chain) for chain in layers.entities] == [["Ann  Lee", "She"], ["won't"]]
    assert Annotator(BUNDLED_WEIGHTS)(article, layers).entities == layers.entities[:1]


def test_the_command_answers_every_input(negsum, tmp_path):
    lines = [json.dumps({"id": "007", "article": TEXT}), '{"article": 3}', '{"article": " "}']
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    result = negsum("annotate --json", tmp_path / "a.jsonl")
    assert "a.jsonl, line 2: 'article' must be text" in result.messages
    first, second, third = map(json.loads, result.printed.splitlines())
    assert list(first) == ["id", "text", "sentences", "edus", "entities"]
    assert (first["id"], first["text"], result.status) == ("007", TEXT, 1)
    assert "error" in second
    assert third["edus"] == []
    assert "because it is unsafe." in negsum("annotate --limit 1", tmp_path / "a.jsonl").ok().output


def test_annotation_leaves_the_callers_random_numbers_alone():
    import torch

    state = torch.get_rng_state(), random.getstate()
    Annotator(BUNDLED_WEIGHTS)(TEXT)
    assert torch.equal(torch.get_rng_state(), state[0])
    assert random.getstate() == state[1]


def test_stanza_takes_a_gpu_a_worker_keeps_no_gradient_and_stops_when_memory_runs_out(monkeypatch):
    def full(text):
        assert not torch.is_grad_enabled()
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    monkeypatch.setattr(pipeline, "working_gpus", lambda: 2)
    assert [Annotators(stanza=stanza).workers(8) for stanza in (True, False)] == [2, 8]
    monkeypatch.setattr(pipeline, "_load", lambda _: (None, StanzaAnnotator(full)))
    with pytest.raises(NegsumError, match="text 0: the annotators ran out of memory"):
        Annotators(stanza=True).annotate(Article(text_record("It rained.", 0)))
