"""A student's drafts are revised by their words."""

import re

import pytest

from fairseq_negsum.inference.taught import revised
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.writers.reading import Reading

TICKET = """Customer: My order 5520918834 arrived with a cracked screen.
Agent: We cannot refund it after thirty days.
Agent: The logs are in C:\\Apps\\acme\\keys on your laptop.
Agent: A replacement ships to 14 Alder Row on Friday."""
OPENING = "The customer's order 5520918834 arrived with a cracked screen."
ENDING = 'Agent: "A replacement ships to 14 Alder Row on Friday."'


def summary(draft, words=80):
    return revised(draft, Reading(text_record(TICKET, 0), "dialogue"), words).summary


@pytest.mark.parametrize(
    ("drafted", "expected"),
    [
        ('Agent: "We can refund it after thirty days."', 'Agent: "We cannot refund it after thirty days."'),
        ('Customer: "We cannot refund it after thirty days."', 'Agent: "We cannot refund it after thirty days."'),
        ("The agent cannot refund it after 60 days.", 'Agent: "We cannot refund it after thirty days."'),
        ("The logs are in C:\\Apps\\acme\\key on the laptop.", "The logs are in C:\\Apps\\acme\\keys on the laptop."),
        ("The agent booked a taxi to the airport.", ""),
    ],
)
def test_what_strays_gives_way_to_what_was_said_and_the_ending_is_added(drafted, expected):
    whole = " ".join(filter(None, (OPENING, expected, ENDING)))
    assert summary(f"{OPENING} {drafted}", len(whole.split())) == whole


def test_spare_words_go_to_untold_turns_in_their_order():
    quoted = re.findall(r'"(.*?)"', summary(OPENING))
    assert quoted == [turn.removeprefix("Agent: ") for turn in TICKET.split("\n")[1:]]


def test_an_order_number_comes_out_letter_for_letter():
    assert re.findall(r"\d{5,}", summary(OPENING.replace("5520918834", "552091834"))) == ["5520918834"]


@pytest.mark.parametrize("words", range(22, 46, 3))
def test_a_limit_never_parts_a_quoted_question_from_its_answer(words):
    asked = 'Agent: "Shall we collect the broken laptop from your office?"'
    turns = TICKET.split("\n")
    source = "\n".join([turns[0], asked.replace('"', ""), "Customer: No, my sister drops it at the depot.", turns[-1]])
    told = revised(f"{OPENING} {asked}", Reading(text_record(source, 0), "dialogue"), words).summary
    assert ("office" in told) == ("depot" in told) == (words >= 38)


def test_only_a_wrapped_encoder_decoder_can_be_revised(trained_extractor, negsum, tmp_path):
    command = ("export --revise", trained_extractor / "checkpoint_last.pt", "--out", tmp_path / "model")
    assert "--revise applies to hf_seq2seq only" in negsum(*command).error()
