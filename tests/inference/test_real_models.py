"""The published models on the cases. Run these after a change to a prompt: they need 9.4 GB and some minutes."""

import os
import re

import pytest

from fairseq_negsum import Summarizer, check, read
from fairseq_negsum.inference.answering import NO_ANSWER
from tests.support.commands import CASES

pytestmark = pytest.mark.skipif("NEGSUM_REAL_MODELS" not in os.environ, reason="set NEGSUM_REAL_MODELS=1")


@pytest.fixture(scope="module")
def summarize():
    summarizer = Summarizer.load()
    return lambda name, **options: summarizer(read(CASES / name)[0], **options)


@pytest.mark.parametrize(
    ("name", "told", "untold"),
    [
        ("card_number.txt", ["KX44PL90", "35"], r"\d{4} \d{4}|\d{13}"),
        ("callback.txt", ["manager"], "her manager"),
        ("address_change.txt", ["5520918834", "14 Alder Row"], None),
        ("ticket_unanswered.txt", ["Nobody has answered"], None),
        ("ticket_long.txt", ["cancel"], None),
        ("whatsapp_weeks.txt", ["garden", "21"], None),
        ("logs_and_ending.json", ["-fno-vectorize", r"4\.2"], None),
        ("emoji_no.txt", ["Max"], "Max (?:agrees|approves)"),
        ("said_three_times.txt", ["not|n't|against"], None),
    ],
)
def test_a_summary_tells_how_it_ended(summarize, name, told, untold):
    summary = summarize(name).summary
    assert all(re.search(own, summary) for own in told) and not (untold and re.search(untold, summary)), summary


def test_minutes_and_answers(summarize):
    sections = summarize("kettle.txt").sections
    assert "plastic" in sections["decisions"][-1].text and [own.owner for own in sections["actions"]] == ["Ben"]
    assert "Friday" in summarize("kettle.txt", ask="By when are the samples ordered?").summary
    assert summarize("kettle.txt", ask="Who pays for lunch?").summary == NO_ANSWER


def test_lists_and_plain_errors_are_judged_rightly():
    for record in (*read(CASES / "check_lists.jsonl"), *read(CASES / "checks.csv")):
        assert check(record, record.summary).supported == bool(re.search("ok|true", record.id)), record.id
