"""Each one's words stay their own: in channels, quotations, forwards and code."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.readers.records import read_records, text_record
from tests.support.commands import CASES


def said(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return [str(turn) for record in read_records(str(path)) for turn in record.turns]


def words(text, start, **more):
    return [{"word": word, "start": start + n / 4, **more} for n, word in enumerate(text.split())]


def test_words_are_joined_by_speaker_and_channel(tmp_path):
    def alternatives(*lists):
        return [{"alternatives": [{"transcript": "", "words": own}]} for own in lists]

    expected = ["Speaker 0: Hi there.", "Speaker 1: Hello you.", "Speaker 0: Bye."]
    channels = alternatives(words("Hi there.", 0) + words("Bye.", 9), words("Hello you.", 4))
    assert said(tmp_path / "a.json", {"results": {"channels": channels}}) == expected
    tagged = words("Hi there.", 0, speakerTag=0) + words("Hello you.", 4, speakerTag=1) + words("Bye.", 9, speakerTag=0)
    assert said(tmp_path / "a.json", {"results": alternatives(words("Hi there.", 0), tagged)}) == expected
    both = [{"channel": n // 2, "speaker": n % 2, "transcript": "Hi."} for n in range(3)]
    found = said(tmp_path / "a.json", {"results": {"utterances": both}})
    assert found == ["Speaker 0.0: Hi.", "Speaker 0.1: Hi.", "Speaker 1.0: Hi."]


@pytest.mark.parametrize(
    ("kind", "body", "expected"),
    [
        (
            "plain; format=flowed",
            "On 1/3/24 10:00, Al wrote:\n> Will you \n> pay? \nNo, I will \nnot.\n\n-- \nAcme",
            ["Al: Will you pay?", "Bo Li: No, I will not."],
        ),
        ("plain", "Pay it.\n--\nBo Li\nAcme Ltd", ["Bo Li: Pay it."]),
        ("html", "<div>Pay it.</div><span>--&nbsp;</span><br><div>Acme Ltd</div>", ["Bo Li: Pay it."]),
    ],
)
def test_mail(tmp_path, kind, body, expected):
    assert said(tmp_path / "a.eml", f"From: Bo Li <b@example.org>\nContent-Type: text/{kind}\n\n{body}") == expected


@given(st.lists(st.sampled_from(["Yes.", "No."]), min_size=1, max_size=5))
def test_each_answer_follows_its_question(tmp_path_factory, answers):
    body = "".join(f"> Question {n}?\n\n{answer}\n\n" for n, answer in enumerate(answers))
    mail = f"From: Bo <b@example.org>\n\nOn Mon, 5 May 2025 at 16:40, Al <a@example.org> wrote:\n{body}"
    expected = [line for n, answer in enumerate(answers) for line in (f"Al: Question {n}?", f"Bo: {answer}")]
    assert said(tmp_path_factory.getbasetemp() / "a.eml", mail) == expected


def test_nobody_speaks_in_a_closed_block_of_code():
    turns = text_record("Al: It fails\n```\nError: full\nkey: 1\n```\nBo: Try ```x```\nAl: And ```\nBo: Fine", 0).turns
    assert [turn.speaker for turn in turns] == ["Al", "Bo", "Al", "Bo"]
    assert turns[0].lines == ["It fails", "```", "Error: full", "key: 1", "```"]


@pytest.mark.parametrize(
    "text",
    [
        "**Pros**\n\nIt is light.\n\n**Cons**\n\nIt is loud.\n\n**Pros**\n\nIt is cheap.",
        "**History**\n\nIt is old.\n\n**Today**\n\nIt is a museum.",
        "Welcome 9:00\nCoffee in the hall.\nKeynote 9:30\nIn the large room.",
    ],
)
def test_headings_are_no_speakers(text):
    assert text_record(text, 0).text == text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("jira_comments.csv", {"HELP-41": 4, "HELP-42": 2}),
        ("servicenow_incidents.csv", {"INC0010231": 3}),
        ("github_issue.json", {"218": 3}),
        ("mail_message_id.mbox", {"mail_message_id-1": 1, "mail_message_id-2": 1}),
    ],
)
def test_ids(caplog, name, expected):
    assert {record.id: len(record.turns) for record in read_records(str(CASES / name))} == expected
    assert "not read" not in caplog.text


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("date_serial.csv", "2024-03-04 09:05:00"),
        ("whisper_2000.tsv", "0:00:03"),
        ("vibe_export.json", "0:00:12"),
        ("vibe_segments.json", "0:00:12"),
        ("azure_stereo.json", "0:00:13"),
        ("intercom_conversation.json", "2025-02-19 21:23:00"),
    ],
)
def test_units_of_time(name, last):
    assert next(read_records(str(CASES / name))).turns[-1].time == last


def test_a_sheet_that_is_not_read_is_named(caplog):
    list(read_records(str(CASES / "sheets_differ.xlsx")))
    assert "only its sheet Jan is read, and not Feb" in caplog.text


def test_a_pasted_log_is_its_pasters_and_a_dated_turn_is_its_speakers():
    log = "2021-03-06 14:09 I Binding on (IPv4):28089\n[2021-03-06 14:10:02] ERROR: no peers"
    turns = text_record(f"Al: It hangs.\n{log}\nBo: Which port?\n2021-03-06 14:12 Bo: Well?\nAl: 28089.", 0).turns
    assert [turn.speaker for turn in turns] == ["Al", "Bo", "Bo", "Al"] and turns[0].text.endswith("ERROR: no peers")
    titled = text_record("Group: family\n2021-03-06 14:12 Bo: Buy\nMilk: 1\nMilk: 2\n2021-03-06 14:13 Al: Ok", 0)
    assert {"Al", "Bo"} <= {turn.speaker for turn in titled.turns}


def test_a_list_of_segments_is_one_recording_whatever_else_its_recognizer_notes(tmp_path):
    segments = json.loads((CASES / "segments_list.json").read_text())
    (tmp_path / "a.json").write_text(json.dumps([own | {"lang": "en", "snr": 12.5} for own in segments]))
    (plain,), (noted,) = (read_records(str(path)) for path in (CASES / "segments_list.json", tmp_path / "a.json"))
    assert noted.text == plain.text
