"""`negsum check`. A tiny model stands in for the published one, and scripted signals for its judgement."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum import NegsumError, Summarizer, check, score
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.checking.details import Details
from fairseq_negsum.checking.pronouns import with_names
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.text.lines import LONGEST, source_lines
from fairseq_negsum.writers.published import shared_model
from tests.support import documents, seq2seq

CHAT = "Anna: Who will bring the tent?\nBoris: I will. I cannot bring the stove.\nAnna: Thanks, the bus is at 8."


def lines(output):
    return list(map(json.loads, output.splitlines()))


def test_each_sentence_gets_a_score_a_reason_and_its_turns(judge):
    judge(lambda _, claim: "No" if "stove" in claim or "Anna will" in claim else "It" if "rain" in claim else "Yes")
    summary = "Boris will bring the tent. He can carry the stove. The bus is at 40. It will rain."
    result = check(CHAT, summary)
    assert [(own.supported, own.reason) for own in result.sentences] == [
        (True, None),
        (False, "a negation may be lost or added"),
        (False, "40 is not in the source"),
        (False, "the source may not say this"),
    ]
    assert result.score == min(own.score for own in result.sentences) and not result.supported
    turns = CHAT.split("\n")
    evidence = [[CHAT[start:end] for start, end in own.evidence] for own in result.sentences]
    assert evidence == [turns[:2], turns[1:2], turns[2:], []]


def test_a_sentence_that_is_likelier_with_the_speakers_swapped_is_doubted(judge, monkeypatch):
    judge(lambda *_: "Yes")
    model = shared_model("chat", Hardware())

    def log_probabilities(sources, target):
        said = f"{model.decode(target).split()[0]}: I will"
        return [(n, [-0.1 if said in model.decode(source) else -9.0] * len(target)) for n, source in enumerate(sources)]

    monkeypatch.setattr(model, "log_probabilities", log_probabilities)
    right, wrong = check([CHAT] * 2, ["Boris will bring the tent.", "Anna will bring the tent."])
    assert right.supported and wrong.sentences[0].reason == "the speakers may be swapped"


@pytest.mark.parametrize("kind", ["dialogue", "article"])
def test_a_long_source_is_read_where_it_bears_on_the_sentence(judge, kind):
    asked = judge(lambda *_: "Yes")
    label = "Anna: " * (kind == "dialogue")
    filler = "".join(f"{label}We met on day {n} and talked.\n" for n in range(3000))
    text = f"{filler}{label}The ladder is in the cellar.\n{filler}"
    (sentence,) = check(text, "Somebody left a ladder in the cellar.", kind=kind).sentences
    assert [text[start:end] for start, end in sentence.evidence] == [f"{label}The ladder is in the cellar."]
    assert "ladder is in the cellar" in asked[0] and len(asked[0]) < 2000


def test_the_real_path_takes_any_text_and_shares_the_chat_model(ready_models):
    odd = ["{text} {} </s> é 田中", "x" * 5000, "word " * 300, "- one\n- two", "..."]
    results = check([CHAT] * len(odd), odd)
    assert [len(result.sentences) for result in results] == [1, 13, 4, 2, 0]
    assert all(0 <= result.score <= 1 for result in results) and results[-1].score == 0
    assert (check("", "").score, check(" ", "Hi.").sentences[0].reason) == (1, "the source is blank")
    assert Summarizer.load("chat")(CHAT, max_len=4, min_len=3, check=True).check and len(ready_models) == 1
    with pytest.raises(NegsumError, match="2 sources, but 1 summaries"):
        check([CHAT, CHAT], "Hi.")


def test_the_command_goes_on_after_a_bad_row_and_lists_the_worst(judge, negsum, tmp_path):
    judge(lambda _, claim: "No" if "Anna" in claim else "Yes")
    rows = [
        {"id": "a", "dialogue": CHAT, "reference": "Anna.", "prediction": "The bus is at 8."},
        {"id": "b", "dialogue": CHAT},
        {"id": "c", "dialogue": CHAT.split("\n"), "summary": "Anna has a bus.\x1b"},
    ]
    documents.write_lines(tmp_path / "a.jsonl", rows)
    result = negsum("check --json", tmp_path / "a.jsonl")
    first, failed, last = lines(result.printed)
    assert first["score"] > 0.5 > last["score"] and last["text"] == CHAT and "line 2" in failed["error"]
    assert first["sentences"][0].keys() == {"text", "score", "supported", "reason", "evidence"}
    assert "1 of 2 summaries are not supported" in result.messages and "1 of 3 inputs failed" in result.error()
    worst = negsum("check --worst 1", tmp_path / "a.jsonl").printed
    assert worst.split("\t")[1:] == ["c", '"Anna has a bus.\\u001b" (the source may say otherwise)\n']


def test_summaries_may_come_apart_from_their_sources(judge, negsum, tmp_path):
    judge(lambda *_: "Yes")
    documents.write_lines(
        tmp_path / "a.jsonl", [{"id": n, "dialogue": CHAT, "summary": "The reference."} for n in "ab"]
    )
    documents.write_lines(tmp_path / "ids.jsonl", [{"id": "b", "summary": "Two."}, {"id": "a", "summary": "One."}])
    (tmp_path / "lines.txt").write_text("One.\nTwo.\n")
    (tmp_path / "chat.txt").write_text(CHAT)

    def checked(*arguments):
        return [
            [own["text"] for own in row["sentences"]] for row in lines(negsum("check --json", *arguments).ok().output)
        ]

    for name in ("ids.jsonl", "lines.txt"):
        assert checked(tmp_path / "a.jsonl", "--summaries", tmp_path / name) == [["One."], ["Two."]]
    assert checked(tmp_path / "chat.txt", "--summaries", tmp_path / "lines.txt") == [["One.", "Two."]]
    assert checked(tmp_path / "chat.txt", "--summary Hi.") == [["Hi."]]
    assert "--summary is for one source" in negsum("check --summary Hi.", tmp_path / "a.jsonl").error()
    assert "no summary to check" in negsum("check", tmp_path / "chat.txt").messages


def test_summarize_and_score_give_the_checks_figures(judge, negsum, tmp_path, monkeypatch):
    judge(lambda *_: "Yes")
    summary = "The bus is at 8. The tent costs 40."
    seq2seq.script(shared_model("chat", Hardware()), monkeypatch, lambda *_: [summary])
    (tmp_path / "chat.txt").write_text(CHAT)
    (row,), expected = (
        lines(negsum("summarize --check --json", tmp_path / "chat.txt").ok().output),
        check(CHAT, summary),
    )
    assert (row["summary"], row["score"], len(row["sentences"])) == (summary, expected.score, 2)
    assert negsum("summarize --check", tmp_path / "chat.txt").output.endswith("(40 is not in the source)\n")
    mean = sum(own.score for own in expected.sentences) / 2
    scores = score([summary, ""], ["a", "b"], sources=[CHAT] * 2, metrics=["check"])
    assert scores.examples["check"] == pytest.approx([100 * mean, 0]) and "check:chat|" in scores.signature


@pytest.mark.parametrize(
    ("source", "sentence", "missing"),
    [
        (
            "anna: my brother brings 2 cakes\nBob: to Paris? at 8pm",
            "Anna's brother Mark has two for Paris at 7.",
            "Mark 7",
        ),
        ("Al: at 20:00 on Fri, 12k or twenty five", "Al pays 12,000 or 25 on Friday at 8.", ""),
        ("Al: 7:55, the third of Sept", "However, Al comes at 7:15 on 3 September or Monday.", "7:15 Monday"),
        ("Zoë: it costs 4.5 million", "Paula is told by Zoe that it costs 4.2 million.", "Paula 4.2 million"),
        ("Al: 18:20, 8:30 pm, 2024-03-05", "Al comes at 6:20 pm or 20:30 on 5 March.", ""),
        ("Al: 25, 200, 2.50, $1.5 million", "It is twenty-five, two hundred, 2.5 or $1,500,000.", ""),
        ("Martin: Michael is in Italy", "Martha sees Michelle, an Italian.", "Martha Michelle"),
        ("Al: Katey is in America", "Everyone knows it. Authorities said that Kate is American.", ""),
    ],
)
def test_details_that_the_source_lacks(source, sentence, missing):
    assert " ".join(sentence[start:end] for start, end in Details(source).missing(sentence)) == missing


@pytest.mark.parametrize(
    ("before", "sentence", "claim"),
    [
        ("Ann is ill on Monday.", "She'll stay home.", "Ann'll stay home."),
        ("Ann Lee is ill.", "Her car is red.", "Ann Lee's car is red."),
        ("Ann asks Bob.", "He will come.", None),
        ("Ann's brother is ill.", "He is in bed.", None),
        ("Ann misses her old coach.", "He moved.", None),
        ("Ann waits for the nurse.", "She is late.", None),
        ("Ann's mentor called.", "She is angry.", None),
        ("Annie is ill.", "She stays.", None),
    ],
)
def test_a_pronoun_is_judged_as_the_name_it_stands_for(before, sentence, claim):
    assert list(with_names([before, sentence], ["Ann", "Ann Lee", "Bob"])) == [before, claim or sentence]


@given(
    st.lists(
        st.sampled_from(
            [
                "Al: ",
                "\n",
                "\n\n",
                "it 's ",
                "No . ",
                "p.m. on ",
                "a" * 300,
                " ",
                "é? ",
                "\t",
                "a b c d e f g  10:30",
                "(1:00):",
            ]
        )
    ),
    st.booleans(),
)
def test_lines_hold_all_that_is_said_at_its_place(pieces, is_dialogue):
    record = text_record("".join(pieces), 0)
    found = source_lines(record, "dialogue" if is_dialogue else "article")
    said = "".join(turn.text for turn in record.turns) if is_dialogue else record.text
    assert "".join("".join(line.text for line in found).split()) == "".join(said.split())
    for line in found:
        assert len(line.text) <= LONGEST
        assert "".join(record.text[slice(*line.span)].split()).endswith("".join(line.text.split()))
