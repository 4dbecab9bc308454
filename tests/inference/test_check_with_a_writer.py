"""What `negsum check` takes for a claim and for the same figure, and how it hears the writer."""

import pytest

from fairseq_negsum import check
from fairseq_negsum.checking.claims import claims
from fairseq_negsum.checking.details import Details

PLANT = "The pumps ran for 41, 44 and 47 hours. The plant employs 2,500 people and made $1.5 million by 8:30 am."
VISIT = "Customer: My router is dead.\nAgent: An engineer will visit on Thursday.\n"
CANCELLED = f"{VISIT}Customer: A new cable mended the modem.\nAgent: Good, I have cancelled that booking then."


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("1. Nora books it\n2) Omar pays 400", ["Nora books it", "Omar pays 400"]),
        ("Here is a summary:\n\n**Action items:**\n- **Nora** books it.", ["Nora books it."]),
        ("# Minutes\nDecisions\n* The hall is booked.", ["The hall is booked."]),
        ("**Outcome:** The hall is booked.", ["The hall is booked."]),
        ("Nora:\n- Books the hall.", ["Nora: Books the hall."]),
        ("Nora books it", ["Nora books it"]),
    ],
)
def test_marks_headings_and_lead_ins_claim_nothing(summary, expected):
    assert list(claims(summary, ["Nora"])) == expected


@pytest.mark.parametrize(
    ("sentence", "missing", "asked"),
    [
        ("It has 2500 people and made $1,500,000.", [], "It has 2,500 people and made $1.5 million."),
        ("Each ran between 40 and 50 hours.", [], "Each ran 41, 44 and 47 hours."),
        ("Each ran between 40 and 45 hours.", [], None),
        ("Each ran between 50 and 60 hours.", ["50", "60"], None),
        ("Each ran for under 50 hours.", [], None),
        ("It made ¥1.5 million.", ["¥1.5 million"], None),
        ("It made $1.5 billion.", ["$1.5 billion"], None),
        ("That was by 8:00.", ["8:00"], None),
        ("That was by 8:30 pm.", ["8:30 pm"], None),
    ],
)
def test_figures_count_by_their_value(sentence, missing, asked):
    details = Details(PLANT)
    assert [sentence[a:b] for a, b in details.missing(sentence)] == missing
    assert details.figures.as_in_the_source(sentence) == (asked or sentence)


def test_the_writer_is_a_second_signal(writer, judge):
    judge(lambda _, claim: "No" if "paid" in claim else "Yes")
    writer.false = ["refund"]
    plain, by_flan, by_writer = check([VISIT] * 3, ["The router is dead.", "It is paid.", "There is a refund."])
    assert plain.supported and max(by_flan.score, by_writer.score) < plain.score
    assert check(VISIT, "There is a refund.", model="chat").supported
    assert not check(VISIT, "There is a refund.", model="writer").supported


def test_a_sentence_that_only_the_early_turns_support_may_be_undone(writer):
    writer.false = lambda prompt: "cancelled" in prompt.source
    (sentence,) = check(CANCELLED, "An engineer will visit on Thursday.", model="writer").sentences
    assert sentence.reason == "a later turn may undo this"


@pytest.mark.parametrize("source", [f"{VISIT}Customer: ❌", VISIT * 50])
def test_flan_has_no_say_on_what_it_cannot_read_whole(writer, judge, source):
    asked = judge(lambda *_: "No")
    assert check(source, "The router is dead.").supported and not asked


@pytest.mark.parametrize(
    ("quotation", "is_verbatim"),
    [
        ('Agent: "I cannot refund it. We can send a new one."', True),
        ('Agent: "I cannot refund it. … It takes 3 days."', True),
        ('Customer: "I cannot refund it. We can send a new one."', False),
        ('Agent: "refund it."', False),
    ],
)
def test_a_quotation_is_one_claim_and_needs_no_judge_if_its_speaker_said_just_that(writer, quotation, is_verbatim):
    writer.false = ['"']
    source = "Customer: It broke.\nAgent: I cannot refund it. We can send a new one.\nAgent: It takes 3 days."
    _, quoted, _ = check(source, f"It broke. {quotation} That is all.", model="writer").sentences
    assert (quoted.text, quoted.supported, bool(quoted.evidence)) == (quotation, is_verbatim, True)


def test_in_a_long_source_a_sentence_needs_less_belief(writer, monkeypatch):
    monkeypatch.setattr(writer, "weigh", lambda prompts, _: ([0.0, 0.0] for _ in prompts))
    short, long = (check(VISIT * times, "The router is dead.", model="writer") for times in (1, 400))
    assert long.supported and not short.supported
