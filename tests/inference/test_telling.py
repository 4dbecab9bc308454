"""From an instruction model's draft to the summary. A script stands in for the model."""

import json

import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fairseq_negsum import Summarizer
from fairseq_negsum.inference.answering import NO_ANSWER
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.server.routes import build_app
from fairseq_negsum.server.worker import Worker
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.reading import Reading
from tests.support.commands import CASES

TICKET = """Customer: My kettle from order 5520918834 leaks at the lid.
Agent: You must descale the kettle and tighten the hinge.
Customer: I descaled it, and it still leaks.
Agent: Then our warehouse will ship a replacement kettle on Monday."""
ASKED = "The customer said that the kettle from order 5520918834 leaks."
TRIED = "The agent told them to descale the kettle and tighten the hinge."
ENDED = "The warehouse will ship a replacement kettle on Monday."
LAST_TURN = 'Agent: "Then our warehouse will ship a replacement kettle on Monday."'


def test_each_sentence_comes_with_its_turns_in_every_output(writer, negsum, tmp_path):
    writer.draft = f"{ASKED} {TRIED} {ENDED}"
    (file := tmp_path / "a.txt").write_text(TICKET)
    row = json.loads(negsum("summarize --json", file).ok().output)
    assert row["summary"] == writer.draft
    assert [own["turns"][0] for own in row["statements"]] == [0, 1, 3]
    assert [TICKET[a:b] for a, b in row["statements"][2]["evidence"]] == TICKET.splitlines()[3:]
    for name in ("done.md", "done.csv"):
        negsum("summarize", file, "--out", tmp_path / name).ok()
        assert "Then our warehouse will ship" in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ("The warehouse has shipped a replacement kettle on Monday.", LAST_TURN),  # Not believed.
        ("The warehouse will ship a replacement kettle on Friday.", LAST_TURN),
        ("The warehouse will ship 40 replacement kettles on Monday.", LAST_TURN),
        ("", LAST_TURN),
        (ENDED, ENDED),
    ],
)
def test_a_doubtful_or_missing_ending_is_quoted(writer, last, expected):
    writer.draft, writer.false = f"{ASKED} {last}", ["has shipped"]
    assert Summarizer.load()(TICKET).summary == f"{ASKED} {expected}"


def test_a_reference_that_is_one_slip_away_is_respelled(writer):
    writer.draft = f"The customer wrote of kettle KX44PL09. {ENDED}"
    assert "KX44PL90." in Summarizer.load()(TICKET.replace("5520918834", "KX44PL90")).summary


def test_an_early_turn_is_not_quoted_as_the_ending(writer):
    writer.draft, writer.false = f"{ASKED} {ENDED} The agent descaled the kettle and tightened the hinge.", ["descaled"]
    result = Summarizer.load()(TICKET)
    assert result.summary.endswith(ENDED) and "must descale" in result.statements[1].text


def test_a_limit_cuts_the_middle(writer):
    writer.draft = f"{ASKED} {TRIED} {ENDED}"
    assert Summarizer.load()(TICKET, max_words=20).summary == f"{ASKED} {ENDED}"
    assert Summarizer.load()(TICKET, max_words=10).summary == ENDED


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.lists(st.sampled_from([ASKED, TRIED, ENDED, "Zed paid 99 euros.", '"', "1.", "\n", "**A:**"])),
    st.integers(1, 60),
)
def test_any_draft_gives_a_summary_within_the_limit_and_with_no_new_detail(writer, pieces, words):
    writer.draft = " ".join(pieces)
    summary = Summarizer.load()(TICKET, max_words=words).summary
    assert 0 < len(summary.split()) <= words and "Zed" not in summary and "99" not in summary


def test_a_customer_without_an_answer_is_said_to_have_none(writer):
    writer.draft = "The customer said that the parcel has not arrived."
    result = Summarizer.load()("Customer: My parcel has not arrived after three weeks.\nCustomer: Hello?")
    assert result.summary == f"{writer.draft} Nobody has answered."


def test_a_long_thread_is_read_as_notes_and_its_end(writer):
    writer.draft = "Ann reported a broken build."
    thread = "".join(f"Ann: Build {n} is broken on `main`.\nBo: I will look at build {n} today.\n" for n in range(300))
    Summarizer.load()(f"{thread}Bo: Version 4.2 mends it.")
    assert max(len(own.source.split()) for own in writer.written) <= 3000
    assert writer.written[-1].source.startswith("(Earlier:") and writer.written[-1].source.endswith("4.2 mends it.")


def test_the_summary_is_asked_for_in_its_sources_language(writer):
    writer.draft = "Jan fragt, ob Eva heute Abend kommt."
    Summarizer.load()("Jan: Kommst du heute Abend zu uns?\nEva: Ja, ich komme und bringe einen Kuchen mit.")
    assert "Write in German." in writer.written[0].template


@pytest.mark.parametrize("way", ["python", "command", "server"])
def test_no_model_and_no_result_sees_a_secret(writer, negsum, tmp_path, way):
    text = TICKET.replace("still leaks.", "still leaks. Refund my card 4111 1111 1111 1111, PIN 4821.")
    writer.draft, writer.false = f"{ASKED} The customer wants a refund to the card with the PIN.", ["refund"]
    (file := tmp_path / "a.txt").write_text(text)
    if way == "server":
        app = build_app(worker := Worker(Summarizer.load(), 4), Options(), 1000, 1000, is_local=True)
        shown = TestClient(app, base_url="http://localhost").post("/summarize", json={"text": text}).text
        assert worker.close(10)
    else:
        shown = negsum("summarize --json", file).ok().output if way == "command" else repr(Summarizer.load()(text))
    everything = shown + repr([writer.written, writer.weighed])
    assert "Refund my card" in shown and "5520918834" in shown and "4111" not in everything and "4821" not in everything
    assert "4111" in Summarizer.load()(text, masking=False).summary


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (
            "Customer: @AcmeCare It leaks.\nAgent: @4471 We will send one. ^JS",
            "Customer: It leaks.\nAgent: We will send one.",
        ),
        (
            "al: I will fix the linker.\nbo: Good.\n> I will fix the linker.",
            "al: I will fix the linker.\nbo (to al): Good.",
        ),
        ("al: Where is it?\nbo: al: In /tmp/x", "al: Where is it?\nbo (to al): In /tmp/x"),
        ("Customer: Is it free?\nAgent: Let me see. No", "Customer: Is it free?\nAgent: Let me see. No"),
    ],
)
def test_what_the_writer_reads(text, read):
    assert Reading(text_record(text, 0), "dialogue").text() == read


def test_a_log_is_read_by_its_ends():
    log = "\n".join(f"0x7f{n} in lib{n}.so+{n}" for n in range(50))
    read = Reading(text_record(f"al: It crashes.\n{log}\nbo: Use 4.2.", 0), "dialogue").text()
    assert "lib0.so" in read and "lib49.so" in read and "lib25.so" not in read and read.endswith("bo: Use 4.2.")


def test_an_answer_comes_with_its_turns_or_is_that_there_is_none(writer, negsum):
    writer.draft, writer.false = ENDED, lambda prompt: "lunch" in prompt.template
    result = Summarizer.load()(TICKET, ask="When does the replacement ship?")
    assert result.summary == ENDED and [TICKET[a:b] for a, b in result.evidence] == TICKET.splitlines()[3:]
    assert negsum("summarize", CASES / "team.txt", "--ask lunch?").printed == f"{NO_ANSWER}\n"
    assert len(writer.written) == 1


def test_an_answer_that_no_turn_bears_out_is_none(writer):
    writer.draft = "Zebras graze quietly."
    assert Summarizer.load()(TICKET, ask="What do zebras do?").summary == NO_ANSWER


def test_a_question_to_a_long_conversation_reads_the_stretch_that_bears_on_it(writer):
    talk = "".join(f"Ann: We walked on day {n}.\nBo: It rained on day {n}.\n" for n in range(200))
    writer.draft = "The ladder is in the cellar."
    result = Summarizer.load()(f"{talk}Bo: The ladder is in the cellar.\n{talk}", ask="Where is the ladder?")
    assert result.statements[0].turns == (400,) and len(writer.written[0].source.split()) < 700


def test_a_plan_is_not_quoted_without_its_change(writer):
    talk = "".join(f"Tom: The bus was late on day {n}.\n" for n in range(30))
    text = f"Mum: Grandma's birthday dinner is at the Red Lion pub.\n{talk}Dad: It is closed, so the garden it is."
    writer.draft, writer.false = "Mum moved grandma's birthday dinner from the Red Lion pub to the garden.", ["moved"]
    assert Summarizer.load("thread")(text).summary.endswith('Dad: "It is closed, so the garden it is."')


def test_a_question_is_not_put_to_a_writer_that_follows_no_instructions(negsum, ready_models):
    assert "needs an instruction model" in negsum("summarize", CASES / "team.txt", "--writer flan --ask lunch?").error()
