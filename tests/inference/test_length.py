"""Whole sentences, each once, within the budget."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum import Summarizer
from fairseq_negsum.inference import length
from fairseq_negsum.writers.options import Options
from tests.support import documents, seq2seq
from tests.support.commands import CASES

CHAT = "Anna: I will bring the tent.\nBoris: Thanks a lot."


@pytest.mark.parametrize(
    ("beam", "options", "expected"),
    [
        (["Anna will bring it. Boris will bring the map."], {"max_len": 9}, "Anna will bring it."),
        (["Anna will bring the tent and the map", "Anna will."], {"max_len": 4}, "Anna will."),
        (["Anna will bring the tent"], {"max_len": 3}, "Anna will bring"),
        (["Thanks. Anna will bring the tent"], {}, "Thanks. Anna will bring the tent"),
        (["See you. Thanks. see you!"], {}, "See you. Thanks."),
        (["Anna will bring it. Boris will bring the map. Thanks."], {"max_words": 8}, "Anna will bring it."),
        (["Anna will bring the tent. Thanks.", "Anna will come."], {"max_words": 3}, "Anna will come."),
        (["Anna will bring the tent. Thanks."], {"max_words": 3}, "Thanks."),
        (["Anna will, Boris will too."], {"max_words": 2}, "Anna will…"),
        (["Hi at 5 p.m. on Monday is off."], {"max_words": 6}, "Hi at 5 p.m. on Monday…"),
        (["Hi at 5 p.m. on Monday. Bye at 6 p.m. on Monday."], {}, "Hi at 5 p.m. on Monday. Bye at 6 p.m. on Monday."),
        (["I bring $5. I bring #5."], {}, "I bring $5. I bring #5."),
        (["I bring B. That is nice"], {"max_len": 6}, "I bring B."),
    ],
)
def test_what_is_kept(flan, monkeypatch, beam, options, expected):
    summarizer = Summarizer.load(flan)
    seq2seq.script(seq2seq.model_of(summarizer), monkeypatch, lambda *_: beam)
    assert summarizer(CHAT, **options).summary == expected


def test_joined_answers_show_where_one_was_cut():
    drafts = [length.whole_sentences(text, was_cut) for text, was_cut in (("It is the", True), ("It is late", False))]
    assert length.joinable(drafts) == [["It is the…"], ["It is late."]]


def test_a_budget_is_shared_among_a_long_inputs_parts():
    drafts = [["One two.", "Three four."], ["Five six.", "Seven."]]
    assert length.within(drafts, 5, []) == [["One two."], ["Five six.", "Seven."]]


@given(st.lists(st.lists(st.from_regex(r"[a-c]( [a-c-]){0,5}\.", fullmatch=True), max_size=3)), st.integers(1, 12))
def test_the_budget_is_hard_and_no_sentence_is_cut_where_one_fits(drafts, words):
    sentences = [sentence for draft in drafts for sentence in draft]
    kept = [sentence for draft in length.within(drafts, words, []) for sentence in draft]
    assert len(" ".join(kept).split()) <= words and bool(kept) == bool(sentences)
    assert set(kept) <= set(sentences) or all(len(sentence.split()) > words for sentence in sentences)


def test_a_short_source_is_not_padded_to_the_models_minimum(flan, tmp_path, monkeypatch):
    folder = shutil.copytree(flan, tmp_path / "model")
    (folder / "decoding.json").write_text(json.dumps({"min_len": 56, "max_len": 60}))
    summarizer = Summarizer.load(folder)
    model = seq2seq.model_of(summarizer)
    assert [model.settings.search(Options(), tokens).min_len for tokens in (15, 500)] == [3, 56]
    assert model.settings.search(Options(min_len=40), 15).min_len == 40
    seq2seq.script(
        model, monkeypatch, lambda *_: ["They may send two samples. The samples will go to the lab in May too."]
    )
    assert summarizer((CASES / "one_line_for_bart.txt").read_text()).summary == "They may send two samples."


@pytest.mark.parametrize("grammatical", [True, False])
@pytest.mark.parametrize("label", ["", "Anna Maria Lee: "])
def test_an_extract_keeps_to_the_budget_too(trained_extractor, label, grammatical):
    summarizer = Summarizer.load(trained_extractor / "model")
    text = "\n".join(f"{label}{line} -- yes" for line in [*documents.FILLER, documents.reports(1, 7)[0]["highlights"]])
    for words in (1, 3, 6, 9, 12, 30):
        result = summarizer(text, max_words=words, grammatical=grammatical)
        assert 0 < len(result.summary.split()) <= words
        pieces = (" ".join(text[start:end].split()).strip("-, ").lower() for start, end in result.spans)
        assert all(piece in result.summary.lower() for piece in pieces)


def test_a_long_inputs_summary_keeps_to_the_usual_budget_and_reaches_its_end(ready_models, monkeypatch):
    summarizer = Summarizer.load("chat")
    seq2seq.script(
        seq2seq.model_of(summarizer),
        monkeypatch,
        lambda source, _: [f"Part {source.split()[3]} {'a ' * 18}ends."],
    )
    summary = summarizer("".join(f"Anna: day {n:04} {'was fine ' * 20}\n" for n in range(200))).summary
    days = [int(word) for word in summary.split() if word.isdecimal()]
    assert 100 < len(summary.split()) <= 120 and days == sorted(days) and days[0] == 0 and days[-1] >= 100
